/* Packed slices: SELL-C-sigma (Kreutzer and others, 2014) with a lossless encoding per slice.
 *
 * Rows are sorted by length inside windows, and dealt to slices of 32 lanes, one per warp. A row
 * takes a subwarp of 1 to 32 lanes, and a very long one several slices. At each of its steps a
 * slice handles one entry per lane.
 *
 * A slice's part of the stream holds, each aligned to 4 bytes:
 *
 *     header    an hsp_piece, or each row's 16-bit distance from first_row, last row first
 *     columns   steps by lists, each 1, 2 or 4 bytes; all ones is padding
 *     values    steps by 32 one-byte codes, or steps by lists 4-byte places, or nothing
 *
 * Neighbouring lanes share a list of columns if they have the same ones, as the rows of a node do,
 * or the same offsets from their rows, as those of a stencil do. */
#ifndef HSP_LAYOUT_PACKED_H
#define HSP_LAYOUT_PACKED_H

#include <stdint.h>

enum {
    HSP_PACKED_WARPS = 4,
    HSP_PACKED_ROW_BYTES = 32, /* of X, in a product with several columns */
    HSP_PACKED_ITEM = 16,      /* the most slices in an item */
    HSP_PACKED_TABLE = 256,
    HSP_PACKED_NODE_BITS = 3 /* a node has up to 2^bits rows */
};

typedef enum hsp_slice_header {
    HSP_ROWS_IN_ORDER,
    HSP_ROWS_LISTED,
    HSP_ROWS_PIECE
} hsp_slice_header;

/* Where the value of lane l at step s is. */
typedef enum hsp_slice_values {
    HSP_VALUES_FULL,     /* slot + 32 s + l */
    HSP_VALUES_NARROW,   /* the same, in floats from slot on */
    HSP_VALUES_CODED,    /* slot + its code; code 0 is a gap */
    HSP_VALUES_CONSTANT, /* slot */
    /* In the dense panel of a node of a symmetric matrix, which both triangles read. A place is a
     * slot shifted by NODE_BITS, plus the stride from one lane of the list to the next, less 1.
     * The first 32 slots are gaps. */
    HSP_VALUES_MIRRORED
} hsp_slice_values;

typedef struct hsp_slice {
    uint32_t start; /* of its columns in the stream, in words of 4 bytes */
    int32_t slot;
    int32_t first_row;
    int32_t base;   /* a column is base + its stored number, + its row if `relative` */
    uint32_t lists; /* a bit for each lane that begins a list */
    uint32_t steps : 8;
    uint32_t rows : 6;
    uint32_t lane_bits : 3;
    uint32_t header : 2;
    uint32_t column_bits : 2; /* a column has 2^bits bytes */
    uint32_t relative : 1;
    uint32_t values : 3;
} __attribute__((aligned(8))) hsp_slice;

typedef struct hsp_piece {
    int32_t first; /* the row's first piece, among all pieces */
    int32_t number;
    int32_t count;
} hsp_piece;

typedef struct hsp_packed {
    int32_t slice_count;
    int32_t batch; /* steps whose loads are in flight together */
    int32_t item_slices;
    int32_t has_floats;  /* 1 if some slice has narrow values */
    int32_t hot_columns; /* the first of a reordered x, which a GPU keeps in shared memory */
    /* Short slices spend their time waiting for memory, first for their columns and then for x. So
     * unless rows_ahead is 0, an item has L2 fetch all its slices at once, and each row below
     * announcing_rows has it fetch the element of x that lies so much further on. */
    int32_t rows_ahead;
    int32_t announcing_rows;
    const hsp_slice *slices;
    const uint32_t *stream;
    const void *values;
    int32_t pieces;
    double *piece_sums;     /* by column and piece */
    uint32_t *piece_counts; /* at a row's first piece: pieces done. Zero between products. */
} hsp_packed;

/* The size of a slice's columns, in words. */
#define HSP_COLUMN_WORDS(slice, lists)                                                             \
    (((((slice).steps * (lists)) << (slice).column_bits) + 3) / 4)

#endif
