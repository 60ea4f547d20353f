/* KSPSolve and KSPMatSolve, and their outcome in PETSc's terms. */
#include "petsc/hints.h"
#include "petsc/ksp.h"

/* The history of the column that ended highest stands for all. */
static PetscErrorCode record_norms(KSP ksp, int k) {
    const krylov *self = ksp->data;
    int64_t count = 0;
    const double *norms = NULL;
    ksp->rnorm = 0;
    for (int column = 0; column < k; column++) {
        int64_t length;
        const double *history;
        LIBRARY_CALL(PETSC_COMM_SELF, hsp_solver_history(self->solver, column, &length, &history));
        if (length > 0 && !isnan(ksp->rnorm) && !(history[length - 1] < ksp->rnorm)) {
            count = length;
            norms = history;
            ksp->rnorm = history[length - 1];
            ksp->rnorm0 = history[0];
        }
    }
    for (int64_t i = 0; i < count; i++) {
        PetscCall(KSPLogResidualHistory(ksp, norms[i]));
    }
    return PETSC_SUCCESS;
}

static KSPConvergedReason translate(KSP ksp, const char *reason) {
    const bool counts = krylov_only_counts(ksp);
    const bool limit_is_goal =
        ksp->converged == KSPConvergedSkip || ((KSPConvergedDefaultCtx *)ksp->cnvP)->convmaxits;
    const KSPConvergedReason limit = limit_is_goal ? KSP_CONVERGED_ITS : KSP_DIVERGED_ITS;
    const KSPConvergedReason met =
        ksp->rnorm < ksp->abstol ? KSP_CONVERGED_ATOL : KSP_CONVERGED_RTOL;
    const struct {
        const char *name;
        KSPConvergedReason reason;
    } reasons[] = {
        {"converged", counts ? KSP_CONVERGED_ITS : met},
        {"iteration-limit", limit},
        {"stagnated", counts ? limit : KSP_DIVERGED_BREAKDOWN},
        {"singular", counts ? limit : KSP_DIVERGED_BREAKDOWN},
        {"diverged", KSP_DIVERGED_DTOL},
        {"indefinite", KSP_DIVERGED_INDEFINITE_MAT},
        {"not-finite", KSP_DIVERGED_NANORINF},
    };
    for (size_t i = 0; i < PETSC_STATIC_ARRAY_LENGTH(reasons); i++) {
        if (strcmp(reason, reasons[i].name) == 0) {
            return reasons[i].reason;
        }
    }
    return KSP_DIVERGED_BREAKDOWN;
}

/* A PC that has failed fills its result with Inf, perhaps on one rank only. */
static PetscErrorCode blame_failed_pc(KSP ksp) {
    PCFailedReason reason;
#if PETSC_VERSION_GE(3, 22, 0)
    PetscCall(PCGetFailedReason(ksp->pc, &reason));
#else
    PetscCall(PCGetFailedReasonRank(ksp->pc, &reason));
#endif
    int worst = reason;
    PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, &worst, 1, MPI_INT, MPI_MAX, COMM_OF(ksp)));
    if (worst > PC_NOERROR) {
        ksp->reason = KSP_DIVERGED_PC_FAILED;
        PetscCall(PCSetFailedReason(ksp->pc, (PCFailedReason)worst));
    }
    return PETSC_SUCCESS;
}

static PetscErrorCode run(KSP ksp, const mirror *owner, PetscObject b, PetscObject x) {
    krylov *self = ksp->data;
    operand in;
    operand out;
    PetscCall(PetscLogEventBegin(events.solve, ksp, b, x, 0));
    PetscCall(operand_open(owner, b, READ, &self->b, &in));
    PetscCall(operand_open(owner, x, ksp->guess_zero ? WRITE : UPDATE, &self->x, &out));
    self->mirror = owner;
    self->error = PETSC_SUCCESS;
    const hsp_status status =
        hsp_solve_many(self->solver, HSP_COLUMN_MAJOR, in.k, in.data, in.ld, out.data, out.ld);
    self->mirror = NULL;
    char message[1024];
    PetscCall(PetscStrncpy(message, status == HSP_OK ? "" : hsp_last_error(), sizeof message));
    PetscCall(operand_close(&out));
    PetscCall(operand_close(&in));
    PetscCall(PetscLogEventEnd(events.solve, ksp, b, x, 0));
    PetscCall(self->error);
    PetscCheck(status == HSP_OK || status == HSP_NOT_CONVERGED, COMM_OF(ksp), error_code(status),
               "HaloSparse: %s", message);

    PetscCall(record_norms(ksp, in.k));
    ksp->its = (PetscInt)hsp_solver_iterations(self->solver);
    ksp->reason = translate(ksp, hsp_solver_reason(self->solver));
    if (ksp->reason < 0) {
        PetscCall(PetscInfo(ksp, "HaloSparse: %s\n", message));
    }
    return ksp->reason == KSP_DIVERGED_NANORINF ? blame_failed_pc(ksp) : PETSC_SUCCESS;
}

PetscErrorCode krylov_solve(KSP ksp) {
    mirror *owner;
    pc_recipe recipe;
    PetscCall(krylov_mirror(ksp, &owner));
    PetscCall(krylov_precond(ksp, owner, &recipe));
    PetscCall(krylov_configure(ksp, owner, &recipe));
    return run(ksp, owner, (PetscObject)ksp->vec_rhs, (PetscObject)ksp->vec_sol);
}

/* The outcome is the worst of the columns', as when they are solved together. */
static PetscErrorCode solve_in_turn(KSP ksp, Mat b, Mat x, PetscInt columns) {
    const bool transposed = ksp->transpose_solve;
    KSPConvergedReason worst = KSP_CONVERGED_RTOL;
    PetscInt most = 0;
    for (PetscInt column = 0; column < columns; column++) {
        Vec rhs;
        Vec solution;
        PetscCall(MatDenseGetColumnVecRead(b, column, &rhs));
        PetscCall(MatDenseGetColumnVec(x, column, &solution));
        PetscCall(transposed ? KSPSolveTranspose(ksp, rhs, solution)
                             : KSPSolve(ksp, rhs, solution));
        PetscCall(MatDenseRestoreColumnVec(x, column, &solution));
        PetscCall(MatDenseRestoreColumnVecRead(b, column, &rhs));
        worst = worst < 0 ? worst : ksp->reason;
        most = PetscMax(most, ksp->its);
    }
    ksp->reason = worst;
    ksp->its = most;
    return PETSC_SUCCESS;
}

PetscErrorCode krylov_solve_many(KSP ksp, Mat b, Mat x) {
    mirror *owner;
    pc_recipe recipe;
    Mat mat;
    MatNullSpace projection;
    PetscInt columns;
    PetscCall(krylov_mirror(ksp, &owner));
    PetscCall(krylov_precond(ksp, owner, &recipe));
    PetscCall(KSPGetOperators(ksp, &mat, NULL));
    PetscCall(null_space_of(mat, !ksp->transpose_solve, &projection));
    PetscCall(MatGetSize(b, NULL, &columns));
    /* Each of these is defined on one vector at a time. */
    int in_turn = recipe.precond == NULL || projection != NULL || ksp->numbermonitors > 0 ||
                  krylov_follows_guess(ksp) || columns == 0;
    PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, &in_turn, 1, MPI_INT, MPI_MAX, COMM_OF(ksp)));
    if (in_turn) {
        return solve_in_turn(ksp, b, x, columns);
    }
    PetscCall(krylov_configure(ksp, owner, &recipe));
    return run(ksp, owner, (PetscObject)b, (PetscObject)x);
}
