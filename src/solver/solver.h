/* A solver: one driver around any method.
 *
 * The driver works in cycles. Each computes the true residual r = b - A x, scales it to a safe
 * size, lets the method solve A e = r from e = 0, and adds e to x. The next cycle's residual is
 * the check of the last, so a solve ends only on a residual recomputed from x. */
#ifndef HSP_SOLVER_SOLVER_H
#define HSP_SOLVER_SOLVER_H

#include "solver/strategy.h"

#include <stdatomic.h>

typedef enum hsp_cycle_phase {
    HSP_PREPARING,
    HSP_ITERATING,
    HSP_FINISHING
} hsp_cycle_phase;

/* Everything on the device that a solve with k columns needs. */
typedef struct hsp_workspace {
    hsp_pool pool;
    int k; /* 0 until it is made */
    void *e;
    void *r;
    void *best; /* the best x that has been checked, where that is not the latest */
    void *b;    /* and x: NULL until the caller's cannot be used in place */
    void *x;
    void *on_host;  /* pinned: NULL until such an array is on the host and not packed */
    void *unscaled; /* the preconditioner's input; NULL until rows are scaled */
    char *vectors;  /* the method's */
    size_t vector_bytes;

    hsp_scalars *scalars; /* two copies of k */
    int current;          /* the copy that the next step reads */
    double *local_sums;
    double *sums; /* over all ranks */
    int *stop;
    double *local_memory;
    double *memory;
    double *history; /* NULL unless it is asked for */
    hsp_cycle_phase phase;
    int period;
    bool thorough; /* the method has paused once, and queues more work ever since */

    hsp_scalars *snapshots; /* pinned: k for each of two chunks in flight, and k to upload */
    double *host_sums;      /* pinned */
    hsp_recording chunk;    /* of iterations */
    int kernel_changes;     /* of the matrix's local block, as the last solve found them */
    bool warm;              /* a chunk has run, so the transport has made its connections */
} hsp_workspace;

/* A rounding floor above this share of b means that the matrix is singular in that precision. */
#define HSP_SINGULAR_FLOOR 0.01

/* What became of one right-hand side. */
typedef struct hsp_outcome {
    hsp_reason reason;
    int32_t iterations;
    /* Of the x that is returned, relative to the norm of b. All but the first are 0 if unknown. */
    double residual;
    double scaled_residual;
    double floor;
    double stray;
    bool nearly_null; /* a probe found that A nearly annuls the residual */
    bool at_floor;    /* rounding has kept it from the tolerance */
    double first_norm;
    double *history; /* on the host */
    int64_t history_length;
} hsp_outcome;

/* The sizes of the matrix's rows, and what norm=auto makes of them: see scaling.c. */
typedef struct hsp_scaling {
    hsp_pool pool;
    struct {
        void *weights;
        void *inverse_weights;
        void *diagonal;
        double *factor;
    } kept; /* on the device, whether the present values need them or not */

    /* Over all ranks. */
    double smallest;
    double largest;
    double middle;      /* a power of two between those */
    double longest_row; /* in entries */
    bool balanced;      /* every row sums to zero */
    bool rounded;       /* the precision has changed some value */

    void *weights;         /* W; NULL unless the scaled norm is measured */
    double allowance;      /* by which that may exceed the tolerance */
    bool steers;           /* whether the methods work towards it */
    void *inverse_weights; /* NULL unless the method solves W A e = W r */

    /* A diagonal preconditioner as the method sees it, in the form of hsp_precond's. */
    double factor;
    void *diagonal;
} hsp_scaling;

/* An orthonormal basis of the null space, on the device: see null_space.c. */
typedef struct hsp_null_space {
    hsp_pool pool;
    int count;
    char *basis;    /* one vector after another; NULL for a vector of ones */
    double factor;  /* of each */
    bool two_sided; /* it is the transpose's null space too */
} hsp_null_space;

struct hsp_solver {
    hsp_arena arena;       /* holds the solver */
    hsp_matrix *handle;    /* that owns the operators */
    hsp_operator *given;   /* in the caller's order */
    hsp_operator *matrix;  /* that one, or its ordered copy */
    int64_t modes_version; /* of the given one, when that was chosen */
    hsp_device *device;
    hsp_options options;
    hsp_strategy strategy;
    const struct hsp_method *method; /* of the current attempt */
    hsp_precond precond;
    hsp_scaling scaling;
    hsp_null_space null_space;
    double asymmetry; /* of the matrix, as its first solve saw it; negative before that */
    int64_t version;  /* of the matrix that those three are for; -1 for none */
    hsp_workspace work;

    hsp_callback callback;
    hsp_monitor *monitor;
    void *monitor_user;
    bool monitored; /* on some rank */
    atomic_bool interrupted;

    hsp_arena results; /* of the last solve */
    int columns;
    int first_column; /* of the batch that is running */
    hsp_outcome *outcomes;
    hsp_outcome no_outcome;
    bool unsymmetric; /* the matrix, for a method that needs it symmetric */
    hsp_report report;
};

static inline const hsp_attempt *hsp_current_attempt(const hsp_solver *solver) {
    return &solver->strategy.attempts[solver->strategy.current];
}

/* Collective, and agreed. Sets solver->matrix, if the options or the nodes may have changed. */
hsp_status hsp_solver_choose_order(hsp_solver *solver);

/* Collective, and agreed. Brings the workspace and the current preconditioner up to date. */
hsp_status hsp_workspace_prepare(hsp_solver *solver, int k);
void hsp_solver_release_workspace(hsp_solver *solver);

/* Collective, and agreed. Parts of that, in this order after preconditioner and workspace. */
hsp_status hsp_scaling_update(hsp_solver *solver);
hsp_status hsp_null_space_set_up(hsp_solver *solver);

/* Collective. Solves for work.k packed columns. The next wait tells whether the machine failed. A
 * run that resumes goes on from the x and the counts that the one before has left. */
void hsp_solver_run(hsp_solver *solver, const void *b, void *x, bool resumes);

/* Brings the history of the batch that has run to the host. */
hsp_status hsp_solver_keep_history(hsp_solver *solver);

/* Collective. Runs the method from its start until every column has stopped, for at most `budget`
 * iterations, and returns the scalars as they then are. NULL if the machine failed. */
const hsp_scalars *hsp_solver_iterate(hsp_solver *solver, int32_t budget);

/* Sets the message of a solve that did not converge, and returns its status. */
hsp_status hsp_solver_explain(const hsp_solver *solver);

double hsp_solver_rtol(const hsp_solver *solver);
int32_t hsp_most_iterations(const hsp_outcome *outcomes, int count);
const hsp_outcome *hsp_worst_outcome(const hsp_outcome *outcomes, int count);
const hsp_outcome *hsp_solver_worst(const hsp_solver *solver);
const char *hsp_reason_name(hsp_reason reason);

#endif
