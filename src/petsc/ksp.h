/* The KSP type hsp: the whole solve runs in the library's driver. */
#ifndef HSP_PETSC_KSP_H
#define HSP_PETSC_KSP_H

#include "petsc/operand.h"
#include "petsc/pc.h"

#include <petsc/private/kspimpl.h>

typedef struct krylov {
    char method[32];
    char precond[32]; /* from -hsp_precond, or empty */
    char solver_options[OPTIONS_SIZE];
    char matrix_options[OPTIONS_SIZE];
    char partition_options[OPTIONS_SIZE];

    hsp_solver *solver;
    hsp_matrix *matrix; /* the solver's, which keeps it and its context alive */
    hsp_context *context;
    staging b, x;
    bool called_back; /* the solver applies PETSc's PC */

    /* During a solve. */
    const mirror *mirror;
    PetscErrorCode error; /* a callback's first */
} krylov;

PetscErrorCode krylov_release(KSP ksp);
PetscErrorCode krylov_mirror(KSP ksp, mirror **found);

/* The library's preconditioner that equals the PC. It has no name if the PC must be called back. */
PetscErrorCode krylov_precond(KSP ksp, mirror *owner, pc_recipe *recipe);
/* Whether the default test measures rtol against the first residual rather than b. */
bool krylov_follows_guess(KSP ksp);
/* Whether the caller wants max_it iterations and no test. */
bool krylov_only_counts(KSP ksp);
/* Makes the solver, or brings it into line with the KSP's settings. */
PetscErrorCode krylov_configure(KSP ksp, const mirror *owner, const pc_recipe *recipe);

hsp_preconditioner krylov_apply_pc;
hsp_monitor krylov_monitor;
PetscErrorCode krylov_build_solution(KSP ksp, Vec space, Vec *solution);

PetscErrorCode krylov_solve(KSP ksp);
PetscErrorCode krylov_solve_many(KSP ksp, Mat b, Mat x);

#endif
