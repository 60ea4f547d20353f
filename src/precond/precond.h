/* A preconditioner: z = M^-1 r, for k row-major columns on the device. */
#ifndef HSP_PRECOND_PRECOND_H
#define HSP_PRECOND_PRECOND_H

#include "matrix/matrix.h"

typedef struct hsp_precond hsp_precond;

typedef struct hsp_precond_ops {
    const char *name;
    bool waits; /* makes the host wait, so it cannot be recorded or queued ahead */
    /* Collective, and agreed. `diagonal` is the matrix's, on the host, and may be overwritten. */
    hsp_status (*set_up)(hsp_precond *precond, double *diagonal);
    /* Collective. Queues the work. NULL if M^-1 is diagonal, so that steps can fuse it. */
    void (*apply)(hsp_precond *precond, const void *r, void *z, const int *stop);
} hsp_precond_ops;

typedef struct hsp_callback {
    hsp_preconditioner *apply; /* NULL for none */
    void *user;
    hsp_location location;
} hsp_callback;

struct hsp_precond {
    const hsp_precond_ops *ops;
    hsp_matrix *matrix;
    const hsp_options *options;
    int k;
    hsp_callback callback;
    hsp_arena arena;
    hsp_pool pool;
    hsp_block *block;
    void *state; /* the preconditioner's own, from its arena or pool */

    /* A diagonal M^-1 is factor times `diagonal`, where NULL stands for ones. */
    double factor;
    void *diagonal;

    int exponent; /* of the matrix's size if that is extreme, else 0; equal on all ranks */

    /* What set-up found, for the report; 0 where it does not apply. */
    int block_size;
    double bounds[2];
};

extern const hsp_precond_ops hsp_jacobi_precond;
extern const hsp_precond_ops hsp_no_precond;
extern const hsp_precond_ops hsp_point_block_jacobi_precond;
extern const hsp_precond_ops hsp_chebyshev_precond;
extern const hsp_precond_ops hsp_callback_precond;

/* Collective, and agreed. Sets up the callback, or else the options' choice, for the matrix's
 * present values, in place of whatever precond held. A zeroed one holds nothing. */
hsp_status hsp_precond_set_up(hsp_precond *precond, hsp_matrix *matrix, const hsp_options *options,
                              hsp_callback callback, int k);
void hsp_precond_release(hsp_precond *precond);

/* Collective. Queues z = M^-1 r; nothing needs to be done while *stop is set. */
void hsp_precond_apply(hsp_precond *precond, const void *r, void *z, const int *stop);

/* Queues z = factor * diagonal * r. */
void hsp_precond_scale(const hsp_precond *precond, const void *r, void *z, const int *stop);

/* Sets factor and diagonal to the inverse of the matrix's diagonal. */
hsp_status hsp_jacobi_set_up(hsp_precond *precond, double *diagonal);

/* Collective. Fails on all ranks if any names a row, in the caller's numbering, and tells the
 * lowest. Ranks with none pass INT64_MAX. */
hsp_status hsp_precond_refuse_row(const hsp_precond *precond, int64_t original_row,
                                  const char *fault);

#endif
