#include "solves.h"

KSP solver_for(Mat mat, const char *options) {
    KSP ksp;
    set_options(options);
    OK(KSPCreate(PETSC_COMM_WORLD, &ksp));
    OK(KSPSetOperators(ksp, mat, mat));
    OK(KSPSetFromOptions(ksp));
    return ksp;
}

KSPConvergedReason reason_of(KSP ksp) {
    KSPConvergedReason reason;
    OK(KSPGetConvergedReason(ksp, &reason));
    return reason;
}

PetscInt iterations_of(KSP ksp) {
    PetscInt iterations;
    OK(KSPGetIterationNumber(ksp, &iterations));
    return iterations;
}

void assert_solve_alike(KSP ours, KSP theirs, PetscErrorCode (*solve)(KSP, Vec, Vec)) {
    Mat mat;
    OK(KSPGetOperators(ours, &mat, NULL));
    Vec b = vector_for(mat, HSP_AXIS_ROWS, 1);
    Vec x[2] = {vector_for(mat, HSP_AXIS_COLUMNS, 2), vector_for(mat, HSP_AXIS_COLUMNS, 2)};
    const int solves = events("HSPSolve");
    OK(solve(ours, b, x[0]));
    assert_true(events("HSPSolve") > solves);
    OK(solve(theirs, b, x[1]));
    if (reason_of(ours) != reason_of(theirs) ||
        labs(iterations_of(ours) - iterations_of(theirs)) > 1) {
        char *options;
        OK(PetscOptionsGetAll(NULL, &options));
        fail_msg("%s: %s in %d iterations, and PETSc %s in %d", options,
                 KSPConvergedReasons[reason_of(ours)], (int)iterations_of(ours),
                 KSPConvergedReasons[reason_of(theirs)], (int)iterations_of(theirs));
    }
    assert_vectors_near(x[0], x[1], iterations_of(ours) == iterations_of(theirs) ? 1e-5 : 1e-3);
    OK(VecDestroy(&b) || VecDestroy(&x[0]) || VecDestroy(&x[1]));
}

void assert_like_petsc(Mat mat, const char *method, const char *options) {
    KSP theirs = solver_for(mat, text("-ksp_type %s -ksp_rtol 1e-7 %s", method, options));
    KSP ours = solver_for(mat, text("-ksp_type hsp -hsp_method %s -ksp_rtol 1e-7 %s",
                                    strcmp(method, "bcgs") ? method : "bicgstab", options));
    assert_solve_alike(ours, theirs, KSPSolve);
    OK(KSPDestroy(&ours) || KSPDestroy(&theirs));
}
