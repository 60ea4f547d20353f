/* Checking an x, and the verdict on it. Every rank sees the same sums, and so comes to the same
 * verdict. The functions that take device vectors are collective, and wait. */
#ifndef HSP_SOLVER_CHECK_H
#define HSP_SOLVER_CHECK_H

#include "solver/method.h"

/* A vector in the 2-norm, and in the second norm that the options ask for. With norm=auto that is
 * |W v|, times the constant that makes the two equal for b. If there is none, it is the first. */
typedef struct hsp_norms {
    double plain;
    double second;
} hsp_norms;

/* What is known of one x. */
typedef struct hsp_check {
    hsp_norms residual;
    hsp_norms doubt;    /* the most by which the exact residual can differ from that */
    hsp_norms floor;    /* the residual that rounding x once can cause; 0 if it was not needed */
    hsp_norms solvable; /* the residual without its stray part */
    double stray;       /* the 2-norm of its part in the transpose's null space */
} hsp_check;

/* One right-hand side during a solve. The working norm is the one that the method watches. */
typedef struct hsp_column {
    hsp_outcome *outcome;
    hsp_norms rhs;
    double balance; /* |b| / |W b| */
    double goal;
    double ceiling;

    hsp_check now;
    hsp_check best;
    bool best_is_now;   /* if not, the best x is in the workspace */
    double first_plain; /* the residual of the guess */
    double lowest;      /* working norm in any check so far, or before a breakdown */

    /* Of the last cycle. */
    double opening;     /* the working norm as it began; 0 before the first */
    double claimed;     /* the method's own at its end */
    double record;      /* the least of those in which it made progress */
    int32_t length;     /* in iterations */
    hsp_reason failure; /* why the method stopped, unless that was success */
    double correction_nullity;
    double residual_nullity;
    double earlier_nullity; /* of the residual, a failure before */

    bool overshot;        /* the cycle was dropped, and is to be run again as far as its record */
    int idle_cycles;      /* that gained much less than the method claimed */
    int fruitless_cycles; /* in a row, in which the method failed without halving the residual */
    bool suspected;       /* the method has reported a null vector */
    bool looks_singular;  /* and a probe has found one */
} hsp_column;

static inline bool hsp_is_running(const hsp_column *column) {
    return column->outcome->reason == HSP_RUNNING;
}

/* check.c */

/* Sets each column's rhs, balance and goal, and checks x = 0. The residual is left in work.r, as
 * after the next function: without its stray part. */
void hsp_check_zero(hsp_solver *solver, const void *b, hsp_column *columns);

/* Sets `now` for each column that is running. */
void hsp_check_solution(hsp_solver *solver, const void *b, const void *x, hsp_column *columns);

/* The figure that the tolerance bounds, and the one that the method watches. */
double hsp_deciding_norm(const hsp_solver *solver, hsp_norms norms);
double hsp_working_norm(const hsp_solver *solver, hsp_norms norms);

/* probes.c */

/* The nullity |A v| / (|A| |v|) of each column of v, with the rows of A scaled to one size. It is 0
 * for a null vector, and never below 1 over the condition number. */
void hsp_measure_nullity(hsp_solver *solver, const void *v, double *nullity);

/* Sets each column's nullities after a cycle in which a method failed. Overwrites work.e. */
void hsp_probe_failure(hsp_solver *solver, hsp_column *columns);

/* How far A is from symmetric on the vectors in work.r, from 0 to about 1. Overwrites work.e. */
double hsp_measure_asymmetry(hsp_solver *solver);

/* The asymmetry that rounding alone can cause. */
double hsp_symmetry_noise(const hsp_solver *solver);

/* Agreed. Whether M is symmetric. Overwrites the work space. */
hsp_status hsp_probe_preconditioner(hsp_solver *solver, bool *symmetric);

/* null_space.c */

/* Removes the null space from each column of v. Unless NULL, `removed` gets those parts' norms. */
void hsp_remove_null_space(hsp_solver *solver, void *v, double *removed);

/* verdict.c */

/* Takes in a column's latest check, and sets its outcome. HSP_RUNNING asks for another cycle. */
void hsp_pass_verdict(const hsp_solver *solver, hsp_column *column);

#endif
