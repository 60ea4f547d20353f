/* The life of a KSP of type hsp: its options, set-up, view and end. */
#include "petsc/ksp.h"

#include "petsc/report.h"

/* Each method takes the norms and sides of PETSc's own, with the same default. auto takes all. */
static PetscErrorCode offer_norms(KSP ksp) {
    const krylov *self = ksp->data;
    const bool flexible = strcmp(self->method, "fgmres") == 0;
    const bool any = strcmp(self->method, "auto") == 0;
    const bool two_sided =
        strcmp(self->method, "gmres") == 0 || strcmp(self->method, "bicgstab") == 0;
    const PCSide true_side = flexible || two_sided ? PC_RIGHT : PC_LEFT;
    memset(ksp->normsupporttable, 0, sizeof ksp->normsupporttable);
    ksp->normtype = ksp->normtype_set;
    ksp->pc_side = ksp->pc_side_set;
    PetscCall(KSPSetSupportedNorm(ksp, KSP_NORM_UNPRECONDITIONED, true_side, 2));
    PetscCall(KSPSetSupportedNorm(ksp, KSP_NORM_NONE, true_side, 1));
    if (!flexible) {
        PetscCall(KSPSetSupportedNorm(ksp, KSP_NORM_PRECONDITIONED, PC_LEFT, 3));
        PetscCall(KSPSetSupportedNorm(ksp, KSP_NORM_NONE, PC_LEFT, 1));
    }
    if (any) {
        PetscCall(KSPSetSupportedNorm(ksp, KSP_NORM_UNPRECONDITIONED, PC_RIGHT, 2));
        PetscCall(KSPSetSupportedNorm(ksp, KSP_NORM_NONE, PC_RIGHT, 1));
    }
    if (true_side == PC_LEFT) {
        /* The norm that PETSc's MINRES calls preconditioned is a multiple of the natural one. */
        const bool minres = strcmp(self->method, "minres") == 0;
        PetscCall(KSPSetSupportedNorm(ksp, KSP_NORM_NATURAL, PC_LEFT, minres ? 4 : 2));
    }
    return PETSC_SUCCESS;
}

PetscErrorCode krylov_release(KSP ksp) {
    krylov *self = ksp->data;
    staging_release(&self->b);
    staging_release(&self->x);
    hsp_solver_destroy(self->solver);
    self->solver = NULL;
    self->matrix = NULL;
    self->called_back = false;
    return PETSC_SUCCESS;
}

static PetscErrorCode set_from_options(KSP ksp, option_items PetscOptionsObject) {
    krylov *self = ksp->data;
    PetscObject object = (PetscObject)ksp;
    char options[OPTIONS_SIZE] = "";
    PetscInt restart = 0;
    PetscBool restart_set = PETSC_FALSE;
    PetscCall(options_read_one(object, "method", self->method, sizeof self->method));
    PetscCall(options_read_one(object, "precond", self->precond, sizeof self->precond));
    PetscCall(options_read(object, "matrix", self->matrix_options));
    PetscCall(options_read(object, "partition", self->partition_options));
    PetscCall(options_read(object, "csr", options)); /* only to refuse them */
    PetscCall(options_read(object, "solver", options));

    PetscOptionsHeadBegin(PetscOptionsObject, "HaloSparse options");
    PetscCall(PetscOptionsInt("-ksp_gmres_restart", "The same as -hsp_restart", NULL, restart,
                              &restart, &restart_set));
    PetscCall(options_list(object, PetscOptionsObject));
    PetscOptionsHeadEnd();
    if (restart_set) {
        const size_t used = strlen(options);
        PetscCall(PetscSNPrintf(options + used, sizeof options - used, "restart:=%" PetscInt_FMT,
                                restart));
    }
    LIBRARY_CALL(COMM_OF(ksp), hsp_options_check(options));
    if (strcmp(options, self->solver_options) != 0) {
        PetscCall(krylov_release(ksp));
        PetscCall(PetscStrncpy(self->solver_options, options, sizeof self->solver_options));
    }
    return offer_norms(ksp);
}

PetscErrorCode krylov_mirror(KSP ksp, mirror **found) {
    const krylov *self = ksp->data;
    Mat mat;
    PetscCall(KSPGetOperators(ksp, &mat, NULL));
    return mirror_for_solves(mat, ksp->transpose_solve, self->matrix_options,
                             self->partition_options, found);
}

static PetscErrorCode set_up(KSP ksp) {
    Mat mat;
    PetscBool assembled;
    mirror *unused;
    PetscCall(KSPGetOperators(ksp, &mat, NULL));
    PetscCall(MatAssembled(mat, &assembled));
    PetscCall(pc_defer_set_up(ksp->pc));
    return assembled ? krylov_mirror(ksp, &unused) : PETSC_SUCCESS;
}

static PetscErrorCode view(KSP ksp, PetscViewer viewer) {
    const krylov *self = ksp->data;
    PetscBool text;
    PetscCall(PetscObjectTypeCompare((PetscObject)viewer, PETSCVIEWERASCII, &text));
    if (!text || self->solver == NULL) {
        return PETSC_SUCCESS;
    }
    const char *json;
    LIBRARY_CALL(PETSC_COMM_SELF, hsp_solver_report(self->solver, &json));
    PetscCall(report_view(json, "method", viewer));
    PetscCall(self->called_back
                  ? PetscViewerASCIIPrintf(viewer, "  HaloSparse precond: PETSc's, called back\n")
                  : precond_view(self->solver, viewer));
    if (self->partition_options[0] != '\0') {
        PetscCall(PetscViewerASCIIPrintf(viewer, "  HaloSparse partition: %s\n",
                                         self->partition_options));
    }
    return matrix_view(self->context, self->matrix, viewer);
}

static PetscErrorCode destroy(KSP ksp) {
    PetscCall(krylov_release(ksp));
    return PetscFree(ksp->data);
}

PetscErrorCode create_ksp(KSP ksp) {
    krylov *self;
    PetscCall(PetscNew(&self));
    PetscCall(PetscStrncpy(self->method, "auto", sizeof self->method));
    ksp->data = self;
    ksp->ops->setfromoptions = set_from_options;
    ksp->ops->setup = set_up;
    ksp->ops->solve = krylov_solve;
    ksp->ops->matsolve = krylov_solve_many;
    ksp->ops->buildsolution = krylov_build_solution;
    ksp->ops->view = view;
    ksp->ops->reset = krylov_release;
    ksp->ops->destroy = destroy;
    return offer_norms(ksp);
}
