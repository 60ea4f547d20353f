#include "petsc/csr.h"

#include "petsc/changes.h"
#include "petsc/options.h"

#include <petsc/private/matimpl.h>

typedef struct block {
    Mat mat; /* NULL for the remote block of a sequential matrix */
    const PetscInt *offsets;
    const PetscInt *columns;
    const double *values;
    bool on_gpu; /* are the values, and a copy of the columns */
    const PetscInt *gpu_columns;
} block;

typedef struct blocks {
    block local;
    block remote;
    const PetscInt *ghosts; /* the global column of each remote one, ascending */
    PetscInt rows;
    PetscInt width;
    PetscInt first_column;
    int64_t entries;
    void *joined; /* the values of both, on the device */
    bool blocked; /* as BAIJ or SBAIJ, whose arrays we do not read */
} blocks;

static PetscErrorCode find_blocks(Mat mat, blocks *self) {
    PetscBool sequential;
    PetscBool parallel;
    PetscBool blocked;
    PetscBool parallel_blocks;
    PetscBool assembled;
    MatType type;
    PetscCall(MatGetType(mat, &type));
    PetscCall(PetscObjectBaseTypeCompare((PetscObject)mat, MATSEQAIJ, &sequential));
    PetscCall(PetscObjectBaseTypeCompare((PetscObject)mat, MATMPIAIJ, &parallel));
    PetscCall(MatAssembled(mat, &assembled));
    PetscCall(PetscObjectBaseTypeCompare((PetscObject)mat, MATMPIBAIJ, &parallel_blocks));
    PetscCall(PetscObjectBaseTypeCompareAny((PetscObject)mat, &blocked, MATSEQBAIJ, MATMPIBAIJ,
                                            MATSEQSBAIJ, MATMPISBAIJ, ""));
    PetscCheck((sequential || parallel || blocked) && assembled, COMM_OF(mat), PETSC_ERR_SUP,
               "HaloSparse needs an assembled AIJ, BAIJ or SBAIJ matrix, and this is %s %s",
               assembled ? "a" : "an unassembled", type ? type : "matrix");
    *self = (blocks){.local.mat = mat, .blocked = blocked};
    if (parallel) {
        PetscCall(MatMPIAIJGetSeqAIJ(mat, &self->local.mat, &self->remote.mat, &self->ghosts));
    } else if (parallel_blocks) {
        PetscCall(MatMPIBAIJGetSeqBAIJ(mat, &self->local.mat, &self->remote.mat, NULL));
    } else if (blocked) {
        PetscCall(MatGetDiagonalBlock(mat, &self->local.mat));
    }
    PetscCall(MatGetLocalSize(mat, &self->rows, &self->width));
    PetscCall(MatGetOwnershipRangeColumn(mat, &self->first_column, NULL));
    MatInfo info;
    PetscCall(MatGetInfo(mat, MAT_LOCAL, &info));
    self->entries = (int64_t)info.nz_used;
    return PETSC_SUCCESS;
}

PetscErrorCode csr_stamp(Mat mat, stamp *now) {
    blocks self;
    PetscCall(find_blocks(mat, &self));
    *now = (stamp){.entries = self.entries};
    const Mat parts[] = {mat, self.local.mat, self.remote.mat};
    for (int i = 0; i < 3 && parts[i] != NULL; i++) {
        PetscObjectId identity;
        PetscObjectState pattern;
        PetscObjectState values;
        PetscCall(PetscObjectGetId((PetscObject)parts[i], &identity));
        PetscCall(MatGetNonzeroState(parts[i], &pattern));
        PetscCall(PetscObjectStateGet((PetscObject)parts[i], &values));
        now->pattern[i][0] = identity;
        /* PETSc sees a new pattern whenever it shifts an empty block, also in the whole. */
        now->pattern[i][1] = i > 0 && self.entries > 0 ? pattern : 0;
        now->values[i] = values;
    }
    return PETSC_SUCCESS;
}

PetscErrorCode csr_watch(Mat mat) {
    blocks self;
    PetscCall(find_blocks(mat, &self));
    const Mat parts[] = {mat, self.local.mat, self.remote.mat};
    for (int i = 0; i < 3 && parts[i] != NULL; i++) {
        PetscCall(announce_silent_changes(parts[i]));
    }
    return PETSC_SUCCESS;
}

/* Converting a parallel matrix takes it apart and assembles it again, which voids the pointers that
 * a colouring keeps into it. So a copy is converted, which must be free to take its entries back.
 */
PetscErrorCode csr_as_aij(Mat mat, Mat *aij) {
    blocks self;
    PetscCall(find_blocks(mat, &self));
    if (!self.blocked) {
        *aij = mat;
        return PetscObjectReference((PetscObject)mat);
    }
    PetscCall(MatDuplicate(mat, MAT_COPY_VALUES, aij));
    PetscCall(MatSetOption(*aij, MAT_NEW_NONZERO_LOCATIONS, PETSC_TRUE));
    return MatConvert(*aij, MATAIJ, MAT_INPLACE_MATRIX, aij);
}

static PetscErrorCode open_block(block *self) {
    if (self->mat != NULL) {
        PetscInt rows;
        PetscBool done;
        PetscCall(MatGetRowIJ(self->mat, 0, PETSC_FALSE, PETSC_FALSE, &rows, &self->offsets,
                              &self->columns, &done));
        PetscCheck(done, PETSC_COMM_SELF, PETSC_ERR_SUP, "HaloSparse cannot read the pattern");
        PetscCall(self->on_gpu ? PETSC_SUCCESS : MatSeqAIJGetArrayRead(self->mat, &self->values));
    }
    return PETSC_SUCCESS;
}

static PetscErrorCode close_block(block *self) {
    if (self->mat != NULL) {
        PetscInt rows;
        PetscBool done;
        PetscCall(self->on_gpu ? PETSC_SUCCESS
                               : MatSeqAIJRestoreArrayRead(self->mat, &self->values));
        PetscCall(MatRestoreRowIJ(self->mat, 0, PETSC_FALSE, PETSC_FALSE, &rows, &self->offsets,
                                  &self->columns, &done));
    }
    return PETSC_SUCCESS;
}

/* Whether the newest values are on our GPU. If only the host has them, asking for the device's
 * would make PETSc keep a copy there too. */
static PetscErrorCode is_on_gpu(Mat mat, const shared_context *shared, bool *answer) {
    PetscBool cusparse;
    PetscCall(PetscObjectTypeCompare((PetscObject)mat, MATSEQAIJCUSPARSE, &cusparse));
    *answer = cusparse && shared->petsc_gpu && sizeof(PetscInt) == sizeof(int);
#if PetscDefined(HAVE_DEVICE) /* otherwise a Mat lacks these fields */
    *answer = *answer && !mat->boundtocpu && PetscOffloadDevice(mat->offloadmask);
#endif
    return PETSC_SUCCESS;
}

/* Opens a block with its values wherever they are. The offsets always come from the host, since
 * those on the GPU may leave out empty rows. */
static PetscErrorCode open_in_place(block *self, PetscInt rows, const shared_context *shared) {
    PetscCall(is_on_gpu(self->mat, shared, &self->on_gpu));
    PetscCall(open_block(self));
    if (self->on_gpu && self->offsets[rows] > 0) {
        PetscScalar *values;
        PetscCall(MatSeqAIJGetCSRAndMemType(self->mat, NULL, &self->gpu_columns, &values, NULL));
        self->values = values;
    }
    return shared_context_join_streams(shared);
}

/* A row is its remote entries on the left, its local ones, and its remote ones on the right. */
static void merge_row(const blocks *self, PetscInt row, int64_t *offsets, int64_t *columns,
                      double *values) {
    PetscInt local = self->local.offsets[row];
    const PetscInt local_end = self->local.offsets[row + 1];
    PetscInt remote = self->remote.mat ? self->remote.offsets[row] : 0;
    const PetscInt remote_end = self->remote.mat ? self->remote.offsets[row + 1] : 0;
    const int64_t end = (int64_t)local_end + remote_end;
    for (int64_t entry = (int64_t)local + remote; entry < end; entry++) {
        const PetscInt ghost = remote < remote_end ? self->ghosts[self->remote.columns[remote]] : 0;
        const bool is_remote =
            remote < remote_end && (ghost < self->first_column || local == local_end);
        if (columns != NULL) {
            columns[entry] = is_remote ? ghost : self->first_column + self->local.columns[local];
        }
        if (values != NULL) {
            values[entry] = is_remote ? self->remote.values[remote] : self->local.values[local];
        }
        remote += is_remote;
        local += !is_remote;
    }
    if (offsets != NULL) {
        offsets[row + 1] = end;
    }
}

/* The blocks must be open. Each array may be NULL. */
static void merge(const blocks *self, int64_t *offsets, int64_t *columns, double *values) {
    if (offsets != NULL) {
        offsets[0] = 0;
    }
#pragma omp parallel for if (self->entries > 100000)
    for (PetscInt row = 0; row < self->rows; row++) {
        merge_row(self, row, offsets, columns, values);
    }
}

/* Gives the values of the local block and then those of the remote one. If there is one, they are
 * copied end to end onto the device, from wherever each is. */
static PetscErrorCode open_values(blocks *self, const shared_context *shared,
                                  const double **values) {
    PetscCall(open_in_place(&self->local, self->rows, shared));
    *values = self->local.values;
    if (self->remote.mat == NULL) {
        return PETSC_SUCCESS;
    }
    PetscCall(open_in_place(&self->remote, self->rows, shared));
    hsp_context *context = shared->context;
    const size_t local = self->local.offsets[self->rows] * sizeof(double);
    const size_t remote = self->remote.offsets[self->rows] * sizeof(double);
    LIBRARY_CALL(PETSC_COMM_SELF, hsp_alloc(context, local + remote, &self->joined));
    LIBRARY_CALL(PETSC_COMM_SELF, hsp_copy(context, self->joined, self->local.values, local));
    LIBRARY_CALL(PETSC_COMM_SELF,
                 hsp_copy(context, (char *)self->joined + local, self->remote.values, remote));
    *values = self->joined;
    return PETSC_SUCCESS;
}

static PetscErrorCode close_values(blocks *self, const shared_context *shared) {
    if (self->joined != NULL) {
        hsp_free(shared->context, self->joined);
    }
    PetscCall(close_block(&self->remote));
    return close_block(&self->local);
}

/* On one rank the library reads PETSc's own pattern. On several, the two are merged first. */
PetscErrorCode csr_to_matrix(Mat mat, const shared_context *shared, const char *options,
                             hsp_matrix **matrix) {
    blocks self;
    int ranks;
    const double *values;
    PetscCall(find_blocks(mat, &self));
    PetscCallMPI(MPI_Comm_size(COMM_OF(mat), &ranks));
    char all[OPTIONS_SIZE + 96];
    PetscCall(PetscSNPrintf(all, sizeof all,
                            "%s index-bits=%d index-base=0 value-bits=64 value-order=own-first",
                            options, ranks == 1 ? 8 * (int)sizeof(PetscInt) : 64));
    PetscCall(open_values(&self, shared, &values));
    hsp_status status;
    if (ranks == 1) {
        const block *local = &self.local;
        status = hsp_matrix_from_csr(shared->context, self.rows, self.width, local->offsets,
                                     local->gpu_columns ? local->gpu_columns : local->columns,
                                     values, all, matrix);
    } else {
        int64_t *offsets;
        int64_t *columns;
        PetscCall(PetscMalloc2(self.rows + 1, &offsets, self.entries, &columns));
        merge(&self, offsets, columns, NULL);
        status = hsp_matrix_from_csr(shared->context, self.rows, self.width, offsets, columns,
                                     values, all, matrix);
        PetscCall(PetscFree2(offsets, columns));
    }
    PetscCall(close_values(&self, shared));
    LIBRARY_CALL(COMM_OF(mat), status);
    return PETSC_SUCCESS;
}

/* On the host, in the order of the rows. */
static PetscErrorCode merge_all(blocks *self, int64_t *offsets, int64_t *columns, double *values) {
    PetscCall(open_block(&self->local));
    PetscCall(open_block(&self->remote));
    merge(self, offsets, columns, values);
    PetscCall(close_block(&self->remote));
    return close_block(&self->local);
}

PetscErrorCode csr_to_rows(Mat mat, bool transposed, hsp_context *context, hsp_rows **rows) {
    blocks self;
    PetscInt first_row;
    PetscCall(find_blocks(mat, &self));
    PetscCall(MatGetOwnershipRange(mat, &first_row, NULL));
    int64_t *offsets;
    int64_t *columns;
    int64_t *entry_rows;
    double *values;
    PetscCall(PetscMalloc4(self.rows + 1, &offsets, self.entries, &columns, self.entries, &values,
                           transposed ? self.entries : 0, &entry_rows));
    PetscCall(merge_all(&self, offsets, columns, values));
    for (PetscInt row = 0; transposed && row < self.rows; row++) {
        for (int64_t entry = offsets[row]; entry < offsets[row + 1]; entry++) {
            entry_rows[entry] = first_row + row;
        }
    }
    const hsp_status status =
        transposed
            ? hsp_rows_from_coo(context, self.width, self.rows, self.entries, columns, entry_rows,
                                values, rows)
            : hsp_rows_from_csr(context, self.rows, self.width, offsets, columns, values, rows);
    PetscCall(PetscFree4(offsets, columns, values, entry_rows));
    LIBRARY_CALL(COMM_OF(mat), status);
    return PETSC_SUCCESS;
}

PetscErrorCode csr_to_values(Mat mat, const shared_context *shared, bool by_rows,
                             hsp_matrix *matrix) {
    blocks self;
    PetscCall(find_blocks(mat, &self));
    hsp_status status;
    if (by_rows && self.remote.mat != NULL) {
        double *values;
        PetscCall(PetscMalloc1(self.entries, &values));
        PetscCall(merge_all(&self, NULL, NULL, values));
        status = hsp_matrix_set_values(matrix, values);
        PetscCall(PetscFree(values));
    } else {
        const double *values;
        PetscCall(open_values(&self, shared, &values));
        status = hsp_matrix_set_values(matrix, values);
        PetscCall(close_values(&self, shared));
    }
    LIBRARY_CALL(COMM_OF(mat), status);
    return PETSC_SUCCESS;
}
