/* The file formats that can be written. Every function is collective, unless noted. */
#ifndef HSP_ROWS_INPUT_WRITE_H
#define HSP_ROWS_INPUT_WRITE_H

#include "base/csr.h"
#include "io/extension.h"
#include "rows/input/funnel.h"

/* This rank's rows of k vectors, row-major. */
typedef struct hsp_block {
    int64_t global_rows;
    int64_t first_row;
    int64_t rows;
    int k;
    const double *values;
} hsp_block;

/* Agreed. The format that rank 0's path asks for. `largest` is the largest integer to store. */
hsp_status hsp_agree_on_format(const hsp_team *team, const char *path, hsp_file_use use,
                               int64_t largest, hsp_output_format *format);

/* Not collective. Refuse a value that would overflow or underflow in the format, and name it. */
hsp_status hsp_check_entries_fit(const char *path, hsp_output_format format, const hsp_slab *slab);
hsp_status hsp_check_vectors_fit(const char *path, hsp_output_format format,
                                 const hsp_block *block);

void hsp_write_market_matrix(hsp_funnel *funnel, const hsp_slab *slab, int64_t global_entries);
/* What precedes the values of k vectors. */
void hsp_write_market_array_header(hsp_funnel *funnel, int64_t global_rows, int k);
void hsp_write_market_vectors(hsp_funnel *funnel, const hsp_block *block);

/* A row a line. */
void hsp_write_plain_vectors(hsp_funnel *funnel, const hsp_block *block);

void hsp_write_petsc_matrix(hsp_funnel *funnel, hsp_petsc_widths widths, const hsp_slab *slab,
                            int64_t global_entries);
/* One Vec after another. */
void hsp_write_petsc_vectors(hsp_funnel *funnel, hsp_petsc_widths widths, const hsp_block *block);

#endif
