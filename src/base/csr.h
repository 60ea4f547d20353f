/* Compressed sparse rows on the host. Columns ascend within a row and never repeat. */
#ifndef HSP_BASE_CSR_H
#define HSP_BASE_CSR_H

#include "base/arena.h"

#include <stdbool.h>

/* The most rows, columns or entries that one rank can hold. The margin below 2^31 lets a kernel
 * step past the end of an array without overflow. */
#define HSP_LOCAL_LIMIT INT64_C(2140000000)

/* One rank's rows of a distributed matrix, with global columns. */
typedef struct hsp_slab {
    int64_t global_rows;
    int64_t global_columns;
    int64_t first_row;
    int64_t rows;
    int64_t *offsets; /* rows + 1, from 0 */
    int64_t *columns;
    double *values;
} hsp_slab;

/* A matrix with local indices: what a format is built from. */
typedef struct hsp_csr {
    int32_t rows;
    int32_t width; /* the number of columns */
    const int32_t *offsets;
    const int32_t *columns;
    const double *values;
} hsp_csr;

static inline int32_t hsp_csr_entries(const hsp_csr *csr) {
    return csr->offsets[csr->rows];
}

static inline int32_t hsp_csr_length(const hsp_csr *csr, int32_t row) {
    return csr->offsets[row + 1] - csr->offsets[row];
}

static inline int64_t hsp_csr_bytes(const hsp_csr *csr, size_t element_size) {
    return hsp_csr_entries(csr) * (int64_t)(4 + element_size) + 4 * ((int64_t)csr->rows + 1);
}

/* The index of an entry, or -1. */
int32_t hsp_csr_find(const hsp_csr *csr, int32_t row, int32_t column);

/* Whether a row has the columns of another, each `shift` higher. */
bool hsp_csr_rows_match(const hsp_csr *csr, int32_t row, int32_t other, int32_t shift);

/* Whether the matrix equals its transpose, in pattern and in the bits of its values. */
bool hsp_csr_is_symmetric(const hsp_csr *csr);

/* Turns `count` sizes into count + 1 starts, in place, and returns the total. If that exceeds
 * HSP_LOCAL_LIMIT, the starts are meaningless. */
int64_t hsp_sizes_to_starts(int32_t *sizes, int64_t count);

#endif
