/* aijhsp beside AIJ. The data are small integers, so products are exact. */
#include "fixture.h"

#define BOTH(call)                                                                                 \
    for (int which = 0; which < 2; which++) {                                                      \
        Mat mat = pair[which];                                                                     \
        OK(call);                                                                                  \
    }

static void assert_same_products(Mat pair[2]) {
    for (int transposed = 0; transposed < 2; transposed++) {
        const hsp_axis in = transposed ? HSP_AXIS_ROWS : HSP_AXIS_COLUMNS;
        Vec x = vector_for(pair[0], in, 1);
        Vec sums[2];
        for (int which = 0; which < 2; which++) {
            Mat mat = pair[which];
            Vec y = vector_for(pair[0], !in, 2);
            Vec z = sums[which] = vector_for(pair[0], !in, 3);
            OK((transposed ? MatMultTranspose : MatMult)(mat, x, y));
            OK((transposed ? MatMultTransposeAdd : MatMultAdd)(mat, x, y, z));
            OK((transposed ? MatMultTransposeAdd : MatMultAdd)(mat, x, z, z));
            OK(VecDestroy(&y));
        }
        assert_vectors_near(sums[0], sums[1], 0);
        OK(VecDestroy(&x) || VecDestroy(&sums[0]) || VecDestroy(&sums[1]));
    }
}

TEST(products_are_ours_and_right) {
    Mat pair[2] = {scattered(MATAIJHSP, 41, 29), scattered(MATAIJ, 41, 29)};
    assert_same_products(pair);
    assert_int_equal(events("HSPMult"), 6);
    assert_int_equal(events("HSPSetUp"), 2);

    /* With PETSc's copy spoilt behind its back, only our kernels can get the answer. */
    Mat block;
    MatInfo info;
    const double *values;
    OK(MatGetDiagonalBlock(pair[0], &block));
    OK(MatGetInfo(block, MAT_LOCAL, &info));
    OK(MatSeqAIJGetArrayRead(block, &values));
    for (int i = 0; i < info.nz_used; i++) {
        ((double *)values)[i] = NAN;
    }
    OK(MatSeqAIJRestoreArrayRead(block, &values));
    assert_same_products(pair);
    BOTH(MatDestroy(&mat));
}

static PetscErrorCode add_entry(Mat mat, PetscInt row, PetscInt column) {
    if (world.rank == 0) {
        OK(MatSetValue(mat, row, column, 3, ADD_VALUES));
    }
    return MatAssemblyBegin(mat, MAT_FINAL_ASSEMBLY) || MatAssemblyEnd(mat, MAT_FINAL_ASSEMBLY);
}

static PetscErrorCode scale_last_block(Mat mat) {
    Mat block;
    OK(MatGetDiagonalBlock(mat, &block));
    return world.rank == world.ranks - 1 ? MatScale(block, 2) : 0;
}

TEST(new_values_cost_no_set_up) {
    Mat pair[2] = {diffusion(MATAIJHSP, 7, 0), diffusion(MATAIJ, 7, 0)};
    Mat other = diffusion(MATAIJ, 7, 2);
    Vec scale = vector_for(other, HSP_AXIS_ROWS, 4);
    for (int step = 0; step < 7; step++) {
        assert_same_products(pair);
        assert_int_equal(events("HSPUpdate"), 2 * step);
        BOTH(step == 0   ? MatScale(mat, 2)
             : step == 1 ? MatShift(mat, 1)
             : step == 2 ? MatAXPY(mat, 2, other, SAME_NONZERO_PATTERN)
             : step == 3 ? MatDiagonalScale(mat, scale, NULL)
             : step == 4 ? add_entry(mat, 48, 47)
                         : scale_last_block(mat));
    }
    assert_int_equal(events("HSPSetUp"), 2);
    BOTH(MatDestroy(&mat));
    OK(MatDestroy(&other) || VecDestroy(&scale));
}

TEST(new_patterns_are_noticed) {
    Mat pair[2] = {diffusion(MATAIJHSP, 7, 1), diffusion(MATAIJ, 7, 1)};
    Mat other = scattered(MATAIJ, 49, 49);
    const PetscInt row = 20;
    BOTH(MatSetOption(mat, MAT_NEW_NONZERO_ALLOCATION_ERR, PETSC_FALSE));
    for (int step = 0; step < 6; step++) {
        assert_same_products(pair);
        BOTH(step == 0   ? add_entry(mat, 0, 48)
             : step == 1 ? add_entry(mat, 0, 3)
             : step == 2 ? MatZeroRows(mat, 1, &row, 1, NULL, NULL)
             : step == 3 ? MatAXPY(mat, 2, other, DIFFERENT_NONZERO_PATTERN)
                         : MatTranspose(mat, MAT_INPLACE_MATRIX, &mat));
    }
    assert_int_equal(events("HSPMult"), 6 * 6);
    BOTH(MatDestroy(&mat));
    OK(MatDestroy(&other));
}

TEST(dense_products_take_one_pass) {
    Mat pair[2] = {scattered(MATAIJHSP, 41, 29), scattered(MATAIJ, 41, 29)};
    for (int transposed = 0; transposed < 2; transposed++) {
        Mat dense = dense_for(pair[1], transposed ? HSP_AXIS_ROWS : HSP_AXIS_COLUMNS, 5);
        Mat results[2];
        for (int again = 0; again < 2; again++) {
            BOTH((transposed ? MatTransposeMatMult : MatMatMult)(
                mat, dense, again ? MAT_REUSE_MATRIX : MAT_INITIAL_MATRIX, PETSC_DEFAULT,
                &results[which]));
            assert_matrices_near(results[0], results[1], 0);
            BOTH(MatScale(mat, 2));
        }
        OK(MatDestroy(&results[0]) || MatDestroy(&results[1]) || MatDestroy(&dense));
    }
    assert_int_equal(events("HSPMatMult"), 4);
    assert_int_equal(events("HSPMult"), 0);
    BOTH(MatDestroy(&mat));
}

TEST(other_products_stay_aij) {
    Mat pair[2] = {diffusion(MATAIJHSP, 5, 1), diffusion(MATAIJ, 5, 1)};
    Mat sparse = scattered(MATAIJ, 25, 25);
    Mat wide;
    OK(MatConvert(sparse, MATDENSE, MAT_INITIAL_MATRIX, &wide));
    for (int kind = 0; kind < 4; kind++) {
        Mat results[2];
        BOTH((kind == 3 ? MatPtAP : MatMatMult)(kind == 0   ? wide
                                                : kind == 1 ? sparse
                                                            : mat,
                                                kind == 3 ? sparse : mat, MAT_INITIAL_MATRIX,
                                                PETSC_DEFAULT, &results[which]));
        assert_matrices_near(results[0], results[1], 0);
        OK(MatDestroy(&results[0]) || MatDestroy(&results[1]));
    }
    BOTH(MatDestroy(&mat));
    OK(MatDestroy(&sparse) || MatDestroy(&wide));
}

TEST(copies_and_conversions_work_both_ways) {
    Mat pair[2] = {diffusion(MATAIJ, 6, 1), diffusion(MATAIJ, 6, 1)};
    OK(MatSetType(pair[0], MATAIJHSP));
    assert_same_products(pair);
    Mat copies[2];
    BOTH(MatDuplicate(mat, MAT_COPY_VALUES, &copies[which]));
    BOTH(MatScale(mat, 3));
    assert_same_products(copies);
    OK(MatDestroy(&copies[0]) || MatDestroy(&copies[1]));
    OK(MatConvert(pair[0], MATAIJ, MAT_INITIAL_MATRIX, &copies[1]));
    OK(MatConvert(pair[1], MATAIJHSP, MAT_INITIAL_MATRIX, &copies[0]));
    assert_same_products(copies);
    assert_int_equal(events("HSPMult"), 3 * 6);

    OK(MatConvert(pair[0], MATAIJ, MAT_INPLACE_MATRIX, &pair[0]));
    assert_same_products(pair);
    assert_int_equal(events("HSPMult"), 3 * 6);
    BOTH(MatDestroy(&mat) || MatDestroy(&copies[which]));
}

TEST_MAIN(PETSC_TEST(products_are_ours_and_right), PETSC_TEST(new_values_cost_no_set_up),
          PETSC_TEST(new_patterns_are_noticed), PETSC_TEST(dense_products_take_one_pass),
          PETSC_TEST(other_products_stay_aij), PETSC_TEST(copies_and_conversions_work_both_ways))
