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

/* Turns `count` sizes into count + 1 starts, in place, and returns the total. If that exceeds
 * HSP_LOCAL_LIMIT, the starts are meaningless. */
int64_t hsp_sizes_to_starts(int32_t *sizes, int64_t count);

#endif
