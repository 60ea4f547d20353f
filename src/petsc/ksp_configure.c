/* From the settings of a KSP and its PC to the options of a solver. */
#include "petsc/hints.h"
#include "petsc/ksp.h"

#include <locale.h>
#include <petsc/private/matimpl.h>

static const KSPConvergedDefaultCtx *default_test(KSP ksp) {
    return ksp->converged == KSPConvergedDefault ? ksp->cnvP : NULL;
}

bool krylov_only_counts(KSP ksp) {
    return ksp->converged == KSPConvergedSkip || ksp->normtype == KSP_NORM_NONE;
}

bool krylov_follows_guess(KSP ksp) {
    const KSPConvergedDefaultCtx *test = default_test(ksp);
    return test != NULL && !ksp->guess_zero && (test->initialrtol || test->mininitialrtol);
}

static PetscErrorCode refuse_what_cannot_be_honoured(KSP ksp) {
    PetscBool scaled = PETSC_FALSE;
#if PETSC_VERSION_LT(3, 26, 0)
    PetscCall(PCGetDiagonalScale(ksp->pc, &scaled));
#endif
    const struct {
        bool asked;
        const char *what;
    } wishes[] = {
        {default_test(ksp) == NULL && ksp->converged != KSPConvergedSkip,
         "a convergence test of the caller's"},
        {ksp->chknorm >= 0, "-ksp_check_norm_iteration"},
        {ksp->lagnorm, "-ksp_lag_norm"},
        {scaled, "PCSetDiagonalScale"},
#if PETSC_VERSION_GE(3, 20, 0)
        {ksp->min_it > 0, "-ksp_min_it"},
#endif
    };
    for (size_t i = 0; i < PETSC_STATIC_ARRAY_LENGTH(wishes); i++) {
        PetscCheck(!wishes[i].asked, COMM_OF(ksp), PETSC_ERR_SUP,
                   "-ksp_type hsp cannot honour %s; one of PETSc's methods with -mat_type aijhsp "
                   "can",
                   wishes[i].what);
    }
    return PETSC_SUCCESS;
}

/* PETSc's Jacobi has variants, may lag behind the matrix, and takes a zero for a one. */
static PetscErrorCode is_our_jacobi(PC pc, mirror *owner, bool *same) {
    Mat mat;
    Mat source;
    PCJacobiType type;
    PetscBool absolute;
    PetscBool lagging;
    PetscCall(PCGetOperators(pc, &mat, &source));
    PetscCall(PCJacobiGetType(pc, &type));
    PetscCall(PCJacobiGetUseAbs(pc, &absolute));
    PetscCall(PCGetReusePreconditioner(pc, &lagging));
    *same = mat == source && type == PC_JACOBI_DIAGONAL && !absolute && !lagging;
    if (*same && owner->zero_on_diagonal == PETSC_BOOL3_UNKNOWN) {
        /* Our Jacobi refuses a zero, and finds one far sooner than PETSc would. */
        hsp_solver *trial = NULL;
        const hsp_status status = hsp_solver_create(
            owner->matrix, "method:=cg precond:=jacobi norm:=true find-null-space:=off", &trial);
        hsp_solver_destroy(trial);
        LIBRARY_CALL(COMM_OF(pc), status == HSP_ERROR_INPUT ? HSP_OK : status);
        owner->zero_on_diagonal = status == HSP_OK ? PETSC_BOOL3_FALSE : PETSC_BOOL3_TRUE;
    }
    *same = *same && owner->zero_on_diagonal == PETSC_BOOL3_FALSE;
    return PETSC_SUCCESS;
}

/* For a PC of one of PETSc's types. */
static PetscErrorCode match_pc(KSP ksp, mirror *owner, bool singular, const char **precond) {
    const krylov *self = ksp->data;
    PetscBool none;
    PetscBool jacobi;
    PetscCall(PetscObjectTypeCompare((PetscObject)ksp->pc, PCNONE, &none));
    PetscCall(PetscObjectTypeCompare((PetscObject)ksp->pc, PCJACOBI, &jacobi));
    if (self->precond[0] != '\0') {
        PetscCheck(none && !singular && !krylov_follows_guess(ksp), COMM_OF(ksp),
                   PETSC_ERR_ARG_INCOMP, "-hsp_precond needs -pc_type hsp");
        *precond = self->precond;
        return PETSC_SUCCESS;
    }
    bool same = false;
    if (jacobi) {
        PetscCall(is_our_jacobi(ksp->pc, owner, &same));
    }
    /* PETSc removes a null space as a part of applying the PC. */
    *precond = singular ? NULL : none ? "none" : same ? "jacobi" : NULL;
    return PETSC_SUCCESS;
}

/* The library cannot take a null space that is only a function, and PETSc must apply the PC to
 * measure a first residual. */
PetscErrorCode krylov_precond(KSP ksp, mirror *owner, pc_recipe *recipe) {
    Mat mat;
    MatNullSpace null_space;
    PetscBool ours;
    PetscCall(KSPGetOperators(ksp, &mat, NULL));
    PetscCall(null_space_of(mat, ksp->transpose_solve, &null_space));
    PetscCall(PetscObjectTypeCompare((PetscObject)ksp->pc, PCHSP, &ours));
    recipe->precond = NULL;
    recipe->options[0] = '\0';
    if (!ours) {
        PetscCall(match_pc(ksp, owner, null_space != NULL, &recipe->precond));
    } else if (!(null_space && null_space->remove) && !krylov_follows_guess(ksp)) {
        PetscCall(pc_lend(ksp->pc, owner, recipe));
    }
    return give_null_space(owner, recipe->precond ? null_space : NULL);
}

/* The KSP's norm of ksp->work[0], as KSPConvergedDefault takes it. */
static PetscErrorCode measure(KSP ksp, PetscReal *norm) {
    Vec r = ksp->work[0];
    Vec z = ksp->work[1];
    if (ksp->normtype == KSP_NORM_UNPRECONDITIONED) {
        return VecNorm(r, NORM_2, norm);
    }
    PetscCall(KSP_PCApply(ksp, r, z));
    PetscCall(VecDot(ksp->normtype == KSP_NORM_NATURAL ? r : z, z, norm));
    *norm = sqrt(fabs(*norm));
    return PETSC_SUCCESS;
}

/* The library measures rtol against b, so a goal relative to anything else becomes an atol. */
static PetscErrorCode goal_from_guess(KSP ksp, PetscReal *goal) {
    Mat mat;
    PetscReal first;
    PetscReal rhs = 0;
    PetscCall(KSPGetOperators(ksp, &mat, NULL));
    PetscCall(KSP_MatMult(ksp, mat, ksp->vec_sol, ksp->work[0]));
    PetscCall(VecAYPX(ksp->work[0], -1, ksp->vec_rhs));
    PetscCall(measure(ksp, &first));
    if (default_test(ksp)->mininitialrtol) {
        PetscCall(VecCopy(ksp->vec_rhs, ksp->work[0]));
        PetscCall(measure(ksp, &rhs));
    }
    const PetscReal reference = rhs > 0 ? PetscMin(rhs, first) : first;
    *goal = fmax(ksp->abstol, isfinite(reference) ? ksp->rtol * reference : 0);
    return PETSC_SUCCESS;
}

static const char *norm_name(KSP ksp) {
    if (ksp->normtype == KSP_NORM_NATURAL) {
        return "natural";
    }
    const bool left_for_nothing = ksp->normtype == KSP_NORM_NONE && ksp->pc_side == PC_LEFT;
    return ksp->normtype == KSP_NORM_PRECONDITIONED || left_for_nothing ? "preconditioned" : "true";
}

/* All are pinned, so that HSP_OPTIONS cannot change what PETSc was told. A fixed count makes the
 * solve a smoother, whose result is its last iterate, and null spaces are the program's to name. */
static PetscErrorCode write_options(KSP ksp, const pc_recipe *recipe, char *text, size_t size) {
    const krylov *self = ksp->data;
    PetscReal rtol = ksp->rtol;
    PetscReal atol = ksp->abstol;
    PetscReal dtol = ksp->divtol;
    if (krylov_only_counts(ksp)) {
        rtol = atol = 0;
        dtol = PETSC_MAX_REAL;
    } else if (krylov_follows_guess(ksp)) {
        rtol = 0;
        PetscCall(goal_from_guess(ksp, &atol));
    }
    /* The program's locale may have a decimal comma. */
    locale_t plain = newlocale(LC_NUMERIC_MASK, "C", (locale_t)0);
    PetscCheck(plain != (locale_t)0, PETSC_COMM_SELF, PETSC_ERR_MEM, "HaloSparse: out of memory");
    locale_t callers = uselocale(plain);
    snprintf(text, size,
             "%s %s method:=%s precond:=%s norm:=%s guess=%s history:=on keep:=last "
             "find-null-space:=off rtol:=%.17g atol:=%.17g dtol:=%.17g max-iterations:=%d",
             self->solver_options, recipe->options, self->method,
             recipe->precond ? recipe->precond : "none", norm_name(ksp),
             ksp->guess_zero ? "zero" : "given", rtol, fmin(atol, 1e308), fmin(dtol, 1e100),
             (int)PetscMin(ksp->max_it, 2000000000));
    uselocale(callers);
    freelocale(plain);
    return PETSC_SUCCESS;
}

PetscErrorCode krylov_configure(KSP ksp, const mirror *owner, const pc_recipe *recipe) {
    krylov *self = ksp->data;
    const char *precond = recipe->precond;
    PetscCall(refuse_what_cannot_be_honoured(ksp));
    if (ksp->nwork < 2 && (precond == NULL || krylov_follows_guess(ksp))) {
        PetscCall(KSPSetWorkVecs(ksp, 2));
    }
    char options[OPTIONS_SIZE + sizeof recipe->options + 384];
    PetscCall(write_options(ksp, recipe, options, sizeof options));
    if (self->matrix == owner->matrix) {
        LIBRARY_CALL(COMM_OF(ksp), hsp_solver_set_options(self->solver, options));
    } else {
        PetscCall(krylov_release(ksp));
        LIBRARY_CALL(COMM_OF(ksp), hsp_solver_create(owner->matrix, options, &self->solver));
        self->matrix = owner->matrix;
        self->context = owner->shared->context;
    }
    if (self->called_back != (precond == NULL)) {
        LIBRARY_CALL(COMM_OF(ksp),
                     hsp_solver_set_preconditioner(self->solver, precond ? NULL : krylov_apply_pc,
                                                   ksp, HSP_ON_DEVICE));
        self->called_back = precond == NULL;
    }
    /* Every time, because the ranks need not agree on whether a monitor came or went. */
    LIBRARY_CALL(COMM_OF(ksp), hsp_solver_set_monitor(
                                   self->solver, ksp->numbermonitors ? krylov_monitor : NULL, ksp));
    return PETSC_SUCCESS;
}
