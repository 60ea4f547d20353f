/* The CPU's sparse matrix product. It gives the bits of kernels/loops/sparse_product.h, sooner: a
 * core can afford an array as long as B is wide, and so needs no hashing and no search. */
#ifndef HSP_CPU_SPARSE_PRODUCT_H
#define HSP_CPU_SPARSE_PRODUCT_H

#include "base/status.h"
#include "kernels/loops/sparse_product.h"

/* The columns of one thread's rows, in a list that grows. */
typedef struct hsp_cpu_pattern_part {
    int32_t *columns;
    int64_t count;
    int64_t room;
} hsp_cpu_pattern_part;

/* A pattern is found in one pass, and written once there is an array of its size. */
typedef struct hsp_cpu_pattern {
    hsp_csr a;
    hsp_csr b;
    bool sorted;
    int32_t *lengths; /* receives those of the rows */
    /* These start as zeros. */
    uint64_t entries;
    int part_count;
    hsp_cpu_pattern_part *parts;
} hsp_cpu_pattern;

/* Release the pattern after a failure too. */
hsp_status hsp_cpu_find_pattern(hsp_cpu_pattern *pattern);
void hsp_cpu_write_pattern(const hsp_cpu_pattern *pattern, const int32_t *offsets,
                           int32_t *columns);
void hsp_cpu_release_pattern(hsp_cpu_pattern *pattern);

hsp_status hsp_cpu_multiply_rows(const multiply_rows_arguments *product);

#endif
