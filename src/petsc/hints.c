#include "petsc/hints.h"

typedef hsp_status space_setter(hsp_matrix *matrix, int k, const double *vectors);

static PetscErrorCode identify(void *object, PetscObjectId *identity) {
    *identity = 0;
    return object ? PetscObjectGetId((PetscObject)object, identity) : PETSC_SUCCESS;
}

static PetscErrorCode count_vectors(MatNullSpace space, PetscInt *count) {
    PetscBool constant = PETSC_FALSE;
    *count = 0;
    if (space != NULL) {
        PetscCall(MatNullSpaceGetVecs(space, &constant, count, NULL));
    }
    *count += constant;
    return PETSC_SUCCESS;
}

/* Row-major, with the constant last. */
static PetscErrorCode tabulate(MatNullSpace space, int64_t rows, PetscInt k, double *table) {
    PetscInt stored;
    const Vec *vectors;
    PetscCall(MatNullSpaceGetVecs(space, NULL, &stored, &vectors));
    for (PetscInt column = 0; column < stored; column++) {
        const double *values;
        PetscCall(VecGetArrayRead(vectors[column], &values));
        for (int64_t row = 0; row < rows; row++) {
            table[row * k + column] = values[row];
        }
        PetscCall(VecRestoreArrayRead(vectors[column], &values));
    }
    for (int64_t row = 0; stored < k && row < rows; row++) {
        table[row * k + stored] = 1;
    }
    return PETSC_SUCCESS;
}

static PetscErrorCode give_space(const mirror *owner, MatNullSpace space, space_setter *set,
                                 PetscObjectId *given) {
    PetscObjectId identity;
    PetscCall(identify(space, &identity));
    if (identity == *given) {
        return PETSC_SUCCESS;
    }
    const int64_t rows = hsp_matrix_local_size(owner->matrix, HSP_AXIS_ROWS);
    PetscInt k;
    double *table;
    PetscCall(count_vectors(space, &k));
    PetscCall(PetscMalloc1(rows * k, &table));
    PetscCall(space ? tabulate(space, rows, k, table) : PETSC_SUCCESS);
    const hsp_status status = set(owner->matrix, (int)k, table);
    PetscCall(PetscFree(table));
    LIBRARY_CALL(PETSC_COMM_SELF, status);
    *given = identity;
    return PETSC_SUCCESS;
}

static PetscErrorCode give_coordinates(const mirror *owner, Vec coordinates) {
    if (coordinates == NULL) {
        LIBRARY_CALL(PETSC_COMM_SELF, hsp_matrix_set_coordinates(owner->matrix, 0, 0, NULL));
        return PETSC_SUCCESS;
    }
    PetscInt dimensions;
    PetscInt length;
    const double *values;
    PetscCall(VecGetBlockSize(coordinates, &dimensions));
    PetscCall(VecGetLocalSize(coordinates, &length));
    PetscCall(VecGetArrayRead(coordinates, &values));
    const hsp_status status =
        hsp_matrix_set_coordinates(owner->matrix, (int)dimensions, length / dimensions, values);
    PetscCall(VecRestoreArrayRead(coordinates, &values));
    LIBRARY_CALL(COMM_OF(coordinates), status);
    return PETSC_SUCCESS;
}

PetscErrorCode null_space_of(Mat mat, bool transposed, MatNullSpace *space) {
    return transposed ? MatGetTransposeNullSpace(mat, space) : MatGetNullSpace(mat, space);
}

/* A null space with more vectors than a node has rows, as a floating solid's, holds all modes. */
static PetscErrorCode find_modes(const mirror *owner, Mat mat, MatNullSpace *modes) {
    MatNullSpace null_space;
    PetscInt count;
    PetscInt node_size;
    PetscCall(MatGetNearNullSpace(mat, modes));
    PetscCall(null_space_of(mat, owner->transposed, &null_space));
    PetscCall(count_vectors(null_space, &count));
    PetscCall(MatGetBlockSize(mat, &node_size));
    if (*modes == NULL && node_size > 1 && count > node_size && count <= LARGEST_NODE) {
        *modes = null_space;
    }
    return PETSC_SUCCESS;
}

PetscErrorCode give_modes(mirror *owner, Mat mat, Vec coordinates) {
    MatNullSpace modes;
    PetscObjectId identity;
    PetscCall(find_modes(owner, mat, &modes));
    PetscCall(give_space(owner, modes, hsp_matrix_set_near_null_space, &owner->given.modes));
    PetscCall(identify(coordinates, &identity));
    if (identity != owner->given.coordinates) {
        PetscCall(give_coordinates(owner, coordinates));
        owner->given.coordinates = identity;
    }
    return PETSC_SUCCESS;
}

PetscErrorCode give_null_space(mirror *owner, MatNullSpace space) {
    return give_space(owner, space, hsp_matrix_set_null_space, &owner->given.null_space);
}
