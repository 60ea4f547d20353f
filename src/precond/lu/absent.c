/* precond=lu in a build without MUMPS. */
#include "precond/precond.h"

static hsp_status refuse(hsp_precond *precond) {
    (void)precond;
    return hsp_fail(HSP_ERROR_UNAVAILABLE,
                    "precond=lu cannot be used: this build has no MUMPS; install libmumps-dev and "
                    "build again");
}

const hsp_precond_ops hsp_lu_precond = {.name = "lu", .direct = true, .analyse = refuse};
const hsp_precond_ops hsp_cheap_lu_precond = {.name = "lu", .direct = true, .analyse = refuse};
