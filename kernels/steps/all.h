/* Every step's functions, for the two loops that run them. The includer defines HSP_STEP_FUNCTION
 * as the qualifiers of an inline function on its device. */
#ifndef HSP_STEPS_ALL_H
#define HSP_STEPS_ALL_H

#include "kernels/steps/bicgstab.h"
#include "kernels/steps/cg.h"
#include "kernels/steps/chebyshev.h"
#include "kernels/steps/driver.h"
#include "kernels/steps/gmres.h"
#include "kernels/steps/minres.h"
#include "kernels/steps/pipecg.h"

/* Stores a column's scalars once its step has changed them. */
HSP_STEP_FUNCTION void keep_scalars(const hsp_step_call *call, int column, const hsp_scalars *s) {
    call->after[column] = *s;
    if (call->history && s->iteration < HSP_HISTORY && s->unit != 0) {
        call->history[(int64_t)s->iteration * call->k + column] = s->norm / s->unit;
    }
}

#endif
