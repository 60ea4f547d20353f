/* Every step's functions, for the two loops that run them. */
#ifndef HSP_STEPS_ALL_H
#define HSP_STEPS_ALL_H

#include "kernels/steps/bicgstab.h"
#include "kernels/steps/cg.h"
#include "kernels/steps/driver.h"
#include "kernels/steps/gmres.h"
#include "kernels/steps/minres.h"
#include "kernels/steps/pipecg.h"
#include "kernels/steps/sweep.h"

/* The loops keep a step's factors and elements in arrays. These give them their names. */
#define HSP_ON_ARRAYS(name)                                                                        \
    HSP_STEP_FUNCTION bool name##_plan(hsp_scalars *s, const double *sums, double *factors) {      \
        name##_factors f;                                                                          \
        memcpy(&f, factors, sizeof f);                                                             \
        const bool runs = name##_scalars(s, sums, &f);                                             \
        memcpy(factors, &f, sizeof f);                                                             \
        return runs;                                                                               \
    }                                                                                              \
    HSP_STEP_FUNCTION void name##_run(const double *factors, double *elements, double *sum) {      \
        name##_factors f;                                                                          \
        name##_elements v;                                                                         \
        memcpy(&f, factors, sizeof f);                                                             \
        memcpy(&v, elements, sizeof v);                                                            \
        name##_element(&f, &v, sum);                                                               \
        memcpy(elements, &v, sizeof v);                                                            \
    }
HSP_STEPS(HSP_ON_ARRAYS)

/* Follows a column's step. */
HSP_STEP_FUNCTION void keep_history(const hsp_step_call *call, int column, const hsp_scalars *s) {
    if (call->history && s->iteration < HSP_HISTORY && s->unit != 0) {
        call->history[(int64_t)s->iteration * call->k + column] = s->norm / s->unit;
    }
}

#endif
