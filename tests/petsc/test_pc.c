/* The PC type hsp, and matrices in blocks. */
#include "solves.h"

#include <string.h>
#include <unistd.h>

enum {
    SIDE = 18
};

static const char *const drivers[] = {"-ksp_type cg", "-ksp_type hsp"};

/* Checks the true residual, and returns the iterations. */
static int solve_to(KSP ksp, double tolerance, bool transposed) {
    Mat mat;
    Mat source;
    Vec b;
    Vec r = NULL;
    PetscReal size = 0;
    PetscReal left;
    OK(KSPGetOperators(ksp, &mat, &source));
    PetscErrorCode (*multiply)(Mat, Vec, Vec) = transposed ? MatMultTranspose : MatMult;
    Vec x = vector_for(source, HSP_AXIS_COLUMNS, 1);
    OK(VecDuplicate(x, &b) || VecDuplicate(x, &r) || multiply(mat, x, b) || VecScale(x, 0.5));
    OK(transposed ? KSPSolveTranspose(ksp, b, x) : KSPSolve(ksp, b, x));
    assert_true(reason_of(ksp) > 0);
    OK(multiply(mat, x, r) || VecAXPY(r, -1, b));
    OK(VecNorm(r, NORM_2, &left) || VecNorm(b, NORM_2, &size));
    assert_true(left <= tolerance * size);
    OK(VecDestroy(&b) || VecDestroy(&r) || VecDestroy(&x));
    return (int)iterations_of(ksp);
}

static int count_iterations(Mat mat, const char *options, bool transposed) {
    KSP ksp = solver_for(mat, text("-pc_type hsp -ksp_rtol 1e-8 %s", options));
    const int iterations = solve_to(ksp, 1e-6, transposed);
    OK(KSPDestroy(&ksp));
    return iterations;
}

static void assert_view_shows(KSP ksp, const char *phrase) {
    char path[] = "/tmp/halosparse-view-XXXXXX";
    const int file = mkstemp(path);
    PetscViewer viewer;
    OK(PetscViewerASCIIOpen(PETSC_COMM_WORLD, path, &viewer));
    OK(KSPView(ksp, viewer) || PetscViewerDestroy(&viewer));
    char shown[8192] = "";
    const bool written = read(file, shown, sizeof shown - 1) > 0;
    OK(close(file) || unlink(path));
    assert_int_equal(written, world.rank == 0);
    if (written && strstr(shown, phrase) == NULL) {
        fail_msg("no '%s' in %s", phrase, shown);
    }
}

TEST(it_serves_any_of_petscs_methods) {
    Mat symmetric = diffusion(MATAIJ, SIDE, 0);
    Mat windy = diffusion(MATAIJHSP, SIDE, 0.5);
    assert_in_range(count_iterations(symmetric, "-ksp_type minres", false), 2, 15);
    assert_in_range(count_iterations(symmetric, "-ksp_type chebyshev", false), 2, 40);
    assert_in_range(count_iterations(windy, "-ksp_type bcgs", false), 2, 15);
    assert_in_range(count_iterations(windy, "-ksp_type bicg", false), 2, 20);
    assert_in_range(count_iterations(windy, "-ksp_type gmres", true), 2, 15);
    assert_in_range(count_iterations(windy, "-ksp_type hsp", true), 2, 15);
    assert_in_range(count_iterations(windy, "-hsp_precond ilu", false), 10, 40);
    OK(MatDestroy(&symmetric) || MatDestroy(&windy));
}

TEST(petscs_gmres_gets_the_digits_that_it_claims) {
    Mat mat = diffusion(MATAIJ, SIDE, 0.5);
    KSP ksp = solver_for(mat, "-pc_type hsp -ksp_pc_side right -ksp_rtol 1e-12");
    solve_to(ksp, 2e-12, false);
    OK(KSPDestroy(&ksp) || MatDestroy(&mat));
}

TEST(our_ksp_takes_it_in_unless_petsc_must_apply_it) {
    static const char *const options[] = {
        "", "-hsp_precond ilu", "-hsp_precond auto", "-hsp_precond ilu -ksp_reuse_preconditioner",
        "-ksp_initial_guess_nonzero -ksp_converged_use_initial_residual_norm"};
    for (int turn = 0; turn < 5; turn++) {
        Mat mat = diffusion(MATAIJ, SIDE, 0);
        const int applications = events("PCApply");
        const int set_ups = events("HSPSetUp");
        KSP ksp = solver_for(mat, text("-ksp_type hsp -pc_type hsp %s", options[turn]));
        solve_to(ksp, 1e-3, false);
        assert_int_equal(events("PCApply") > applications, turn >= 3);
        assert_int_equal(events("HSPSetUp") - set_ups, turn >= 3 ? 2 : 1);
        assert_view_shows(ksp, turn % 4 == 0 ? "level 1: rows" : turn == 2 ? "jacobi" : "ilu");
        OK(KSPDestroy(&ksp) || MatDestroy(&mat));
    }
}

/* Scaling the unknowns leaves a fresh preconditioner nearly as good, and an old one useless. */
TEST(it_stays_as_it_is_while_it_is_reused) {
    for (int turn = 0; turn < 2; turn++) {
        Mat mat = diffusion(MATAIJHSP, SIDE, 0);
        KSP ksp = solver_for(mat, text("%s -pc_type hsp -ksp_rtol 1e-9", drivers[turn]));
        const int first = solve_to(ksp, 1e-6, false);
        Vec diagonal = vector_for(mat, HSP_AXIS_ROWS, 3);
        OK(VecAbs(diagonal) || VecScale(diagonal, 100));
        OK(KSPSetReusePreconditioner(ksp, PETSC_TRUE) || MatDiagonalSet(mat, diagonal, ADD_VALUES));
        assert_true(solve_to(ksp, 1e-6, false) > 3 * first);
        OK(KSPSetReusePreconditioner(ksp, PETSC_FALSE));
        assert_true(solve_to(ksp, 1e-6, false) <= first);
        OK(VecDestroy(&diagonal) || KSPDestroy(&ksp) || MatDestroy(&mat));
    }
}

TEST(a_transpose_that_is_made_late_is_still_its_transpose) {
    Mat mat = diffusion(MATAIJ, SIDE, 0.5);
    KSP ksp = solver_for(mat, "-pc_type hsp -ksp_rtol 1e-8");
    solve_to(ksp, 1e-6, false);
    OK(KSPSetReusePreconditioner(ksp, PETSC_TRUE) || MatShift(mat, 3) || KSPSetType(ksp, KSPBICG));
    assert_in_range(solve_to(ksp, 1e-6, false), 2, 20);
    OK(KSPDestroy(&ksp) || MatDestroy(&mat));
}

static PetscErrorCode multiply_inner(Mat shell, Vec x, Vec y) {
    Mat inner;
    PetscCall(MatShellGetContext(shell, &inner));
    return MatMult(inner, x, y);
}

TEST(the_operator_may_be_matrix_free) {
    Mat mat = diffusion(MATAIJ, SIDE, 0);
    Mat shell;
    PetscInt rows;
    OK(MatGetLocalSize(mat, &rows, NULL));
    OK(MatCreateShell(PETSC_COMM_WORLD, rows, rows, PETSC_DECIDE, PETSC_DECIDE, mat, &shell));
    OK(MatShellSetOperation(shell, MATOP_MULT, (void (*)(void))multiply_inner));
    KSP ksp = solver_for(mat, "-pc_type hsp -ksp_rtol 1e-8");
    OK(KSPSetOperators(ksp, shell, mat));
    assert_int_equal(solve_to(ksp, 1e-6, false), count_iterations(mat, "", false));
    OK(KSPDestroy(&ksp) || MatDestroy(&shell) || MatDestroy(&mat));
}

/* Springs along the sides and the diagonals of a grid's cells, whose nodes move in the plane. */
static Mat truss(MatType type, bool anchored) {
    static const int directions[4][2] = {{1, 0}, {0, 1}, {1, 1}, {-1, 1}};
    Mat mat;
    OK(MatCreate(PETSC_COMM_WORLD, &mat));
    OK(MatSetSizes(mat, PETSC_DECIDE, PETSC_DECIDE, 2 * SIDE * SIDE, 2 * SIDE * SIDE));
    OK(MatSetBlockSize(mat, 2) || MatSetType(mat, type) || MatSetUp(mat));
    OK(MatSetOption(mat, MAT_NEW_NONZERO_ALLOCATION_ERR, PETSC_FALSE));
    OK(strstr(type, "sbaij") && MatSetOption(mat, MAT_IGNORE_LOWER_TRIANGULAR, PETSC_TRUE));
    for (int spring = 0; world.rank == 0 && spring < 4 * SIDE * SIDE; spring++) {
        const int *d = directions[spring % 4];
        const int x = spring / 4 % SIDE;
        const int y = spring / 4 / SIDE;
        const PetscInt ends[2] = {spring / 4, spring / 4 + d[0] + SIDE * d[1]};
        const double stretch[4] = {d[0], d[1], -d[0], -d[1]};
        double stiffness[16];
        for (int i = 0; i < 16; i++) {
            stiffness[i] = stretch[i / 4] * stretch[i % 4] + (anchored && y == 0 && i % 5 == 0);
        }
        if (x + d[0] >= 0 && x + d[0] < SIDE && y + d[1] < SIDE) {
            OK(MatSetValuesBlocked(mat, 2, ends, 2, ends, stiffness, ADD_VALUES));
        }
    }
    return assembled(mat);
}

static Vec truss_coordinates(Mat mat) {
    Vec coordinates;
    PetscInt first;
    PetscInt end;
    OK(MatCreateVecs(mat, &coordinates, NULL));
    OK(MatGetOwnershipRange(mat, &first, &end));
    for (PetscInt i = first; i < end; i++) {
        const PetscInt place = i % 2 ? i / 2 / SIDE : i / 2 % SIDE;
        OK(VecSetValue(coordinates, i, (double)place, INSERT_VALUES));
    }
    OK(VecAssemblyBegin(coordinates) || VecAssemblyEnd(coordinates));
    return coordinates;
}

TEST(it_takes_nodes_and_modes_in_each_of_petscs_ways) {
    enum {
        NOTHING,
        COORDINATES,
        NEAR_NULL_SPACE,
        NULL_SPACE
    };
    static const char *const shown[] = {
        "node size 2, modes 2", "node size 2, modes 3 from the coordinates",
        "modes 3 from the near-null space", "modes 3 from the near-null space"};
    int plain = 0;
    for (int turn = 0; turn < 8; turn++) {
        const int given = turn % 4;
        Mat mat = truss(MATAIJ, given != NULL_SPACE);
        KSP ksp = solver_for(mat, text("%s -pc_type hsp -ksp_rtol 1e-8", drivers[turn / 4]));
        Vec coordinates = truss_coordinates(mat);
        MatNullSpace modes;
        PC pc = NULL;
        PetscInt length;
        double *values = NULL;
        OK(MatNullSpaceCreateRigidBody(coordinates, &modes) || KSPGetPC(ksp, &pc));
        OK(VecGetLocalSize(coordinates, &length) || VecGetArray(coordinates, &values));
        OK(given == COORDINATES && PCSetCoordinates(pc, 2, length / 2, values));
        OK(given == NEAR_NULL_SPACE && MatSetNearNullSpace(mat, modes));
        OK(given == NULL_SPACE && MatSetNullSpace(mat, modes));
        OK(VecRestoreArray(coordinates, &values) || VecDestroy(&coordinates));
        const int iterations = solve_to(ksp, 1e-6, false);
        plain = given == NOTHING ? iterations + 1 : plain;
        assert_true(iterations < plain);
        assert_view_shows(ksp, shown[given]);
        OK(MatNullSpaceDestroy(&modes) || KSPDestroy(&ksp) || MatDestroy(&mat));
    }
}

/* The fixture finds the leak if a refusal keeps hold of the Mat. */
TEST(what_is_refused_is_refused_each_time) {
    Mat mat = truss(MATAIJ, true);
    KSP ksp = solver_for(mat, "-pc_type hsp");
    PC pc = NULL;
    OK(KSPGetPC(ksp, &pc) || PCSetCoordinates(pc, 4, 1, (double[4]){0}));
    assert_refused(PCSetUp(pc), "up to 3 dimensions");
    assert_refused(PCSetUp(pc), "up to 3 dimensions");
    OK(KSPDestroy(&ksp));
    ksp = solver_for(mat, "-pc_type hsp -hsp_format two-four");
    OK(KSPGetPC(ksp, &pc));
    assert_refused(PCSetUp(pc), "two-four");
    OK(KSPDestroy(&ksp) || MatDestroy(&mat));
}

TEST(it_serves_the_fields_of_a_split) {
    Mat mat = truss(MATAIJ, true);
    KSP ksp = solver_for(mat, "-ksp_rtol 1e-8 -pc_type fieldsplit -fieldsplit_0_pc_type hsp "
                              "-fieldsplit_1_pc_type hsp -fieldsplit_1_hsp_precond ilu");
    solve_to(ksp, 1e-5, false);
    assert_view_shows(ksp, "precond: amg");
    assert_view_shows(ksp, "precond: ilu");
    OK(KSPDestroy(&ksp) || MatDestroy(&mat));
}

/* The first value of a rank's own block lies on the diagonal. */
static void stiffen_through_array(Mat mat) {
    Mat block;
    MatType type = "";
    double *values = NULL;
    OK(MatGetDiagonalBlock(mat, &block) || MatGetType(block, &type));
    const bool upper = strstr(type, "sbaij") != NULL;
    const bool blocked = strstr(type, "baij") != NULL;
    OK((upper     ? MatSeqSBAIJGetArray
        : blocked ? MatSeqBAIJGetArray
                  : MatSeqAIJGetArray)(block, &values));
    if (values != NULL) {
        values[0] *= 3;
    }
    OK((upper     ? MatSeqSBAIJRestoreArray
        : blocked ? MatSeqBAIJRestoreArray
                  : MatSeqAIJRestoreArray)(block, &values));
}

static void change(Mat mat, int how) {
    Mat copy;
    OK(MatDuplicate(mat, MAT_COPY_VALUES, &copy));
    OK(how == 1   ? MatScale(mat, 3)
       : how == 2 ? MatShift(mat, 0.5)
       : how == 3 ? MatAXPY(mat, 2, copy, SUBSET_NONZERO_PATTERN)
       : how == 4 ? MatAXPY(mat, 2, copy, DIFFERENT_NONZERO_PATTERN)
                  : 0);
    OK(MatDestroy(&copy));
    if (how == 5) {
        OK(MatSetOption(mat, MAT_NEW_NONZERO_ALLOCATION_ERR, PETSC_FALSE));
        OK(world.rank == 0 && (MatSetValue(mat, 0, 600, 0.25, ADD_VALUES) ||
                               MatSetValue(mat, 600, 0, 0.25, ADD_VALUES)));
        assembled(mat);
    }
    if (how == 6) {
        OK(MatSetOption(mat, MAT_NEW_NONZERO_LOCATIONS, PETSC_FALSE) || MatScale(mat, 2));
    }
    if (how == 7) {
        stiffen_through_array(mat);
    }
}

TEST(matrices_in_blocks_are_solved_and_followed_as_aij_is) {
    static const MatType types[] = {MATAIJ, MATBAIJ, MATSBAIJ};
    int expected[8];
    for (int turn = 0; turn < 6; turn++) {
        Mat mat = truss(types[turn % 3], true);
        KSP ksp = solver_for(mat, text("%s -pc_type hsp -ksp_rtol 1e-8", drivers[turn / 3]));
        for (int how = 0; how < 8; how++) {
            change(mat, how);
            const int set_ups = events("HSPSetUp");
            const int iterations = solve_to(ksp, 1e-6, false);
            assert_true(how != 1 || events("HSPSetUp") == set_ups);
            expected[how] = turn % 3 == 0 ? iterations : expected[how];
            assert_in_range(iterations, expected[how] - 1, expected[how] + 1);
        }
        OK(KSPDestroy(&ksp) || MatDestroy(&mat));
    }
}

TEST_MAIN(LONG_PETSC_TEST(it_serves_any_of_petscs_methods),
          PETSC_TEST(petscs_gmres_gets_the_digits_that_it_claims),
          PETSC_TEST(our_ksp_takes_it_in_unless_petsc_must_apply_it),
          PETSC_TEST(it_stays_as_it_is_while_it_is_reused),
          PETSC_TEST(a_transpose_that_is_made_late_is_still_its_transpose),
          PETSC_TEST(the_operator_may_be_matrix_free),
          LONG_PETSC_TEST(it_takes_nodes_and_modes_in_each_of_petscs_ways),
          LONG_PETSC_TEST(what_is_refused_is_refused_each_time),
          LONG_PETSC_TEST(it_serves_the_fields_of_a_split),
          LONG_PETSC_TEST(matrices_in_blocks_are_solved_and_followed_as_aij_is))
