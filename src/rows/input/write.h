/* The file formats that can be written. Every function is collective. */
#ifndef HSP_ROWS_INPUT_WRITE_H
#define HSP_ROWS_INPUT_WRITE_H

#include "base/csr.h"
#include "rows/input/funnel.h"

/* This rank's rows of k vectors, row-major. */
typedef struct hsp_block {
    int64_t global_rows;
    int64_t rows;
    int k;
    const double *values;
} hsp_block;

typedef struct hsp_petsc_widths {
    int index_bytes;
    int value_bytes;
} hsp_petsc_widths;

void hsp_write_market_matrix(hsp_funnel *funnel, const hsp_slab *slab, int64_t global_entries);
void hsp_write_market_vectors(hsp_funnel *funnel, const hsp_block *block);

void hsp_write_petsc_matrix(hsp_funnel *funnel, hsp_petsc_widths widths, const hsp_slab *slab,
                            int64_t global_entries);
/* One Vec after another. */
void hsp_write_petsc_vectors(hsp_funnel *funnel, hsp_petsc_widths widths, const hsp_block *block);

#endif
