/* PETSc reads our files, and we read PETSc's, with the same bits. */
#include "io/sample.h"

#include "base/number.h"

#include <petscmat.h>

#define assert_petsc(call) assert_int_equal(call, 0)

static PetscViewer open_viewer(const char *path, PetscFileMode mode) {
    PetscViewer viewer;
    assert_petsc(PetscViewerBinaryOpen(PETSC_COMM_WORLD, path, mode, &viewer));
    return viewer;
}

static const char *our_path(void) {
    return scratch_path(sizeof(PetscInt) == 4 ? "ours.petsc" : "ours.petsc-int64");
}

static void check_petsc_rows(Mat mat, const sample *matrix) {
    PetscInt first;
    PetscInt last;
    assert_petsc(MatGetOwnershipRange(mat, &first, &last));
    for (PetscInt row = first; row < last; row++) {
        for (PetscInt column = 0; column < matrix->columns; column++) {
            double value;
            assert_petsc(MatGetValues(mat, 1, &row, 1, &column, &value));
            assert_int_equal(hsp_bits(value),
                             hsp_bits(matrix->values[row * matrix->columns + column]));
        }
    }
}

static void pass_matrix(sample *matrix, const hsp_rows *rows) {
    assert_ok(hsp_rows_write(rows, our_path()));
    PetscViewer viewer = open_viewer(our_path(), FILE_MODE_READ);
    Mat mat;
    assert_petsc(MatCreate(PETSC_COMM_WORLD, &mat));
    assert_petsc(MatLoad(mat, viewer));
    assert_petsc(PetscViewerDestroy(&viewer));
    check_petsc_rows(mat, matrix);

    viewer = open_viewer(scratch_path("theirs"), FILE_MODE_WRITE);
    assert_petsc(MatView(mat, viewer));
    assert_petsc(PetscViewerDestroy(&viewer));
    assert_petsc(MatDestroy(&mat));
    check_matrix(scratch_path("theirs"), matrix->rows, matrix->columns, matrix->entries,
                 matrix->values);
}

static void pass_vectors(sample *matrix, const hsp_rows *rows) {
    const int k = matrix->columns;
    const double *own = matrix->values + hsp_rows_first_index(rows, HSP_AXIS_ROWS) * k;
    assert_ok(hsp_rows_write_vectors(rows, HSP_AXIS_ROWS, our_path(), k, own));
    PetscViewer ours = open_viewer(our_path(), FILE_MODE_READ);
    PetscViewer theirs = open_viewer(scratch_path("theirs"), FILE_MODE_WRITE);
    for (int column = 0; column < k; column++) {
        Vec vec;
        assert_petsc(VecCreate(PETSC_COMM_WORLD, &vec));
        assert_petsc(VecLoad(vec, ours));
        assert_petsc(VecView(vec, theirs));
        assert_petsc(VecDestroy(&vec));
    }
    assert_petsc(PetscViewerDestroy(&ours));
    assert_petsc(PetscViewerDestroy(&theirs));
    check_vectors(scratch_path("theirs"), matrix->rows, k, matrix->values);
}

TEST(matrices_and_vectors_pass_both_ways) {
    assert_petsc(PetscInitializeNoArguments());
    for (uint64_t seed = 0; seed < 8; seed++) {
        sample matrix;
        make_sample(seed, false, false, &matrix);
        hsp_rows *rows = load(put_sample("a.mtx", &matrix, write_market));
        pass_matrix(&matrix, rows);
        pass_vectors(&matrix, rows);
        hsp_rows_destroy(rows);
    }
    assert_petsc(PetscFinalize());
}

TEST_MAIN(cmocka_unit_test(matrices_and_vectors_pass_both_ways))
