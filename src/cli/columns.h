/* Products and solves with k columns and no padding. The library takes one column so far. */
#ifndef HSP_CLI_COLUMNS_H
#define HSP_CLI_COLUMNS_H

#include "cli/failure.h"

static inline hsp_status multiply_columns(hsp_matrix *matrix, int k, const void *x, void *y) {
    return k == 1 ? hsp_spmv(matrix, 1, x, 0, y)
                  : fail(HSP_ERROR_UNAVAILABLE, "this version multiplies one column at a time");
}

static inline hsp_status solve_columns(hsp_solver *solver, int k, const void *b, void *x) {
    return k == 1 ? hsp_solve(solver, b, x)
                  : fail(HSP_ERROR_UNAVAILABLE, "this version solves for one right-hand side");
}

#endif
