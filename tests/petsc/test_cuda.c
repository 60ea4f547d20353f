/* The plug-in with the vectors, matrices and streams of a CUDA-enabled PETSc. */
#include "solves.h"

#include <petscdevice.h>

#if PETSC_VERSION_LT(3, 21, 0)
#define PETSC_STREAM_NONBLOCKING PETSC_STREAM_GLOBAL_NONBLOCKING
#endif

/* Each product reads what PETSc has only queued, and PETSc reads its result with no wait. */
static Vec relax(Mat mat) {
    Vec x = vector_for(mat, HSP_AXIS_COLUMNS, 1);
    Vec y = vector_for(mat, HSP_AXIS_ROWS, 2);
    for (int round = 0; round < 50; round++) {
        OK(MatMult(mat, x, y));
        OK(VecAXPY(x, -1.0 / 64, y));
    }
    OK(VecDestroy(&y));
    return x;
}

static void assert_relaxes_in_place(Mat mat, Vec expected) {
    Vec found = relax(mat);
    VecType type;
    OK(VecGetType(found, &type));
    assert_non_null(strstr(type, VECCUDA));
    assert_int_equal(events("HSPStage"), 0);
    assert_vectors_near(found, expected, 1e-12);
    OK(VecDestroy(&found));
}

TEST(products_take_device_vectors_in_stream_order) {
    Mat ours = diffusion(MATAIJHSP, 400, 1);
    Mat theirs = diffusion(MATAIJ, 400, 1);
    Vec expected = relax(theirs);
    assert_relaxes_in_place(ours, expected);

    PetscDeviceContext usual;
    PetscDeviceContext other;
    OK(PetscDeviceContextGetCurrentContext(&usual));
    OK(PetscDeviceContextCreate(&other));
    OK(PetscDeviceContextSetStreamType(other, PETSC_STREAM_NONBLOCKING));
    OK(PetscDeviceContextSetUp(other));
    OK(PetscDeviceContextSetCurrentContext(other));
    assert_relaxes_in_place(ours, expected);
    OK(PetscDeviceContextSetCurrentContext(usual));
    OK(PetscDeviceContextDestroy(&other));
    assert_relaxes_in_place(ours, expected);
    assert_int_equal(events("HSPMult"), 150);
    OK(MatDestroy(&ours) || MatDestroy(&theirs) || VecDestroy(&expected));
}

TEST(dense_products_take_device_matrices) {
    Mat ours = scattered(MATAIJHSP, 70, 50);
    Mat theirs = scattered(MATAIJ, 70, 50);
    Mat x = dense_for(theirs, HSP_AXIS_COLUMNS, 5);
    Mat found;
    Mat expected;
    OK(MatMatMult(theirs, x, MAT_INITIAL_MATRIX, PETSC_DEFAULT, &expected));
    OK(MatConvert(x, MATDENSECUDA, MAT_INPLACE_MATRIX, &x));
    OK(MatMatMult(ours, x, MAT_INITIAL_MATRIX, PETSC_DEFAULT, &found));
    assert_int_equal(events("HSPMatMult"), 1);
    assert_int_equal(events("HSPStage"), 0);
    assert_matrices_near(found, expected, 1e-14);
    OK(MatDestroy(&ours) || MatDestroy(&theirs) || MatDestroy(&x));
    OK(MatDestroy(&found) || MatDestroy(&expected));
}

/* PETSc scales such a matrix on the GPU, and leaves the host's values stale. */
TEST(the_solver_takes_a_cusparse_matrix) {
    Mat mat = diffusion(MATAIJCUSPARSE, 12, 0);
    assert_like_petsc(mat, "cg", "-pc_type jacobi");
    OK(MatScale(mat, 3));
    assert_like_petsc(mat, "cg", "-pc_type jacobi");
    assert_int_equal(events("HSPSetUp"), 1);
    assert_int_equal(events("HSPStage"), 0);
    assert_like_petsc(mat, "cg", "-pc_type gamg");
    OK(MatDestroy(&mat));
}

TEST(values_on_the_gpu_stay_there) {
    Mat mat = diffusion(MATAIJCUSPARSE, 12, 0);
    for (int round = 0; round < 2; round++) {
        OK(MatScale(mat, 3));
        assert_like_petsc(mat, "cg", "-pc_type none");
    }
    assert_int_equal(events("HSPUpdate"), 1);
    assert_int_equal(events("MatCUSPARSCopyFr"), 0);
    OK(MatDestroy(&mat));
}

TEST_MAIN(PETSC_TEST(values_on_the_gpu_stay_there),
          PETSC_TEST(products_take_device_vectors_in_stream_order),
          PETSC_TEST(dense_products_take_device_matrices),
          PETSC_TEST(the_solver_takes_a_cusparse_matrix))
