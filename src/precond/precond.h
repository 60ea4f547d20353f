/* A preconditioner: z = M^-1 r, for k row-major columns on the device.
 *
 * Its set-up has three stages, so that each change costs only what depends on it: the pattern is
 * analysed, room is reserved for k columns, and the values are taken in. That last stage runs on
 * the device and writes in place, so a graph that holds the preconditioner outlasts new values. */
#ifndef HSP_PRECOND_PRECOND_H
#define HSP_PRECOND_PRECOND_H

#include "kernels/loops/diagonal.h"
#include "kernels/steps/driver.h"
#include "operator/operator.h"

typedef struct hsp_precond hsp_precond;

/* Any function may be NULL. Those that return a status are collective, and agreed. */
typedef struct hsp_precond_ops {
    const char *name;
    bool waits; /* makes the host wait, so it cannot be recorded or queued ahead */
    bool identity;
    bool direct; /* M is A itself, so nothing is stronger */
    bool costly; /* it queues dozens of kernels, so few iterations should be queued in vain */
    size_t state_size;
    hsp_status (*analyse)(hsp_precond *precond);
    /* Takes from `vectors`, which is empty, what k columns need. */
    hsp_status (*reserve)(hsp_precond *precond);
    hsp_status (*update)(hsp_precond *precond, const hsp_diagonal_survey *survey);
    /* Collective. Queues the work. NULL if M^-1 is diagonal, so that steps can fuse it. */
    void (*apply)(hsp_precond *precond, const void *r, void *z, const int *stop);
    /* Hears how many iterations each digit has taken in a solve that converged. */
    void (*review)(hsp_precond *precond, double pace);
    /* After a solve has failed, makes the next update give a stronger M, if can_strengthen. */
    void (*strengthen)(hsp_precond *precond);
    void (*report)(const hsp_precond *precond, cJSON *report);
    /* Frees what is in none of the pools and the arena. */
    void (*release)(hsp_precond *precond);
} hsp_precond_ops;

typedef struct hsp_callback {
    hsp_preconditioner *apply; /* NULL for none */
    void *user;
    hsp_location location;
} hsp_callback;

struct hsp_precond {
    const hsp_precond_ops *ops; /* NULL until the pattern is analysed */
    hsp_operator *matrix;
    const hsp_options *options;
    hsp_callback callback;
    hsp_arena arena;
    hsp_pool pool;
    void *state; /* the preconditioner's own, zeroed at first */

    /* What the stages were last done for. */
    int rebuilds; /* of the matrix, whose values have moved in each */
    int k;
    int64_t version;

    /* Set by an update, alike on all ranks. */
    bool moved;   /* it has moved arrays, so graphs are void. The solver clears this. */
    bool narrows; /* M^-1 works on a copy of r in f32. So r may be z, and must be of a safe size. */
    bool can_strengthen;
    bool aged;          /* it keeps some structure that earlier values gave it */
    bool raised_pivots; /* so the matrix may be singular */
    bool found_singular;

    hsp_pool vectors;
    hsp_slotted_values matrix_diagonal;
    hsp_diagonal_survey *survey; /* on the device */
    int exponent; /* of the matrix's size if that is extreme, else 0; equal on all ranks */

    /* A diagonal M^-1 is factor times `diagonal`, where NULL stands for ones. */
    double factor;
    void *diagonal;
    void *inverse_diagonal; /* Jacobi's array, kept while a constant diagonal needs none */
};

extern const hsp_precond_ops hsp_jacobi_precond;
extern const hsp_precond_ops hsp_no_precond;
extern const hsp_precond_ops hsp_point_block_jacobi_precond;
extern const hsp_precond_ops hsp_chebyshev_precond;
extern const hsp_precond_ops hsp_amg_precond;
extern const hsp_precond_ops hsp_ilu_precond;
extern const hsp_precond_ops hsp_lu_precond;

/* No option names these. */
extern const hsp_precond_ops hsp_callback_precond;
extern const hsp_precond_ops hsp_definite_jacobi_precond; /* whatever the diagonal's signs */
extern const hsp_precond_ops hsp_cheap_lu_precond;        /* declines a costly factorisation */

/* By the index of the `precond` option. */
const hsp_precond_ops *hsp_precond_at(int index);

/* If not, the next function moves every array that a graph may name. A new k moves some too. */
bool hsp_precond_is_analysed(const hsp_precond *precond, const hsp_operator *matrix);

/* Collective, and agreed. Does the stages that are out of date. To change the kind, its options or
 * the callback, release it first. A zeroed one holds nothing, and nor does one that has failed. */
hsp_status hsp_precond_prepare(hsp_precond *precond, const hsp_precond_ops *kind,
                               hsp_operator *matrix, const hsp_options *options,
                               hsp_callback callback, int k);
void hsp_precond_release(hsp_precond *precond);

/* Whether two sets of options give the same preconditioner. */
bool hsp_precond_options_match(const hsp_options *a, const hsp_options *b);

/* Collective. Queues z = M^-1 r; nothing needs to be done while *stop is set. */
void hsp_precond_apply(hsp_precond *precond, const void *r, void *z, const int *stop);

/* For one that waits. Whether the solve has stopped: z may then be a vector that the method still
 * needs, and r one that it never wrote. */
bool hsp_precond_await_stop(const hsp_precond *precond, const int *stop);

/* Queues z = factor * diagonal * r. */
void hsp_precond_scale(const hsp_precond *precond, const void *r, void *z, const int *stop);

/* Sets factor and diagonal to the inverse of the matrix's diagonal. */
hsp_status hsp_jacobi_update(hsp_precond *precond, const hsp_diagonal_survey *survey);

/* Collective. Fails on all ranks if any has rows in its range, and tells the lowest in the caller's
 * numbering. */
hsp_status hsp_precond_refuse_rows(const hsp_precond *precond, hsp_range rows, const char *fault);

#endif
