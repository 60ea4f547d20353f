/* CSR-Adaptive, after Greathouse and Daga (2014, 2015): plain CSR, and a list of cuts that gives
 * every thread block about the same number of entries. Between two cuts lie several whole rows,
 * one row, or one piece of a long row. */
#ifndef HSP_LAYOUT_CSR_ADAPTIVE_H
#define HSP_LAYOUT_CSR_ADAPTIVE_H

#include "kernels/layout/cut.h"

enum {
    HSP_ADAPTIVE_THREADS = 256,
    HSP_ADAPTIVE_ROWS = 1024, /* the most rows between two cuts */
    HSP_ADAPTIVE_PIECE = 4096 /* the entries in a piece of a long row */
};

typedef struct hsp_csr_adaptive {
    int32_t rows;
    int32_t mean_length;
    int32_t capacity;    /* the most entries between two cuts with several rows */
    const hsp_cut *cuts; /* items + 1 */
    const int32_t *offsets;
    const int32_t *columns;
    const void *values;
    const int32_t *row_map; /* the row of y for each row here; NULL if they are the same */
    double *piece_sums;     /* per item; NULL if no row is long */
    uint32_t *piece_counts; /* at a long row's first item: pieces done. Zero between products. */
} hsp_csr_adaptive;

#endif
