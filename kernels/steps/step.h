/* A step is one pass over a solver's vectors, written once in the common subset of C and CUDA:
 *
 *     bool NAME_scalars(hsp_scalars *s, const double *sums, double *factor)
 *     void NAME_element(const double *factor, double *v, double *sum)
 *
 * For each column that is still running, the first turns the latest sums into new scalars and into
 * factors for the second, and says whether the second is to run. That one sees an element of each
 * vector in v, and adds to its own sums. One OpenMP loop and one CUDA loop run all steps. */
#ifndef HSP_STEPS_STEP_H
#define HSP_STEPS_STEP_H

#include "kernels/layout/product.h"

/* X(name, vectors, sums). A letter per vector: r is read, w written, u updated, and d is read with
 * one element per row for all columns; NULL stands for ones there. A last letter n is like d, for
 * the weights of a second norm (see norm_term), and costs nothing where they are NULL. */
#define HSP_STEPS(X)                                                                               \
    X(idle, "", 0)                                                                                 \
    X(dot, "rr", 1)                                                                                \
    X(square, "r", 1)                                                                              \
    X(norm, "rr", 3)                                                                               \
    X(weighted_norm, "rd", 3)                                                                      \
    X(eighth_powers, "r", 1)                                                                       \
    X(weigh, "urd", 1)                                                                             \
    X(subtract_weighted, "urd", 0)                                                                 \
    X(spread, "wd", 0)                                                                             \
    X(component, "rd", 1)                                                                          \
    X(remove_component, "ud", 0)                                                                   \
    X(clear, "w", 0)                                                                               \
    X(copy, "wr", 0)                                                                               \
    X(add, "ur", 0)                                                                                \
    X(scale, "wrd", 0)                                                                             \
    X(open_cycle, "uwd", 0)                                                                        \
    X(close_cycle, "uru", 0)                                                                       \
    X(chebyshev_first, "wwrd", 0)                                                                  \
    X(chebyshev_next, "uurrd", 0)                                                                  \
    X(cg_start, "wrdn", 2)                                                                         \
    X(cg_sums, "rrn", 2)                                                                           \
    X(cg_direction, "uurd", 0)                                                                     \
    X(cg_residual, "urdn", 2)                                                                      \
    X(pipecg_sums, "rrrn", 3)                                                                      \
    X(pipecg_judge, "", 0)                                                                         \
    X(pipecg_update, "uuuuuurruun", 3)                                                             \
    X(pipecg_fused, "uuuuuurwdn", 3)                                                               \
    X(bicgstab_start, "rwwwn", 2)                                                                  \
    X(bicgstab_direction, "urrwd", 0)                                                              \
    X(bicgstab_half, "urwd", 0)                                                                    \
    X(bicgstab_update, "uurrrrn", 2)                                                               \
    X(minres_start, "urwwww", 0)                                                                   \
    X(minres_lanczos, "urrwd", 1)                                                                  \
    X(minres_update, "uurrurn", 1)                                                                 \
    X(minres_judge, "", 0)                                                                         \
    X(gmres_begin, "", 0)                                                                          \
    X(gmres_assess, "", 0)                                                                         \
    X(gmres_resume, "", 0)                                                                         \
    X(gmres_rotate, "", 0)                                                                         \
    X(gmres_solve, "", 0)                                                                          \
    X(gmres_normalize, "wrwd", 0)                                                                  \
    X(gmres_project, "rdddddddd", 8)                                                               \
    X(gmres_subtract, "udddddddd", 1)

typedef enum hsp_step {
#define HSP_STEP_CONSTANT(name, vectors, sums) HSP_STEP_##name,
    HSP_STEPS(HSP_STEP_CONSTANT)
#undef HSP_STEP_CONSTANT
} hsp_step;

enum {
    HSP_STEP_COLUMNS = 32, /* the most that advance together */
    HSP_STEP_VECTORS = 12,
    HSP_STEP_FACTORS = 8,
    HSP_HISTORY = 1 << 20, /* iterations */
    HSP_STEP_SUMS = 8      /* per column, in a solver's array of sums */
};

typedef enum hsp_reason {
    HSP_RUNNING,
    HSP_CONVERGED,
    HSP_ITERATION_LIMIT,
    HSP_STAGNATED,
    HSP_DIVERGED,
    HSP_BREAKDOWN,
    HSP_INDEFINITE,
    HSP_NOT_FINITE,
    HSP_PAUSED,  /* the method needs other work than is queued, and will go on */
    HSP_STALLED, /* progress has ended, and not for lack of digits */
    HSP_SINGULAR /* from a method, only a suspicion: it has met a vector that A nearly annuls */
} hsp_reason;

typedef enum hsp_norm {
    HSP_NORM_TRUE,
    HSP_NORM_PRECONDITIONED,
    HSP_NORM_NATURAL
} hsp_norm;

/* The state of one column. It lives on the device. */
typedef struct hsp_scalars {
    int32_t reason;
    int32_t iteration;
    int32_t limit;
    int32_t norm_kind;
    double norm;    /* of the latest residual. It and the next four are multiplied by unit. */
    double target;  /* converged at or below this */
    double ceiling; /* diverged above this */
    double deep;    /* a record below this shortens the stall limit: see judge */
    double record;  /* the norm at the last iteration that made progress */
    int32_t record_iteration;
    int32_t stall_limit; /* stalled after more iterations than this without progress */
    double unit;
    double scale;   /* the power of two that brought the residual to a safe size */
    double balance; /* the weight of the second norm; 0 for none */
    double epsilon; /* of the vectors' precision */
    double
        nullity; /* |A v| / (|A| |v|) at which a least-squares method takes v for a null vector */
    double diagonal; /* the constant factor of a preconditioner that is fused into the steps */
    double own[16];  /* the method's */
    double *memory;  /* the method's too, if those are not enough */
} hsp_scalars;

typedef double hsp_step_constants[3];

/* Every thread reads the scalars while one writes them, so there are two copies. */
typedef struct hsp_step_call {
    hsp_step step;
    int k;
    int32_t rows;
    void *vectors[HSP_STEP_VECTORS]; /* rows by k, row-major */
    const hsp_scalars *before;       /* k; if NULL, the step runs unless *stop is set */
    hsp_scalars *after;
    hsp_step_constants constants; /* the first factors, until the scalars change them */
    const double
        *stored_constants; /* unless NULL, the same on the device: those may change under a graph */
    const double *sums;    /* in, HSP_STEP_SUMS per column */
    double *new_sums;      /* out, with the same stride */
    int *stop;             /* set when no column is running */
    bool after_stop;       /* stopped columns take part too */
    double *history;       /* unless NULL, norms by iteration and column */
} hsp_step_call;

#endif
