/* However PETSc changes a matrix that is in use, products and solves must follow. The oracle is a
 * new AIJ matrix with the same entries, which has no past. */
#include "changes.h"
#include "solves.h"

/* A fixed number of steps gives an x for any matrix, even one that a change has made singular. */
static const char solver_options[] = "-ksp_type hsp -hsp_method gmres -pc_type jacobi "
                                     "-ksp_max_it 3 -ksp_convergence_test skip";

static Mat copy_entries(Mat mat) {
    PetscInt rows;
    PetscInt columns;
    PetscInt first;
    Mat copy;
    OK(MatGetLocalSize(mat, &rows, &columns));
    OK(MatGetOwnershipRange(mat, &first, NULL));
    OK(MatCreateAIJ(PetscObjectComm((PetscObject)mat), rows, columns, PETSC_DETERMINE,
                    PETSC_DETERMINE, PETSC_DEFAULT, NULL, PETSC_DEFAULT, NULL, &copy));
    OK(MatSetOption(copy, MAT_NEW_NONZERO_ALLOCATION_ERR, PETSC_FALSE));
    for (PetscInt row = first; row < first + rows; row++) {
        PetscInt length;
        const PetscInt *indices;
        const double *values;
        OK(MatGetRow(mat, row, &length, &indices, &values));
        OK(MatSetValues(copy, 1, &row, length, indices, values, INSERT_VALUES));
        OK(MatRestoreRow(mat, row, &length, &indices, &values));
    }
    return assembled(copy);
}

/* The norm of the difference, over 1 plus that of the expected vector. Destroys both. */
static double distance(Vec found, Vec expected) {
    double difference;
    double size;
    OK(VecAXPY(found, -1, expected));
    OK(VecNorm(found, NORM_2, &difference));
    OK(VecNorm(expected, NORM_2, &size));
    OK(VecDestroy(&found) || VecDestroy(&expected));
    return difference / (1 + size);
}

static Vec product(Mat mat, bool transposed) {
    Vec x = vector_for(mat, transposed ? HSP_AXIS_ROWS : HSP_AXIS_COLUMNS, 1);
    Vec y = vector_for(mat, transposed ? HSP_AXIS_COLUMNS : HSP_AXIS_ROWS, 2);
    OK((transposed ? MatMultTranspose : MatMult)(mat, x, y));
    OK(VecDestroy(&x));
    return y;
}

static Vec solution(KSP ksp, bool transposed) {
    Mat mat;
    OK(KSPGetOperators(ksp, &mat, NULL));
    Vec b = vector_for(mat, HSP_AXIS_ROWS, 1);
    Vec x = vector_for(mat, HSP_AXIS_COLUMNS, 2);
    OK((transposed ? KSPSolveTranspose : KSPSolve)(ksp, b, x));
    OK(VecDestroy(&b));
    return x;
}

/* Gives NULL for a matrix that is not square. */
static KSP solver_if_square(Mat mat) {
    PetscInt rows;
    PetscInt columns;
    KSP ksp = NULL;
    OK(MatGetSize(mat, &rows, &columns));
    if (rows == columns) {
        OK(KSPCreate(PetscObjectComm((PetscObject)mat), &ksp));
        OK(KSPSetOperators(ksp, mat, mat));
        OK(KSPSetFromOptions(ksp));
    }
    return ksp;
}

/* Makes every copy that the plug-in keeps of the matrix. */
static void put_to_use(Mat mat, KSP ksp) {
    for (int transposed = 0; transposed < 2; transposed++) {
        Vec y = product(mat, transposed);
        Vec x = ksp != NULL ? solution(ksp, transposed) : NULL;
        OK(VecDestroy(&y) || VecDestroy(&x));
    }
}

/* Whether the matrix and its solver, which may be NULL, give the results of the oracle. */
static bool agrees(Mat mat, KSP ksp, Mat oracle) {
    KSP fresh = solver_if_square(oracle);
    bool same = true;
    for (int transposed = 0; transposed < 2; transposed++) {
        same &= distance(product(mat, transposed), product(oracle, transposed)) < 1e-13;
        if (ksp != NULL) {
            same &= distance(solution(ksp, transposed), solution(fresh, transposed)) < 1e-9;
        }
    }
    OK(KSPDestroy(&fresh));
    return same;
}

/* The change is made twice, as the first may have replaced the parts of the matrix. */
static bool follows(const change *way, bool neutral, MatType type) {
    scene subject = {.type = type};
    way->prepare(&subject);
    KSP ksp = solver_if_square(subject.mat);
    Mat before = copy_entries(subject.mat);
    bool right = true;
    put_to_use(subject.mat, ksp);
    for (subject.round = 1; subject.round <= 2; subject.round++) {
        way->apply(&subject);
        Mat after = copy_entries(subject.mat);
        int differs = distance(product(after, false), product(before, false)) > 1e-6;
        MPI_Allreduce(MPI_IN_PLACE, &differs, 1, MPI_INT, MPI_LOR, MPI_COMM_WORLD);
        if (subject.round == 1 && differs == neutral) {
            fail_msg("%s does not do what the table says", way->name);
        }
        right &= agrees(subject.mat, ksp, after);
        OK(MatDestroy(&before));
        before = after;
    }
    OK(KSPDestroy(&ksp) || MatDestroy(&before));
    OK(MatDestroy(&subject.mat) || MatDestroy(&subject.source));
    return right;
}

static void check_every_change(MatType type) {
    int stale = 0;
    set_options(solver_options);
    for (int neutral = 0; neutral < 2; neutral++) {
        for (const change *way = neutral ? neutral_changes : changes; way->name != NULL; way++) {
            if (!follows(way, neutral, type)) {
                print_message("stale after %s\n", way->name);
                stale++;
            }
        }
    }
    assert_int_equal(stale, 0);
}

TEST(aijhsp_follows_every_change) {
    check_every_change(MATAIJHSP);
}

TEST(the_solver_follows_every_change_of_plain_aij) {
    check_every_change(MATAIJ);
}

/* PETSc's own preconditioners go by the state of the whole matrix. */
TEST(retrieved_values_cost_one_upload_and_renew_the_preconditioner) {
    Mat mat = diffusion(MATAIJHSP, 6, 0);
    OK(MatSetOption(mat, MAT_NEW_NONZERO_LOCATIONS, PETSC_FALSE));
    OK(MatStoreValues(mat));
    OK(MatShift(mat, 5));
    KSP ksp = solver_for(mat, "-ksp_type hsp -pc_type bjacobi");
    Vec shifted = solution(ksp, false);
    OK(MatRetrieveValues(mat));
    Vec retrieved = solution(ksp, false);
    assert_int_equal(events("HSPSetUp"), 1);
    assert_int_equal(events("HSPUpdate"), 1);

    Mat oracle = diffusion(MATAIJ, 6, 0);
    KSP fresh = solver_if_square(oracle);
    assert_true(distance(retrieved, solution(fresh, false)) < 1e-9);
    assert_int_equal(iterations_of(ksp), iterations_of(fresh));
    OK(KSPDestroy(&ksp) || KSPDestroy(&fresh) || VecDestroy(&shifted));
    OK(MatDestroy(&mat) || MatDestroy(&oracle));
}

TEST_MAIN(LONG_PETSC_TEST(aijhsp_follows_every_change),
          LONG_PETSC_TEST(the_solver_follows_every_change_of_plain_aij),
          PETSC_TEST(retrieved_values_cost_one_upload_and_renew_the_preconditioner))
