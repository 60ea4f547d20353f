/* Packing rows into slices. Windows are independent, and each is packed twice: once to count, and
 * once to write where the counts of the windows before it end. */
#ifndef HSP_FORMAT_PACKED_PACKER_H
#define HSP_FORMAT_PACKED_PACKER_H

#include "format/format.h"
#include "kernels/layout/packed.h"

enum {
    HSP_WIDEST_WINDOW = 4096
};

/* A node is a run of rows with the same columns. Its panel holds its entries from its first column
 * on, column by column. The entries before that are read from other nodes' panels. */
typedef struct hsp_node {
    int32_t first_row;
    int32_t size;
    int32_t lower; /* the entries of a row that precede the panel */
    int32_t panel; /* its first slot */
} hsp_node;

typedef struct hsp_packer {
    hsp_csr csr;           /* its columns need not ascend, unless there are nodes */
    const hsp_node *nodes; /* per row; NULL unless values are mirrored */
    size_t element_size;
    bool repeats; /* tables, constants and narrow values are allowed */
    int window;
    int steps; /* the most in a slice, unless its one row has all lanes */
} hsp_packer;

/* Counts, which are also positions while writing. */
typedef struct hsp_packed_sizes {
    int64_t slices;
    int64_t words;
    int64_t slots;
    int64_t table_slots;
    int64_t pieces;
    int64_t positions; /* steps times lanes */
    int64_t repeated;  /* of those, the ones with no full value of their own */
} hsp_packed_sizes;

typedef struct hsp_packed_arrays {
    hsp_slice *slices;
    uint32_t *stream;
    int32_t *slots;
} hsp_packed_arrays;

/* A slice in the making. At step s < counts[l], lane l has entry firsts[l] + (s << team_bits). */
typedef struct hsp_draft {
    hsp_slice slice;
    int lanes; /* those that belong to a row */
    int32_t entries;
    int32_t rows[HSP_WARP];
    int32_t firsts[HSP_WARP];
    int32_t counts[HSP_WARP];
} hsp_draft;

static inline int32_t hsp_draft_entry(const hsp_draft *draft, int lane, int step) {
    return draft->firsts[lane] + (step << draft->slice.team_bits);
}

/* The values that consecutive slices of a window share. */
typedef struct hsp_value_table {
    int64_t first_slot;
    int count; /* with code 0, which is the gap */
    uint64_t values[HSP_PACKED_TABLE];
    uint16_t places[4 * HSP_PACKED_TABLE]; /* hashed; a code plus 1 */
} hsp_value_table;

/* Advances `at` over one window, and writes it unless `out` is NULL. */
void hsp_pack_window(const hsp_packer *packer, int32_t number, hsp_packed_sizes *at,
                     const hsp_packed_arrays *out);

/* The positions that the slices of some rows would have, from their lengths alone. */
int64_t hsp_count_positions(const hsp_packer *packer, int32_t first, int32_t end);

/* Each chooses a draft's cheapest encoding, advances `at`, and writes unless `out` is NULL. */
void hsp_encode_columns(const hsp_packer *packer, hsp_draft *draft, hsp_packed_sizes *at,
                        const hsp_packed_arrays *out);
void hsp_encode_values(const hsp_packer *packer, hsp_draft *draft, hsp_value_table *table,
                       hsp_packed_sizes *at, const hsp_packed_arrays *out);

/* For a symmetric matrix. Fills a node for each row, and returns the slots of all panels. */
int64_t hsp_find_nodes(const hsp_csr *csr, hsp_node *nodes);

/* An entry's slot, and how much further on the same column's lies in the node's next row. */
int32_t hsp_mirrored_slot(const hsp_packer *packer, int32_t row, int32_t entry, int *stride);

/* The used columns, hottest first, and the matrix's columns renumbered to match. */
typedef struct hsp_column_order {
    int32_t count;
    int32_t *order; /* NULL if the order is not worth its pass over x */
    int32_t *columns;
} hsp_column_order;

hsp_status hsp_order_columns(const hsp_source *source, hsp_arena *arena, hsp_column_order *made);

#endif
