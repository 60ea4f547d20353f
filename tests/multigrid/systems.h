/* Matrices for multigrid's tests, and what those ask of a solver. */
#ifndef HSP_TESTS_MULTIGRID_SYSTEMS_H
#define HSP_TESTS_MULTIGRID_SYSTEMS_H

#include "support/problem.h"

typedef enum boundary {
    ELIMINATED, /* the points beyond the grid are fixed */
    INSULATED
} boundary;

/* Of the cell at a point. A face has the harmonic mean of its two. */
typedef double conductivity(int x, int y, int z);

/* Seven points on n^3, with x fastest. A NULL conductivity is 1. */
sample diffusion(int n, boundary edge, conductivity *of_cell);
bool is_outermost(int n, int point);

/* Laplace's equation by Lagrange elements of order 1 or 2 on n^3 bricks, fixed all round. */
sample bricks(int n, int order, double height);

/* Puts `more` along the diagonal after `a`, and frees it. */
void append_sample(sample *a, sample more);

/* The matrix with row and column i moved to places[i], or left out where that is -1. */
sample rearranged(const sample *a, const int *places);

/* Opens a problem with precond=amg, solves it, and returns the iterations. */
int open_and_solve(problem *p, sample a, const char *options);
int count_iterations(sample a, const char *options);
int solve_again(problem *p);

/* Solves for b, 2 b, up to k b at once. Returns this rank's rows of X, row-major. Free them. */
double *solve_multiples(const problem *p, int k);

/* Gives the problem the values of a sample with the same pattern, which it takes over. */
void change_values(problem *p, sample a);

/* z = M^-1 r for whole vectors. Free the result. */
double *precondition(const problem *p, const double *r);

/* From the report's "amg". The text lasts as long as those of text(). */
double amg_number(hsp_solver *solver, const char *key);
const char *amg_text(hsp_solver *solver, const char *key);
int level_count(hsp_solver *solver);
double level_number(hsp_solver *solver, int level, const char *key);

#endif
