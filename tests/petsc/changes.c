#include "changes.h"

#include <petsc/private/matimpl.h>

enum {
    SIDE = 5,
    SIZE = SIDE * SIDE,
    MOST_ENTRIES = 5 * SIZE
};

/* Preparations. */

static void plain(scene *self) {
    self->mat = diffusion(self->type, SIDE, 1);
    OK(MatSetOption(self->mat, MAT_NEW_NONZERO_ALLOCATION_ERR, PETSC_FALSE));
}

static void with_twin(scene *self) {
    plain(self);
    self->source = diffusion(self->type, SIDE, 3);
}

static void with_stranger(scene *self) {
    plain(self);
    self->source = scattered(self->type, SIZE, SIZE);
    OK(MatShift(self->source, 9));
}

static void keeping_pattern(scene *self) {
    plain(self);
    OK(MatSetOption(self->mat, MAT_KEEP_NONZERO_PATTERN, PETSC_TRUE));
}

static void with_numbering(scene *self) {
    IS all;
    ISLocalToGlobalMapping numbering;
    plain(self);
    OK(ISCreateStride(PETSC_COMM_WORLD, SIZE, 0, 1, &all));
    OK(ISLocalToGlobalMappingCreateIS(all, &numbering));
    OK(MatSetLocalToGlobalMapping(self->mat, numbering, numbering));
    OK(ISLocalToGlobalMappingDestroy(&numbering) || ISDestroy(&all));
}

/* The diagonal block, or the off-diagonal one. A sequential matrix stands for both. */
static Mat block_of(Mat mat, bool remote) {
    Mat block;
    OK(remote && world.ranks > 1 ? MatMPIAIJGetSeqAIJ(mat, NULL, &block, NULL)
                                 : MatGetDiagonalBlock(mat, &block));
    return block;
}

static void stored(scene *self) {
    plain(self);
    OK(MatSetOption(self->mat, MAT_NEW_NONZERO_LOCATIONS, PETSC_FALSE));
    OK(MatStoreValues(self->mat));
    OK(MatScale(self->mat, 2));
}

/* MatDuplicate passes on the functions that the plug-in has attached to a matrix in use. */
static void stored_in_duplicate(scene *self) {
    KSP ksp;
    self->source = diffusion(self->type, SIDE, 1);
    OK(KSPCreate(PETSC_COMM_WORLD, &ksp));
    OK(KSPSetOperators(ksp, self->source, self->source));
    OK(KSPSetFromOptions(ksp) || KSPSetUp(ksp) || KSPDestroy(&ksp));
    OK(MatDuplicate(self->source, MAT_COPY_VALUES, &self->mat));
    OK(MatSetOption(self->mat, MAT_NEW_NONZERO_LOCATIONS, PETSC_FALSE));
    OK(MatStoreValues(self->mat));
    OK(MatScale(self->mat, 2));
}

/* A diagonal matrix on each rank, which uses the caller's array in place. */
static double own_values[SIZE];

static void on_own_arrays(scene *self) {
    static PetscInt indices[SIZE + 1];
    for (int i = 0; i < SIZE; i++) {
        indices[i + 1] = i + 1;
        own_values[i] = 1 + i;
    }
    OK(MatCreateSeqAIJWithArrays(PETSC_COMM_SELF, SIZE, SIZE, indices, indices, own_values,
                                 &self->mat));
    OK(MatConvert(self->mat, self->type, MAT_INPLACE_MATRIX, &self->mat));
}

static void write_own_array(scene *self) {
    own_values[self->round] += 7;
    assembled(self->mat);
}

/* Arrays, written by the last rank alone. */

static void write_array(Mat block, PetscErrorCode (*get)(Mat, double **),
                        PetscErrorCode (*restore)(Mat, double **), int round) {
    if (world.rank == world.ranks - 1) {
        MatInfo info;
        double *values;
        OK(MatGetInfo(block, MAT_LOCAL, &info));
        OK(get(block, &values));
        for (int i = 0; i < info.nz_used; i++) {
            values[i] = round + i % 7;
        }
        OK(restore(block, &values));
    }
}

static void get_array(scene *self) {
    write_array(block_of(self->mat, false), MatSeqAIJGetArray, MatSeqAIJRestoreArray, self->round);
}

static void get_remote_array(scene *self) {
    write_array(block_of(self->mat, true), MatSeqAIJGetArray, MatSeqAIJRestoreArray, self->round);
}

static void get_array_to_write(scene *self) {
    write_array(block_of(self->mat, false), MatSeqAIJGetArrayWrite, MatSeqAIJRestoreArrayWrite,
                self->round);
}

static void get_remote_array_to_write(scene *self) {
    write_array(block_of(self->mat, true), MatSeqAIJGetArrayWrite, MatSeqAIJRestoreArrayWrite,
                self->round);
}

/* Changes of one call. */

#define ONE_CALL(name, call)                                                                       \
    static void name(scene *self) {                                                                \
        Mat mat = self->mat;                                                                       \
        OK(call);                                                                                  \
    }

static const PetscInt some_rows[] = {3, 12, 20};

ONE_CALL(retrieve, MatRetrieveValues(mat))
ONE_CALL(retrieve_block, MatRetrieveValues(block_of(mat, false)))
ONE_CALL(retrieve_remote_block, MatRetrieveValues(block_of(mat, true)))
ONE_CALL(scale_remote_block, MatScale(block_of(mat, true), 3))
ONE_CALL(zero_entries, MatZeroEntries(mat))
ONE_CALL(scale, MatScale(mat, 3))
ONE_CALL(scale_by_zero, MatScale(mat, 0))
ONE_CALL(shift, MatShift(mat, 3))
ONE_CALL(zero_rows, MatZeroRows(mat, 3, some_rows, self->round, NULL, NULL))
ONE_CALL(empty_rows, MatZeroRows(mat, 3, some_rows, 0, NULL, NULL))
ONE_CALL(zero_local_rows, MatZeroRowsLocal(mat, 3, some_rows, self->round, NULL, NULL))
ONE_CALL(zero_crosses, MatZeroRowsColumns(mat, 3, some_rows, self->round, NULL, NULL))
ONE_CALL(zero_local_crosses, MatZeroRowsColumnsLocal(mat, 3, some_rows, self->round, NULL, NULL))
ONE_CALL(add_same, MatAXPY(mat, 2, self->source, SAME_NONZERO_PATTERN))
ONE_CALL(add_subset, MatAXPY(mat, 2, self->source, SUBSET_NONZERO_PATTERN))
ONE_CALL(add_different, MatAXPY(mat, 2, self->source, DIFFERENT_NONZERO_PATTERN))
ONE_CALL(add_unknown, MatAXPY(mat, 2, self->source, UNKNOWN_NONZERO_PATTERN))
ONE_CALL(add_itself, MatAXPY(mat, 2, mat, SAME_NONZERO_PATTERN))
ONE_CALL(scale_and_add, MatAYPX(mat, 2, self->source, SAME_NONZERO_PATTERN))
ONE_CALL(copy_same, MatCopy(self->source, mat, SAME_NONZERO_PATTERN))
ONE_CALL(copy_different, MatCopy(self->source, mat, DIFFERENT_NONZERO_PATTERN))
ONE_CALL(randomise, MatSetRandom(mat, NULL))
ONE_CALL(conjugate, MatConjugate(mat))
ONE_CALL(real_part, MatRealPart(mat))
ONE_CALL(imaginary_part, MatImaginaryPart(mat))
ONE_CALL(transpose, MatTranspose(mat, MAT_INPLACE_MATRIX, &mat))
ONE_CALL(adjoin, MatHermitianTranspose(mat, MAT_INPLACE_MATRIX, &mat))
#if PETSC_VERSION_GE(3, 20, 0)
ONE_CALL(filter, MatFilter(mat, 2.5, PETSC_FALSE, PETSC_FALSE))
ONE_CALL(filter_and_compress, MatFilter(mat, 2.5, PETSC_TRUE, PETSC_TRUE))
ONE_CALL(eliminate_zeros, MatEliminateZeros(mat, PETSC_TRUE))

static void with_zeros(scene *self) {
    plain(self);
    filter(self);
}
#else
ONE_CALL(filter, MatChop(mat, 2.5))
#endif

/* Changes by a vector. */

static void set_diagonal(scene *self) {
    Vec diagonal = vector_for(self->mat, HSP_AXIS_ROWS, self->round);
    OK(VecShift(diagonal, 20));
    OK(MatDiagonalSet(self->mat, diagonal, self->round == 1 ? INSERT_VALUES : ADD_VALUES));
    OK(VecDestroy(&diagonal));
}

static void scale_by_diagonals(scene *self) {
    Vec factors = vector_for(self->mat, HSP_AXIS_ROWS, 1);
    OK(VecShift(factors, 5));
    OK(MatDiagonalScale(self->mat, self->round == 1 ? factors : NULL, factors));
    OK(VecDestroy(&factors));
}

/* Changes entry by entry. */

static void set_values(scene *self) {
    if (world.rank == 0) {
        OK(MatSetValue(self->mat, SIZE - 1, SIZE - 2, self->round, ADD_VALUES));
    }
    assembled(self->mat);
}

static void set_new_values(scene *self) {
    if (world.rank == 0) {
        OK(MatSetValue(self->mat, self->round, SIZE - 1, 3, INSERT_VALUES));
    }
    assembled(self->mat);
}

static void set_row(scene *self) {
    const double values[] = {9 * self->round, 2, 3};
    if (world.rank == 0) {
        OK(MatSetValuesRow(self->mat, 0, values));
    }
    assembled(self->mat);
}

/* This rank's rows of a matrix with two entries in each: the diagonal, and one `reach` columns to
 * its right. Another reach gives another pattern with as many entries. */
typedef struct band {
    PetscInt rows;
    PetscInt offsets[SIZE + 1];
    PetscInt entry_rows[2 * SIZE];
    PetscInt columns[2 * SIZE];
    double values[2 * SIZE];
} band;

static band make_band(const scene *self, int reach) {
    band made = {0};
    PetscInt first;
    OK(MatGetLocalSize(self->mat, &made.rows, NULL));
    OK(MatGetOwnershipRange(self->mat, &first, NULL));
    for (int entry = 0; entry < 2 * made.rows; entry++) {
        const PetscInt row = first + entry / 2;
        const PetscInt other = (row + reach) % SIZE;
        made.offsets[entry / 2 + 1] = entry + 1;
        made.entry_rows[entry] = row;
        made.columns[entry] = entry % 2 ? PetscMax(row, other) : PetscMin(row, other);
        made.values[entry] = made.columns[entry] == row ? 9 + row : 1 + self->round;
    }
    return made;
}

static void insert_band(scene *self) {
    const band made = make_band(self, 1 + self->round);
    OK(MatSetOption(self->mat, MAT_NEW_NONZERO_ALLOCATION_ERR, PETSC_FALSE));
    for (int entry = 0; entry < 2 * made.rows; entry++) {
        OK(MatSetValue(self->mat, made.entry_rows[entry], made.columns[entry], made.values[entry],
                       INSERT_VALUES));
    }
    assembled(self->mat);
}

static void preallocate(scene *self) {
    OK(MatSeqAIJSetPreallocation(self->mat, 2, NULL));
    OK(MatMPIAIJSetPreallocation(self->mat, 2, NULL, 2, NULL));
    insert_band(self);
}

static void preallocated(scene *self) {
    plain(self);
    preallocate(self);
}

static void reset_preallocation(scene *self) {
    OK(MatResetPreallocation(self->mat));
    insert_band(self);
}

#if PETSC_VERSION_GE(3, 23, 0)
static void reset_hash(scene *self) {
    OK(MatResetHash(self->mat));
    insert_band(self);
}
#endif

static void set_type(scene *self) {
    OK(MatSetType(self->mat, MATDENSE) || MatSetType(self->mat, self->type));
    preallocate(self);
}

static void set_csr(scene *self) {
    const band made = make_band(self, 1 + self->round);
    OK(MatSeqAIJSetPreallocationCSR(self->mat, made.offsets, made.columns, made.values));
    OK(MatMPIAIJSetPreallocationCSR(self->mat, made.offsets, made.columns, made.values));
}

static void from_csr(scene *self) {
    plain(self);
    set_csr(self);
}

static void set_coo_pattern(scene *self) {
    band made = make_band(self, 1 + self->round);
    OK(MatSetPreallocationCOO(self->mat, (PetscCount)2 * made.rows, made.entry_rows, made.columns));
    OK(MatSetValuesCOO(self->mat, made.values, INSERT_VALUES));
}

static void from_coo(scene *self) {
    plain(self);
    set_coo_pattern(self);
}

static void set_coo_values(scene *self) {
    const band made = make_band(self, 1);
    OK(MatSetValuesCOO(self->mat, made.values, self->round == 1 ? INSERT_VALUES : ADD_VALUES));
}

/* The updates from arrays need the parallel type, even on one rank. */
static void from_parallel_csr(scene *self) {
    plain(self);
    Mat layout = self->mat;
    const band made = make_band(self, 1);
    OK(MatCreateMPIAIJWithArrays(PETSC_COMM_WORLD, made.rows, made.rows, SIZE, SIZE, made.offsets,
                                 made.columns, made.values, &self->mat));
    if (strcmp(self->type, MATAIJHSP) == 0) {
        OK(MatConvert(self->mat, MATMPIAIJHSP, MAT_INPLACE_MATRIX, &self->mat));
    }
    OK(MatDestroy(&layout));
}

static void update_with_array(scene *self) {
    const band made = make_band(self, 1);
    OK(MatUpdateMPIAIJWithArray(self->mat, made.values));
}

#if PETSC_VERSION_LT(3, 21, 0)
static void update_with_arrays(scene *self) {
    const band made = make_band(self, 1);
    OK(MatUpdateMPIAIJWithArrays(self->mat, made.rows, made.rows, SIZE, SIZE, made.offsets,
                                 made.columns, made.values));
}
#endif

/* Changes of the whole. */

static void replace_header(scene *self) {
    Mat other = diffusion(self->type, SIDE, 1 + self->round);
    OK(MatHeaderReplace(self->mat, &other));
}

static void load(scene *self) {
    const char *path = text("%s/matrix", world.scratch);
    PetscViewer file;
    OK(MatScale(self->source, 2));
    OK(PetscViewerBinaryOpen(PETSC_COMM_WORLD, path, FILE_MODE_WRITE, &file));
    OK(MatView(self->source, file) || PetscViewerDestroy(&file));
    OK(PetscViewerBinaryOpen(PETSC_COMM_WORLD, path, FILE_MODE_READ, &file));
    OK(MatLoad(self->mat, file) || PetscViewerDestroy(&file));
}

static PetscErrorCode multiply_by_source(void *unused, Vec x, Vec y, void *source) {
    (void)unused;
    return MatMult(source, x, y);
}

static void apply_colouring(scene *self) {
    MatColoring method;
    ISColoring colours;
    MatFDColoring differences;
    Vec x = vector_for(self->mat, HSP_AXIS_COLUMNS, 1);
    OK(MatScale(self->source, 2));
    OK(MatColoringCreate(self->mat, &method) || MatColoringSetType(method, MATCOLORINGNATURAL));
    OK(MatColoringApply(method, &colours));
    OK(MatFDColoringCreate(self->mat, colours, &differences));
    OK(MatFDColoringSetUp(self->mat, colours, differences));
#if PETSC_VERSION_GE(3, 24, 0)
    OK(MatFDColoringSetFunction(differences, multiply_by_source, self->source));
#else
    OK(MatFDColoringSetFunction(
        differences, (PetscErrorCode(*)(void))(void (*)(void))multiply_by_source, self->source));
#endif
    OK(MatFDColoringApply(self->mat, differences, x, NULL));
    OK(MatFDColoringDestroy(&differences) || ISColoringDestroy(&colours));
    OK(MatColoringDestroy(&method) || VecDestroy(&x));
}

/* Results that are computed again. Round 0 makes them, and gives them the type under test. */

static MatReuse renew_source(scene *self, MatType type) {
    if (self->round == 0) {
        self->source = diffusion(MATAIJ, SIDE, 0);
        OK(MatConvert(self->source, type, MAT_INPLACE_MATRIX, &self->source));
        return MAT_INITIAL_MATRIX;
    }
    OK(MatScale(self->source, 2));
    return MAT_REUSE_MATRIX;
}

#define REUSE(name, source_type, call)                                                             \
    static void name(scene *self) {                                                                \
        const MatReuse reuse = renew_source(self, source_type);                                    \
        Mat source = self->source;                                                                 \
        OK(call);                                                                                  \
        if (self->round == 0) {                                                                    \
            OK(MatConvert(self->mat, self->type, MAT_INPLACE_MATRIX, &self->mat));                 \
        }                                                                                          \
    }

static PetscErrorCode take_submatrix(Mat source, MatReuse reuse, Mat *result) {
    PetscInt first;
    PetscInt end;
    IS kept;
    OK(MatGetOwnershipRange(source, &first, &end));
    OK(ISCreateStride(PETSC_COMM_WORLD, PetscMax(end - first - 2, 0), first + 1, 1, &kept));
    OK(MatCreateSubMatrix(source, kept, kept, reuse, result));
    return ISDestroy(&kept);
}

static PetscErrorCode take_local_rows(Mat source, MatReuse reuse, Mat *result) {
    return world.ranks > 1 ? MatMPIAIJGetLocalMat(source, reuse, result)
                           : MatConvert(source, MATAIJ, reuse, result);
}

REUSE(convert_aij, MATAIJ, MatConvert(source, self->type, reuse, &self->mat))
REUSE(convert_aijhsp, MATAIJHSP, MatConvert(source, self->type, reuse, &self->mat))
REUSE(convert_dense, MATDENSE, MatConvert(source, MATAIJ, reuse, &self->mat))
REUSE(convert_baij, MATBAIJ, MatConvert(source, MATAIJ, reuse, &self->mat))
REUSE(convert_sell, MATSELL, MatConvert(source, MATAIJ, reuse, &self->mat))
REUSE(submatrix, self->type, take_submatrix(source, reuse, &self->mat))
REUSE(local_rows, self->type, take_local_rows(source, reuse, &self->mat))
REUSE(redundant, self->type,
      MatCreateRedundantMatrix(source, world.ranks, MPI_COMM_NULL, reuse, &self->mat))
REUSE(transposed, self->type, MatTranspose(source, reuse, &self->mat))
REUSE(square, self->type, MatMatMult(source, source, reuse, PETSC_DEFAULT, &self->mat))
REUSE(gram, self->type, MatTransposeMatMult(source, source, reuse, PETSC_DEFAULT, &self->mat))
REUSE(cube, self->type, MatMatMatMult(source, source, source, reuse, PETSC_DEFAULT, &self->mat))
REUSE(galerkin, self->type, MatPtAP(source, source, reuse, PETSC_DEFAULT, &self->mat))
REUSE(restriction, self->type, MatRARt(source, source, reuse, PETSC_DEFAULT, &self->mat))

const change changes[] = {
    {"MatRetrieveValues", stored, retrieve},
    {"MatRetrieveValues on a duplicate", stored_in_duplicate, retrieve},
    {"MatRetrieveValues on the diagonal block", stored, retrieve_block},
    {"MatRetrieveValues on the other block", stored, retrieve_remote_block},
    {"MatSeqAIJGetArray on the diagonal block", plain, get_array},
    {"MatSeqAIJGetArray on the other block", plain, get_remote_array},
    {"MatSeqAIJGetArrayWrite on the diagonal block", plain, get_array_to_write},
    {"MatSeqAIJGetArrayWrite on the other block", plain, get_remote_array_to_write},
    {"MatAssemblyEnd after writing to an array of the caller's", on_own_arrays, write_own_array},
    {"MatScale on the other block", plain, scale_remote_block},
    {"MatZeroEntries", plain, zero_entries},
    {"MatScale", plain, scale},
    {"MatScale by 0", plain, scale_by_zero},
    {"MatShift", plain, shift},
    {"MatZeroRows", plain, zero_rows},
    {"MatZeroRows with no diagonal", plain, empty_rows},
    {"MatZeroRows, keeping the pattern", keeping_pattern, zero_rows},
    {"MatZeroRowsLocal", with_numbering, zero_local_rows},
    {"MatZeroRowsColumns", plain, zero_crosses},
    {"MatZeroRowsColumnsLocal", with_numbering, zero_local_crosses},
    {"MatAXPY, same pattern", with_twin, add_same},
    {"MatAXPY, subset", with_twin, add_subset},
    {"MatAXPY, different pattern", with_stranger, add_different},
    {"MatAXPY, unknown pattern", with_twin, add_unknown},
    {"MatAXPY with itself", plain, add_itself},
    {"MatAYPX", with_twin, scale_and_add},
    {"MatCopy, same pattern", with_twin, copy_same},
    {"MatCopy, different pattern", with_stranger, copy_different},
    {"MatSetRandom", plain, randomise},
    {"MatImaginaryPart", plain, imaginary_part},
    {"MatTranspose in place", plain, transpose},
    {"MatHermitianTranspose in place", plain, adjoin},
    {"MatFilter, once MatChop", plain, filter},
#if PETSC_VERSION_GE(3, 20, 0)
    {"MatFilter, compressing", plain, filter_and_compress},
#endif
    {"MatDiagonalSet", plain, set_diagonal},
    {"MatDiagonalScale", plain, scale_by_diagonals},
    {"MatSetValues", plain, set_values},
    {"MatSetValues at new places", plain, set_new_values},
    {"MatSetValuesRow", plain, set_row},
    {"MatXAIJSetPreallocation", preallocated, preallocate},
    {"MatResetPreallocation", preallocated, reset_preallocation},
#if PETSC_VERSION_GE(3, 23, 0)
    {"MatResetHash", preallocated, reset_hash},
#endif
    {"MatSetType", preallocated, set_type},
    {"MatXAIJSetPreallocationCSR", from_csr, set_csr},
    {"MatSetPreallocationCOO", from_coo, set_coo_pattern},
    {"MatSetValuesCOO", from_coo, set_coo_values},
    {"MatUpdateMPIAIJWithArray", from_parallel_csr, update_with_array},
#if PETSC_VERSION_LT(3, 21, 0)
    {"MatUpdateMPIAIJWithArrays", from_parallel_csr, update_with_arrays},
#endif
    {"MatHeaderReplace", plain, replace_header},
    {"MatLoad", with_stranger, load},
    {"MatFDColoringApply", with_twin, apply_colouring},
    {"MatConvert from aij", convert_aij, convert_aij},
    {"MatConvert from aijhsp", convert_aijhsp, convert_aijhsp},
    {"MatConvert from dense", convert_dense, convert_dense},
    {"MatConvert from baij", convert_baij, convert_baij},
    {"MatConvert from sell", convert_sell, convert_sell},
    {"MatCreateSubMatrix", submatrix, submatrix},
    {"MatMPIAIJGetLocalMat", local_rows, local_rows},
    {"MatCreateRedundantMatrix", redundant, redundant},
    {"MatTranspose", transposed, transposed},
    {"MatMatMult", square, square},
    {"MatTransposeMatMult", gram, gram},
    {"MatMatMatMult", cube, cube},
    {"MatPtAP", galerkin, galerkin},
    {"MatRARt", restriction, restriction},
    {0},
};

const change neutral_changes[] = {
    {"MatConjugate", plain, conjugate},
    {"MatRealPart", plain, real_part},
#if PETSC_VERSION_GE(3, 20, 0)
    {"MatEliminateZeros", with_zeros, eliminate_zeros},
#endif
    {0},
};
