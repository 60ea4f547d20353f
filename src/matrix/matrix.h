/* The distributed operator: a local and a remote block per rank, and the halo between them. */
#ifndef HSP_MATRIX_MATRIX_H
#define HSP_MATRIX_MATRIX_H

#include "comm/halo.h"
#include "format/block.h"
#include "format/select.h"
#include "matrix/split.h"

typedef struct hsp_part {
    hsp_source source; /* keeps the pattern; the values are in the block */
    hsp_block *block;
    const int32_t *sources; /* on the device, for updates: see hsp_block_refill */
} hsp_part;

struct hsp_matrix {
    hsp_arena arena; /* holds the matrix and its patterns */
    hsp_pool pool;
    int references; /* the caller's, and one per solver */
    hsp_context *context;
    hsp_options options;
    hsp_precision precision;

    int64_t global_rows;
    int64_t global_columns;
    int64_t first_row;
    int64_t *original_rows; /* the caller's numbers; NULL if they are ours */
    bool square;            /* on every rank */
    hsp_route *route;

    hsp_split split;
    hsp_part local;
    hsp_part remote;
    hsp_halo halo;

    /* Equal on all ranks. */
    int64_t version;    /* of the values */
    int64_t generation; /* of the addresses that a recorded graph holds */
    int rebuilds;
    bool spoilt; /* an update failed half way */

    const void *checked[2]; /* the last x and y found to be device pointers */
    char reason[256];
    double setup_seconds;
    hsp_report report;
};

/* Builds a part's block from `values`, in place of the one that it has. */
hsp_status hsp_part_build(hsp_matrix *matrix, hsp_part *part, const double *values);

/* Fails if the matrix has no valid values. */
hsp_status hsp_matrix_check_values(const hsp_matrix *matrix);

/* Collective. Queues a product, with the exchange hidden behind the local block. */
void hsp_matrix_apply(hsp_matrix *matrix, hsp_product product);

/* Fails unless memory is on the device, or `count` elements of it are none. */
hsp_status hsp_matrix_check_vector(const hsp_matrix *matrix, const char *name, const void *memory,
                                   int64_t count);

/* The present values of the diagonal blocks of `size` rows, each row-major, with 0 for a missing
 * entry: size values per local row. */
hsp_status hsp_matrix_diagonal(const hsp_matrix *matrix, int size, double *values);

static inline int64_t hsp_matrix_original_row(const hsp_matrix *matrix, int32_t row) {
    return matrix->original_rows ? matrix->original_rows[row] : matrix->first_row + row;
}

#endif
