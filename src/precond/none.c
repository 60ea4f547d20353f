/* No preconditioner. A power of two changes no iterate, and keeps an extreme matrix in range. */
#include "precond/precond.h"

#include <math.h>

static hsp_status set_up(hsp_precond *precond, double *diagonal) {
    (void)diagonal;
    precond->factor = ldexp(1, -precond->exponent);
    return HSP_OK;
}

const hsp_precond_ops hsp_no_precond = {.name = "none", .set_up = set_up};
