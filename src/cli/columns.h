/* Products and solves with k columns. The library takes one column so far. */
#ifndef HSP_CLI_COLUMNS_H
#define HSP_CLI_COLUMNS_H

#include "cli/failure.h"

typedef enum hsp_layout {
    HSP_ROW_MAJOR,
    HSP_COLUMN_MAJOR
} hsp_layout;

static inline hsp_status hsp_spmm(hsp_matrix *matrix, hsp_layout layout, int k, double alpha,
                                  const void *x, int64_t ldx, double beta, void *y, int64_t ldy) {
    (void)layout;
    (void)ldx;
    (void)ldy;
    return k == 1 ? hsp_spmv(matrix, alpha, x, beta, y)
                  : fail(HSP_ERROR_UNAVAILABLE, "this version multiplies one column at a time");
}

static inline hsp_status hsp_solve_many(hsp_solver *solver, hsp_layout layout, int k, const void *b,
                                        int64_t ldb, void *x, int64_t ldx) {
    (void)layout;
    (void)ldb;
    (void)ldx;
    return k == 1 ? hsp_solve(solver, b, x)
                  : fail(HSP_ERROR_UNAVAILABLE, "this version solves for one right-hand side");
}

#endif
