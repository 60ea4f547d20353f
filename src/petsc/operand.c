#include "petsc/operand.h"

/* Rows change ranks on the host. Otherwise an array is welcome wherever PETSc has it, if our device
 * is PETSc's GPU. */
static bool takes_any_memory(const operand *self) {
    return self->mirror->shared->petsc_gpu && self->mirror->renumbered == NULL;
}

/* PETSc has a pair of calls for each kind of object, each use, and each kind of memory. */
#define BY_USE(prefix, suffix, object, ...)                                                        \
    (self->use == READ    ? prefix##Read##suffix(object, (const double **)__VA_ARGS__)             \
     : self->use == WRITE ? prefix##Write##suffix(object, __VA_ARGS__)                             \
                          : prefix##suffix(object, __VA_ARGS__))

static PetscErrorCode get_array(operand *self, PetscMemType *memory) {
    if (self->vec != NULL) {
        return takes_any_memory(self)
                   ? BY_USE(VecGetArray, AndMemType, self->vec, &self->array, memory)
                   : BY_USE(VecGetArray, , self->vec, &self->array);
    }
#if PETSC_VERSION_GE(3, 19, 0)
    if (takes_any_memory(self)) {
        return BY_USE(MatDenseGetArray, AndMemType, self->dense, &self->array, memory);
    }
#endif
    return BY_USE(MatDenseGetArray, , self->dense, &self->array);
}

static PetscErrorCode restore_array(operand *self) {
    PetscCall(shared_context_join_streams(self->mirror->shared));
    if (self->vec != NULL) {
        return takes_any_memory(self) ? BY_USE(VecRestoreArray, AndMemType, self->vec, &self->array)
                                      : BY_USE(VecRestoreArray, , self->vec, &self->array);
    }
#if PETSC_VERSION_GE(3, 19, 0)
    if (takes_any_memory(self)) {
        return BY_USE(MatDenseRestoreArray, AndMemType, self->dense, &self->array);
    }
#endif
    return BY_USE(MatDenseRestoreArray, , self->dense, &self->array);
}

static PetscErrorCode borrow(const mirror *owner, PetscObject object, operand_use use,
                             operand *self) {
    *self = (operand){.mirror = owner, .use = use, .k = 1};
    PetscClassId kind;
    PetscCall(PetscObjectGetClassId(object, &kind));
    if (kind == VEC_CLASSID) {
        self->vec = (Vec)object;
        PetscCall(VecGetLocalSize(self->vec, &self->rows));
        self->array_ld = self->rows;
    } else {
        PetscInt columns;
        self->dense = (Mat)object;
        PetscCall(MatGetLocalSize(self->dense, &self->rows, NULL));
        PetscCall(MatGetSize(self->dense, NULL, &columns));
        PetscCall(PetscMPIIntCast(columns, &self->k));
        PetscCall(MatDenseGetLDA(self->dense, &self->array_ld));
    }
    PetscMemType memory = PETSC_MEMTYPE_HOST;
    PetscCall(get_array(self, &memory));
    self->in_place =
        owner->renumbered == NULL && (owner->shared->host_memory || PetscMemTypeDevice(memory));
    return shared_context_join_streams(owner->shared);
}

static int64_t device_rows(const operand *self) {
    const hsp_rows *rows = self->mirror->renumbered;
    return rows ? hsp_rows_local_size(rows, HSP_AXIS_ROWS) : self->rows;
}

/* Moves one column. Only square matrices are renumbered, and their two axes alike. */
static hsp_status move(const operand *self, double *array, double *moved, double *data, bool in) {
    hsp_context *context = self->mirror->shared->context;
    const hsp_rows *rows = self->mirror->renumbered;
    const size_t bytes = device_rows(self) * sizeof *data;
    if (rows == NULL) {
        return in ? hsp_copy(context, data, array, bytes) : hsp_copy(context, array, data, bytes);
    }
    if (in) {
        const hsp_status status = hsp_rows_to_partition(rows, HSP_AXIS_ROWS, 1, array, moved);
        return status == HSP_OK ? hsp_copy(context, data, moved, bytes) : status;
    }
    const hsp_status status = hsp_copy(context, moved, data, bytes);
    return status == HSP_OK ? hsp_rows_from_partition(rows, HSP_AXIS_ROWS, 1, moved, array)
                            : status;
}

static PetscErrorCode move_columns(const operand *self, double *data, bool in) {
    const int64_t rows = device_rows(self);
    double *moved;
    PetscCall(PetscLogEventBegin(events.stage, 0, 0, 0, 0));
    PetscCall(PetscMalloc1(self->mirror->renumbered ? rows : 0, &moved));
    for (int64_t column = 0; column < self->k; column++) {
        double *array = self->rows > 0 ? self->array + column * self->array_ld : NULL;
        LIBRARY_CALL(PETSC_COMM_SELF,
                     move(self, array, moved, rows > 0 ? data + column * rows : NULL, in));
    }
    PetscCall(PetscFree(moved));
    PetscCall(PetscLogEventEnd(events.stage, 0, 0, 0, 0));
    return PETSC_SUCCESS;
}

void staging_release(staging *self) {
    if (self->context != NULL) {
        hsp_free(self->context, self->memory);
    }
    *self = (staging){0};
}

PetscErrorCode operand_open(const mirror *owner, PetscObject object, operand_use use,
                            staging *buffer, operand *self) {
    PetscCall(borrow(owner, object, use, self));
    if (self->in_place) {
        self->data = self->array;
        self->ld = PetscMax(self->array_ld, 1);
        return PETSC_SUCCESS;
    }
    const size_t bytes = device_rows(self) * self->k * sizeof(double);
    if (buffer->bytes < bytes) {
        staging_release(buffer);
        buffer->context = owner->shared->context;
        LIBRARY_CALL(PETSC_COMM_SELF, hsp_alloc(buffer->context, bytes, &buffer->memory));
        buffer->bytes = bytes;
    }
    self->data = buffer->memory;
    self->ld = PetscMax(device_rows(self), 1);
    return use == WRITE ? PETSC_SUCCESS : move_columns(self, self->data, true);
}

PetscErrorCode operand_close(operand *self) {
    if (!self->in_place && self->use != READ) {
        PetscCall(move_columns(self, self->data, false));
    }
    return restore_array(self);
}

PetscErrorCode vec_from_device(const mirror *owner, const void *data, Vec vec) {
    operand self;
    PetscCall(borrow(owner, (PetscObject)vec, WRITE, &self));
    PetscCall(move_columns(&self, (double *)data, false));
    return restore_array(&self);
}

PetscErrorCode vec_to_device(const mirror *owner, Vec vec, void *data) {
    operand self;
    PetscCall(borrow(owner, (PetscObject)vec, READ, &self));
    PetscCall(move_columns(&self, data, true));
    return restore_array(&self);
}
