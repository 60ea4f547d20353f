/* A linear system on the device, with its residual checked by the oracle's arithmetic. */
#ifndef HSP_TESTS_PROBLEM_H
#define HSP_TESTS_PROBLEM_H

#include "support/samples.h"

typedef struct problem {
    sample sample;
    subject subject;
    hsp_solver *solver;
    double *b; /* whole, on every rank */
    double *x; /* the same: the guess, and then the solution */
} problem;

/* Takes over the sample. b starts as noise and x as NaN. The solver is CG with Jacobi unless its
 * options say otherwise. */
void open_problem(problem *p, sample a, const char *matrix_options, const char *solver_options);
void close_problem(problem *p);

/* Solves from p->b into p->x, and checks the residual that it reports against the exact one. */
hsp_status solve(problem *p);

/* Whether this build and this machine have precond=lu. */
bool has_lu(void);

/* The choices of `method` or `precond` that a caller can name and have. NULL past the end. */
const char *solver_choice(const char *option, int index);

#define FOR_EACH_SOLVER_CHOICE(option)                                                             \
    for (int option##_index = 0; solver_choice(#option, option##_index); option##_index++)         \
        for (const char *(option) = solver_choice(#option, option##_index); (option);              \
             (option) = NULL)

/* A number from the solver's report. */
double reported(const problem *p, const char *key);

/* Gathers the ranks' rows of k packed columns, and frees this rank's. */
void gather_rows(const subject *s, double *mine, int k, double *whole);

#endif
