/* A step is one pass over a solver's vectors. This is the list of steps, and what a device is given
 * to run one. declare.h shows how to write one. */
#ifndef HSP_STEPS_STEP_H
#define HSP_STEPS_STEP_H

#include "kernels/layout/product.h"

#define HSP_STEPS(X)                                                                               \
    X(idle)                                                                                        \
    X(dot)                                                                                         \
    X(square)                                                                                      \
    X(norm)                                                                                        \
    X(weighted_norm)                                                                               \
    X(eighth_powers)                                                                               \
    X(weigh)                                                                                       \
    X(subtract_weighted)                                                                           \
    X(spread)                                                                                      \
    X(component)                                                                                   \
    X(remove_component)                                                                            \
    X(clear)                                                                                       \
    X(copy)                                                                                        \
    X(add)                                                                                         \
    X(scale)                                                                                       \
    X(open_cycle)                                                                                  \
    X(close_cycle)                                                                                 \
    X(first_sweep)                                                                                 \
    X(sweep)                                                                                       \
    X(lanczos)                                                                                     \
    X(cg_start)                                                                                    \
    X(cg_sums)                                                                                     \
    X(cg_direction)                                                                                \
    X(cg_residual)                                                                                 \
    X(cg_foresee)                                                                                  \
    X(cg_finish)                                                                                   \
    X(pipecg_sums)                                                                                 \
    X(pipecg_judge)                                                                                \
    X(pipecg_update)                                                                               \
    X(pipecg_fused)                                                                                \
    X(bicgstab_start)                                                                              \
    X(bicgstab_direction)                                                                          \
    X(bicgstab_half)                                                                               \
    X(bicgstab_update)                                                                             \
    X(minres_start)                                                                                \
    X(minres_lanczos)                                                                              \
    X(minres_update)                                                                               \
    X(minres_judge)                                                                                \
    X(gmres_begin)                                                                                 \
    X(gmres_assess)                                                                                \
    X(gmres_resume)                                                                                \
    X(gmres_rotate)                                                                                \
    X(gmres_solve)                                                                                 \
    X(gmres_normalize)                                                                             \
    X(gmres_project)                                                                               \
    X(gmres_subtract)

typedef enum hsp_step {
#define HSP_STEP_CONSTANT(name) HSP_STEP_##name,
    HSP_STEPS(HSP_STEP_CONSTANT)
#undef HSP_STEP_CONSTANT
} hsp_step;

enum {
    HSP_STEP_COLUMNS = 32, /* the most that advance together */
    HSP_STEP_VECTORS = 12,
    HSP_STEP_FACTORS = 13,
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
    HSP_PAUSED,      /* the method needs other work than is queued, and will go on */
    HSP_STALLED,     /* progress has ended, and not for lack of digits */
    HSP_TOO_SLOW,    /* for the patience that it was given */
    HSP_INTERRUPTED, /* never from a method, which takes that for its iteration limit */
    HSP_SINGULAR     /* from a method, only a suspicion: it has met a vector that A nearly annuls */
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
    double milestone;    /* the norm whose reaching puts the deadline off by `patience` */
    int32_t deadline;    /* too slow after this iteration, unless the patience is 0 */
    int32_t patience;
    double unit;
    double scale;    /* the power of two that brought the residual to a safe size */
    double balance;  /* the weight of the second norm; 0 for none */
    double epsilon;  /* of the vectors' precision */
    double nullity;  /* a least-squares method takes v as null at this |A v| / (|A| |v|) */
    double diagonal; /* the constant factor of a preconditioner that is fused into the steps */
    double own[16];  /* the method's */
    double *memory;  /* the method's too, if those are not enough */
} hsp_scalars;

typedef double hsp_step_constants[3];

/* A step with its operands, in the order of their declaration. HSP_STEP_ON makes one. */
typedef struct hsp_bound_step {
    hsp_step step;
    void *vectors[HSP_STEP_VECTORS]; /* rows by k, row-major */
    hsp_step_constants constants;    /* the first factors, until the scalars change them */
} hsp_bound_step;

/* Every thread reads the scalars while one writes them, so there are two copies. */
typedef struct hsp_step_call {
    hsp_bound_step bound;
    int k;
    int32_t rows;
    const hsp_scalars *before; /* k; if NULL, the step runs unless *stop is set */
    hsp_scalars *after;
    const double *stored_constants; /* unless NULL, on the device, where a graph sees them change */
    const double *sums;             /* in, HSP_STEP_SUMS per column */
    double *new_sums;               /* out, with the same stride */
    int *stop;                      /* set when no column is running */
    bool after_stop;                /* stopped columns take part too */
    double *history;                /* unless NULL, norms by iteration and column */
} hsp_step_call;

#endif
