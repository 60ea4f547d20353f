/* No preconditioner. A power of two changes no iterate, and keeps an extreme matrix in range. */
#include "precond/precond.h"

static hsp_status update(hsp_precond *precond, const hsp_diagonal_survey *survey) {
    (void)survey;
    precond->factor = ldexp(1, -precond->exponent);
    return HSP_OK;
}

const hsp_precond_ops hsp_no_precond = {.name = "none", .identity = true, .update = update};
