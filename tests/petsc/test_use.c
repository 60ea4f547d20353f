/* The KSP type hsp in a program's life: reused, transposed, nested, renumbered and misused. */
#include "solves.h"

TEST(one_solver_follows_its_matrix_and_its_settings) {
    Mat mat = diffusion(MATAIJ, 8, 1);
    Mat larger = diffusion(MATAIJ, 9, 1);
    Mat extra = scattered(MATAIJ, 64, 64);
    KSP pair[] = {solver_for(mat, "-ksp_type hsp -hsp_method gmres -pc_type jacobi"),
                  solver_for(mat, "-ksp_type gmres -pc_type jacobi")};
    /* The method is kept, though the database no longer names it. */
    set_options("");
    OK(KSPSetFromOptions(pair[0]));
    for (int step = 0; step < 7; step++) {
        assert_solve_alike(pair[0], pair[1], step == 6 ? KSPSolveTranspose : KSPSolve);
        assert_int_equal(events("HSPSetUp"), 1 + (step > 3) + (step > 4) + (step > 5));
        OK(step == 0 && MatShift(mat, 2));
        OK(step == 3 && MatAXPY(mat, 0.01, extra, DIFFERENT_NONZERO_PATTERN));
        for (int which = 0; which < 2; which++) {
            KSP ksp = pair[which];
            PC pc;
            OK(KSPGetPC(ksp, &pc));
            OK(step == 1 && KSPSetTolerances(ksp, 1e-10, 0, 1e4, 1000));
            OK(step == 2 && PCSetType(pc, PCBJACOBI));
            OK(step == 4 && (KSPReset(ksp) || PCSetType(pc, PCJACOBI)));
            OK(step == 4 && KSPSetOperators(ksp, larger, larger));
        }
    }
    OK(MatDestroy(&mat) || MatDestroy(&larger) || MatDestroy(&extra));
    OK(KSPDestroy(&pair[0]) || KSPDestroy(&pair[1]));
}

TEST(callbacks_may_use_the_same_matrix) {
    Mat mat = diffusion(MATAIJHSP, 5, 0);
    assert_like_petsc(mat, "cg", "-pc_type gamg -pc_gamg_coarse_eq_limit 8");
    assert_like_petsc(mat, "pipecg", "-pc_type gamg -pc_gamg_coarse_eq_limit 8");
    assert_like_petsc(mat, "fgmres", "-pc_type ksp -ksp_ksp_type hsp -ksp_pc_type jacobi");
    assert_like_petsc(mat, "pipecg",
                      "-pc_type ksp -ksp_ksp_type hsp -ksp_pc_type jacobi -ksp_ksp_rtol 1e-11");
    assert_like_petsc(mat, "cg",
                      "-pc_type bjacobi -sub_ksp_type hsp -sub_pc_type none -sub_ksp_rtol 1e-11");
    OK(MatDestroy(&mat));
}

static const char *partitioner(void) {
#ifdef HSP_HAVE_METIS
    return "-hsp_partitioner metis";
#else
    return "-hsp_partitioner block";
#endif
}

TEST(renumbering_stays_hidden) {
    Mat mat = diffusion(MATAIJHSP, 7, 1);
    for (int round = 0; round < 2; round++) {
        const char *more = text("%s -ksp_initial_guess_nonzero", partitioner());
        assert_like_petsc(mat, "gmres", text("-pc_type jacobi %s", more));
        assert_like_petsc(mat, "gmres", text("-pc_type bjacobi %s", more));
        OK(MatShift(mat, 1));
    }
    assert_int_equal(events("HSPSetUp"), 2);
    assert_true(world.ranks == 1 || events("HSPStage") > 0);
    OK(MatDestroy(&mat));
}

static void assert_many_solved(const char *options, int solves) {
    Mat mat = diffusion(MATAIJ, 8, 0);
    Mat expected = dense_for(mat, HSP_AXIS_COLUMNS, 5);
    Mat found;
    Mat b;
    OK(MatMatMult(mat, expected, MAT_INITIAL_MATRIX, PETSC_DEFAULT, &b));
    OK(MatDuplicate(b, MAT_COPY_VALUES, &found));
    KSP ksp = solver_for(mat, text("-ksp_type hsp -ksp_rtol 1e-11 %s", options));
    const int before = events("HSPSolve");
    OK(KSPMatSolve(ksp, b, found));
    assert_int_equal(events("HSPSolve") - before, solves);
    assert_int_equal(reason_of(ksp), KSP_CONVERGED_RTOL);
    assert_matrices_near(found, expected, 1e-8);
    OK(KSPDestroy(&ksp) || MatDestroy(&mat) || MatDestroy(&b));
    OK(MatDestroy(&found) || MatDestroy(&expected));
}

TEST(right_hand_sides_advance_together) {
    assert_many_solved("-pc_type jacobi", 1);
    assert_many_solved("-pc_type jacobi -ksp_matsolve_batch_size 2", 3);
    assert_many_solved("-pc_type none -hsp_precond chebyshev -hsp_method gmres", 1);
    assert_many_solved(text("-pc_type none -ksp_initial_guess_nonzero %s", partitioner()), 1);
    assert_many_solved("-pc_type bjacobi", 5);
}

static PetscErrorCode fail_to_apply(PC pc, Vec r, Vec z) {
    (void)pc, (void)r, (void)z;
    SETERRQ(PETSC_COMM_SELF, PETSC_ERR_USER, "the caller's own failure");
}

static PetscErrorCode never_converged(KSP ksp, PetscInt iteration, PetscReal norm,
                                      KSPConvergedReason *reason, void *user) {
    (void)ksp, (void)iteration, (void)norm, (void)user;
    *reason = KSP_CONVERGED_ITERATING;
    return 0;
}

static PetscErrorCode attempt(MatType type, const char *options, bool own_test) {
    Mat mat = diffusion(MATAIJ, 4, 0);
    OK(MatConvert(mat, type, MAT_INPLACE_MATRIX, &mat));
    Vec b = vector_for(mat, HSP_AXIS_ROWS, 1);
    Vec x = vector_for(mat, HSP_AXIS_COLUMNS, 1);
    KSP ksp = solver_for(mat, "-ksp_type hsp -pc_type jacobi");
    PC pc;
    OK(own_test && KSPSetConvergenceTest(ksp, never_converged, NULL, NULL));
    set_options(options);
    PetscCall(KSPSetFromOptions(ksp));
    OK(KSPGetPC(ksp, &pc) || PCShellSetApply(pc, fail_to_apply));
    return KSPSolve(ksp, b, x);
}

TEST(what_cannot_be_honoured_is_an_error) {
    static const char *const cases[][2] = {
        {"-hsp_methd gmres", "the nearest is 'method'"},
        {"-hsp_method lsqr", "the choices are"},
        {"-hsp_method", "needs a value"},
        {"-hsp_rtol 1e-3", "use -ksp_rtol"},
        {"-hsp_precision f32", "PETSc's to decide"},
        {"-hsp_index_bits 64", "PETSc's to decide"},
        {"-hsp_precond chebyshev", "needs -pc_type hsp"},
        {"-hsp_format \"auto precision=f32\"", "format cannot be"},
        {"-hsp_method cg -ksp_pc_side right", "does not support"},
        {"-ksp_check_norm_iteration 3", "cannot honour"},
        {"-ksp_monitor_true_residual ascii:/dev/null", "no solution to show"},
        {"-pc_type shell", "the caller's own failure"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        assert_refused(attempt(MATAIJ, cases[i][0], false), cases[i][1]);
    }
    assert_refused(attempt(MATAIJ, "", true), "convergence test");
    assert_refused(attempt(MATDENSE, "", false), "needs an assembled AIJ");
}

TEST_MAIN(PETSC_TEST(one_solver_follows_its_matrix_and_its_settings),
          PETSC_TEST(callbacks_may_use_the_same_matrix), PETSC_TEST(renumbering_stays_hidden),
          PETSC_TEST(right_hand_sides_advance_together),
          PETSC_TEST(what_cannot_be_honoured_is_an_error))
