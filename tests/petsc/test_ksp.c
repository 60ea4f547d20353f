/* The KSP type hsp beside PETSc's own methods. */
#include "solves.h"

#define COUNT(array) (sizeof(array) / sizeof *(array))

TEST(methods_norms_and_preconditioners_match) {
    static const struct {
        const char *method;
        const char *options;
        double wind;
    } cases[] = {
        {"cg", "", 0},
        {"cg", "-ksp_norm_type unpreconditioned", 0},
        {"cg", "-ksp_norm_type natural", 0},
        {"pipecg", "", 0},
        {"minres", "", 0},
        {"bcgs", "", 1},
        {"bcgs", "-ksp_pc_side right", 1},
        {"gmres", "-ksp_gmres_restart 12", 1},
        {"gmres", "-ksp_norm_type unpreconditioned", 1},
        {"fgmres", "", 1},
    };
    static const char *const more[] = {"none", "jacobi", "jacobi -ksp_initial_guess_nonzero",
                                       "bjacobi -ksp_initial_guess_nonzero"};
    Mat mats[] = {diffusion(MATAIJ, 8, 0), diffusion(MATAIJHSP, 8, 1)};
    for (size_t i = 0; i < COUNT(cases); i++) {
        for (size_t j = 0; j < COUNT(more); j++) {
            assert_like_petsc(mats[cases[i].wind > 0], cases[i].method,
                              text("%s -pc_type %s", cases[i].options, more[j]));
        }
    }
    assert_int_equal(events("HSPSetUp"), 2);
    OK(MatDestroy(&mats[0]) || MatDestroy(&mats[1]));
}

TEST(every_way_to_stop_matches) {
    static const char *const cases[] = {
        "-ksp_max_it 3",
        "-ksp_max_it 3 -ksp_converged_maxits",
        "-ksp_max_it 3 -ksp_norm_type none",
        "-ksp_max_it 3 -ksp_rtol 0.9 -ksp_convergence_test skip",
        "-ksp_atol 1e-4",
        "-ksp_initial_guess_nonzero -ksp_converged_use_initial_residual_norm",
        "-ksp_initial_guess_nonzero -ksp_converged_use_min_initial_residual_norm",
        "-ksp_knoll",
    };
    Mat mat = diffusion(MATAIJ, 16, 0);
    for (size_t i = 0; i < COUNT(cases); i++) {
        assert_like_petsc(mat, "cg", text("-pc_type jacobi %s", cases[i]));
    }
    OK(MatDestroy(&mat));
}

TEST(the_environment_does_not_change_what_petsc_was_told) {
    Mat mat = diffusion(MATAIJ, 16, 0);
    setenv("HSP_OPTIONS",
           "rtol=0.1 history=off guess=given max-iterations=1 precond=none norm=true keep=best", 1);
    assert_like_petsc(mat, "cg", "-pc_type jacobi");
    assert_like_petsc(mat, "cg", "-pc_type jacobi -ksp_max_it 3");
    unsetenv("HSP_OPTIONS");
    OK(MatDestroy(&mat));
}

static KSPConvergedReason reason_for(Mat mat, Vec b, const char *options) {
    KSP ksp = solver_for(mat, text("-ksp_type hsp %s", options));
    Vec x = vector_for(mat, HSP_AXIS_COLUMNS, 0);
    OK(KSPSolve(ksp, b, x));
    const KSPConvergedReason reason = reason_of(ksp);
    OK(KSPDestroy(&ksp) || VecDestroy(&x));
    return reason;
}

TEST(failures_have_their_reasons) {
    Mat mat = diffusion(MATAIJ, 8, 0);
    Vec b = vector_for(mat, HSP_AXIS_ROWS, 1);
    assert_int_equal(reason_for(mat, b, "-pc_type none -ksp_rtol 1e-20"), KSP_DIVERGED_BREAKDOWN);
    OK(VecSet(b, 1) || VecSetValue(b, 0, 2, INSERT_VALUES));
    OK(VecAssemblyBegin(b) || VecAssemblyEnd(b));
    assert_int_equal(reason_for(mat, b, "-hsp_method cg -pc_type none -ksp_divtol 1.01"),
                     KSP_DIVERGED_DTOL);
    OK(MatShift(mat, -3));
    assert_int_equal(reason_for(mat, b, "-hsp_method cg -pc_type none"),
                     KSP_DIVERGED_INDEFINITE_MAT);
    assert_int_equal(reason_for(mat, b, "-pc_type none"), KSP_CONVERGED_RTOL);
    OK(VecScale(b, INFINITY));
    assert_int_equal(reason_for(mat, b, "-pc_type jacobi"), KSP_DIVERGED_NANORINF);
    OK(VecSet(b, 1) || MatZeroEntries(mat));
    assert_int_equal(reason_for(mat, b, "-pc_type bjacobi"), KSP_DIVERGED_PC_FAILED);
    OK(MatDestroy(&mat) || VecDestroy(&b));
}

static PetscErrorCode note(KSP ksp, PetscInt iteration, PetscReal norm, void *norms) {
    assert_int_equal(iterations_of(ksp), iteration);
    assert_true(((double *)norms)[iteration] == 0);
    ((double *)norms)[iteration] = norm;
    return 0;
}

TEST(monitors_and_histories_hold_the_same_norms) {
    Mat mat = diffusion(MATAIJ, 8, 0);
    KSP pair[] = {solver_for(mat, "-ksp_type hsp -pc_type jacobi"),
                  solver_for(mat, "-ksp_type cg -pc_type jacobi")};
    double norms[2][100] = {{0}};
    for (int which = 0; which < 2; which++) {
        OK(KSPMonitorSet(pair[which], note, norms[which], NULL));
    }
    OK(KSPSetResidualHistory(pair[0], NULL, 100, PETSC_TRUE));
    assert_solve_alike(pair[0], pair[1], KSPSolve);
    const double *history;
    PetscInt count;
    double last = NAN;
    OK(KSPGetResidualHistory(pair[0], &history, &count) || KSPGetResidualNorm(pair[0], &last));
    assert_int_equal(count, iterations_of(pair[1]) + 1);
    assert_true(last == history[count - 1]);
    for (int i = 0; i < count; i++) {
        assert_true(history[i] == norms[0][i]);
        assert_true(fabs(norms[0][i] / norms[1][i] - 1) < 1e-4);
    }
    OK(KSPDestroy(&pair[0]) || KSPDestroy(&pair[1]) || MatDestroy(&mat));
}

/* Ours is taken only where it equals PETSc's, and PCApply shows which it was. */
static bool called_back(Mat mat, Mat source, const char *options) {
    KSP pair[2];
    for (int which = 0; which < 2; which++) {
        pair[which] = solver_for(mat, text("-ksp_type %s -hsp_method gmres -ksp_rtol 1e-8 %s",
                                           which ? "gmres" : "hsp", options));
        OK(KSPSetOperators(pair[which], mat, source));
    }
    assert_solve_alike(pair[0], pair[1], KSPSolve);
    const int before = events("PCApply");
    OK(KSPSolve(pair[0], NULL, NULL));
    OK(KSPDestroy(&pair[0]) || KSPDestroy(&pair[1]));
    return events("PCApply") > before;
}

TEST(only_plain_jacobi_is_taken_over) {
    Mat mat = diffusion(MATAIJ, 5, 1);
    Mat other = diffusion(MATAIJ, 5, 9);
    assert_false(called_back(mat, mat, "-pc_type jacobi"));
    assert_true(called_back(mat, other, "-pc_type jacobi"));
    assert_true(called_back(mat, mat, "-pc_type jacobi -pc_jacobi_type rowmax"));
    assert_true(called_back(mat, mat, "-pc_type jacobi -ksp_reuse_preconditioner"));
    OK(MatSetValue(mat, 24, 24, 0, INSERT_VALUES));
    OK(MatAssemblyBegin(mat, MAT_FINAL_ASSEMBLY) || MatAssemblyEnd(mat, MAT_FINAL_ASSEMBLY));
    assert_true(called_back(mat, mat, "-pc_type jacobi"));
    OK(MatDestroy(&mat) || MatDestroy(&other));
}

TEST(a_null_space_is_removed) {
    Mat mat = diffusion(MATAIJ, 8, 0);
    MatNullSpace constants;
    OK(MatShift(mat, -0.125));
    OK(MatNullSpaceCreate(PETSC_COMM_WORLD, PETSC_TRUE, 0, NULL, &constants));
    OK(MatSetNullSpace(mat, constants) || MatSetTransposeNullSpace(mat, constants));
    assert_like_petsc(mat, "cg", "-pc_type jacobi");
    assert_like_petsc(mat, "gmres", "-pc_type none");
    OK(MatNullSpaceDestroy(&constants) || MatDestroy(&mat));
}

/* Forward SOR is not symmetric, so it needs GMRES even where the matrix would not. */
TEST(with_no_method_it_solves_what_petscs_default_does) {
    const char *const choices[] = {"", "-pc_type jacobi", "-pc_type sor -pc_sor_local_forward",
                                   "-pc_type asm -ksp_pc_side right"};
    for (int i = 0; i < 8; i++) {
        Mat mat = diffusion(MATAIJ, 12, i % 2 ? 0.9 : 0);
        Vec b = vector_for(mat, HSP_AXIS_ROWS, 1);
        assert_int_equal(reason_for(mat, b, text("-ksp_max_it 100 %s", choices[i / 2])),
                         KSP_CONVERGED_RTOL);
        OK(VecDestroy(&b) || MatDestroy(&mat));
    }
}

TEST_MAIN(PETSC_TEST(methods_norms_and_preconditioners_match),
          PETSC_TEST(with_no_method_it_solves_what_petscs_default_does),
          PETSC_TEST(every_way_to_stop_matches),
          PETSC_TEST(the_environment_does_not_change_what_petsc_was_told),
          PETSC_TEST(failures_have_their_reasons),
          PETSC_TEST(monitors_and_histories_hold_the_same_norms),
          PETSC_TEST(only_plain_jacobi_is_taken_over), PETSC_TEST(a_null_space_is_removed))
