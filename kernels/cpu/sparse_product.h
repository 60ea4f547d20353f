/* The CPU's sparse matrix product. It gives the bits of kernels/loops/sparse_product.h, sooner: a
 * core can afford an array as long as B is wide, and so needs no hashing and no search. */
#ifndef HSP_CPU_SPARSE_PRODUCT_H
#define HSP_CPU_SPARSE_PRODUCT_H

#include "base/status.h"
#include "kernels/loops/sparse_product.h"

hsp_status hsp_cpu_collect_columns(const hsp_pattern_pass *pass);
hsp_status hsp_cpu_multiply_rows(const multiply_rows_arguments *product);

#endif
