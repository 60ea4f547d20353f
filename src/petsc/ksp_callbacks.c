/* What the driver calls during a solve. PETSc's errors wait in the KSP until the driver returns. */
#include "petsc/ksp.h"

static PetscErrorCode apply_pc(KSP ksp, const void *r, void *z) {
    const krylov *self = ksp->data;
    PetscCall(vec_from_device(self->mirror, r, ksp->work[0]));
    PetscCall(KSP_PCApply(ksp, ksp->work[0], ksp->work[1]));
    return vec_to_device(self->mirror, ksp->work[1], z);
}

/* k is 1: with a PC to call back, right-hand sides are solved in turn. */
int krylov_apply_pc(void *user, int k, const void *r, void *z) {
    KSP ksp = user;
    krylov *self = ksp->data;
    (void)k;
    const PetscErrorCode error = apply_pc(ksp, r, z);
    self->error = self->error ? self->error : error;
    return error != PETSC_SUCCESS;
}

static PetscErrorCode monitor(KSP ksp, int64_t iteration, double norm) {
    ksp->its = (PetscInt)iteration;
    ksp->rnorm = norm;
    return KSPMonitor(ksp, ksp->its, norm);
}

void krylov_monitor(void *user, int column, int64_t iteration, double norm) {
    KSP ksp = user;
    krylov *self = ksp->data;
    (void)column;
    if (self->error == PETSC_SUCCESS) {
        self->error = monitor(ksp, iteration, norm);
    }
}

/* The error is raised on each rank alone, so that all of them return to the driver. */
PetscErrorCode krylov_build_solution(KSP ksp, Vec space, Vec *solution) {
    const krylov *self = ksp->data;
    PetscCheck(self->mirror == NULL, PETSC_COMM_SELF, PETSC_ERR_SUP,
               "-ksp_type hsp has no solution to show a monitor before the solve ends; use "
               "-ksp_monitor with -ksp_norm_type unpreconditioned, or -ksp_view_final_residual");
    if (space != NULL) {
        PetscCall(VecCopy(ksp->vec_sol, space));
    }
    if (solution != NULL) {
        *solution = space ? space : ksp->vec_sol;
    }
    return PETSC_SUCCESS;
}
