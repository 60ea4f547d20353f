#include "petsc/mirror.h"

#include "petsc/options.h"
#include "petsc/report.h"

static const char list_name[] = "HaloSparse mirrors";

static void release_matrix(mirror *self) {
    hsp_matrix_destroy(self->matrix);
    hsp_rows_destroy(self->renumbered);
    self->matrix = NULL;
    self->renumbered = NULL;
    memset(&self->given, 0, sizeof self->given);
}

PetscErrorCode mirror_create(PetscObject owner, bool transposed, const char *matrix_options,
                             const char *partition_options, mirror **made) {
    const shared_context *shared;
    PetscCall(shared_context_get(owner, &shared));
    PetscCall(PetscNew(made));
    **made = (mirror){.shared = shared, .transposed = transposed};
    PetscCall(PetscStrallocpy(matrix_options, &(*made)->matrix_options));
    return PetscStrallocpy(partition_options, &(*made)->partition_options);
}

PetscErrorCode mirror_destroy(mirror *self) {
    if (self == NULL) {
        return PETSC_SUCCESS;
    }
    staging_release(&self->x);
    staging_release(&self->y);
    release_matrix(self);
    PetscCall(PetscFree(self->matrix_options));
    PetscCall(PetscFree(self->partition_options));
    return PetscFree(self);
}

static PetscErrorCode destroy_list(void *list) {
#if PETSC_VERSION_GE(3, 23, 0)
    list = *(void **)list;
#endif
    for (mirror *self = list, *next; self != NULL; self = next) {
        next = self->next;
        PetscCall(mirror_destroy(self));
    }
    return PETSC_SUCCESS;
}

static PetscErrorCode first_mirror(Mat mat, mirror **first) {
    PetscContainer container;
    *first = NULL;
    PetscCall(PetscObjectQuery((PetscObject)mat, list_name, (PetscObject *)&container));
    return container ? PetscContainerGetPointer(container, (void **)first) : PETSC_SUCCESS;
}

static PetscErrorCode start_list(Mat mat, mirror *first) {
    PetscContainer container;
    PetscCall(PetscContainerCreate(COMM_OF(mat), &container));
    PetscCall(PetscContainerSetPointer(container, first));
#if PETSC_VERSION_GE(3, 23, 0)
    PetscCall(PetscContainerSetCtxDestroy(container, (PetscCtxDestroyFn *)destroy_list));
#else
    PetscCall(PetscContainerSetUserDestroy(container, destroy_list));
#endif
    PetscCall(PetscObjectCompose((PetscObject)mat, list_name, (PetscObject)container));
    return PetscContainerDestroy(&container);
}

PetscErrorCode mirror_drop_all(Mat mat) {
    return PetscObjectCompose((PetscObject)mat, list_name, NULL);
}

static bool comes_from_rows(const mirror *self) {
    return self->transposed || self->partition_options[0] != '\0';
}

static PetscErrorCode build(mirror *self, Mat mat) {
    release_matrix(self);
    const bool partition = self->partition_options[0] != '\0';
    if (!comes_from_rows(self)) {
        return csr_to_matrix(mat, self->shared, self->matrix_options, &self->matrix);
    }
    hsp_rows *rows;
    int ranks;
    PetscCallMPI(MPI_Comm_size(COMM_OF(mat), &ranks));
    PetscCall(csr_to_rows(mat, self->transposed, self->shared->context, &rows));
    hsp_status status = partition ? hsp_rows_partition(rows, self->partition_options) : HSP_OK;
    if (status == HSP_OK) {
        status = hsp_matrix_create(rows, self->matrix_options, &self->matrix);
    }
    if (partition && ranks > 1) {
        self->renumbered = rows;
    } else {
        hsp_rows_destroy(rows);
    }
    LIBRARY_CALL(COMM_OF(mat), status);
    return PETSC_SUCCESS;
}

/* One rank may be alone in seeing a change, so the ranks agree on the greatest. */
PetscErrorCode mirror_refresh(mirror *self, Mat mat) {
    enum {
        NOTHING,
        VALUES,
        PATTERN
    };
    stamp now;
    PetscCall(csr_stamp(mat, &now));
    int change = memcmp(now.values, self->stamp.values, sizeof now.values) ? VALUES : NOTHING;
    if (self->matrix == NULL || now.entries != self->stamp.entries ||
        memcmp(now.pattern, self->stamp.pattern, sizeof now.pattern) != 0) {
        change = PATTERN;
    }
    PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, &change, 1, MPI_INT, MPI_MAX, COMM_OF(mat)));
    if (change == NOTHING) {
        return PETSC_SUCCESS;
    }
    PetscCall(csr_watch(mat));
    PetscCall(PetscLogEventBegin(change == PATTERN ? events.set_up : events.update, mat, 0, 0, 0));
    Mat aij;
    PetscCall(csr_as_aij(mat, &aij));
    const PetscErrorCode error =
        change == PATTERN ? build(self, aij)
                          : csr_to_values(aij, self->shared, comes_from_rows(self), self->matrix);
    PetscCall(MatDestroy(&aij));
    PetscCall(error);
    PetscCall(PetscLogEventEnd(change == PATTERN ? events.set_up : events.update, mat, 0, 0, 0));
    self->stamp = now;
    self->zero_on_diagonal = PETSC_BOOL3_UNKNOWN;
    return PETSC_SUCCESS;
}

PetscErrorCode mirror_for_solves(Mat mat, bool transposed, const char *matrix_options,
                                 const char *partition_options, mirror **found) {
    mirror *last = NULL;
    mirror *self;
    PetscCall(first_mirror(mat, &self));
    while (self != NULL &&
           (self->transposed != transposed || strcmp(self->matrix_options, matrix_options) != 0 ||
            strcmp(self->partition_options, partition_options) != 0)) {
        last = self;
        self = self->next;
    }
    if (self == NULL) {
        PetscCall(
            mirror_create((PetscObject)mat, transposed, matrix_options, partition_options, &self));
        if (last != NULL) {
            last->next = self;
        } else {
            PetscCall(start_list(mat, self));
        }
    }
    *found = self;
    return mirror_refresh(self, mat);
}

static PetscErrorCode find_for_products(Mat mat, bool transposed, mirror **found) {
    PetscCall(first_mirror(mat, found));
    while (*found != NULL && !((*found)->for_products && (*found)->transposed == transposed)) {
        *found = (*found)->next;
    }
    return PETSC_SUCCESS;
}

PetscErrorCode mirror_for_products(Mat mat, bool transposed, mirror **found) {
    PetscCall(find_for_products(mat, transposed, found));
    if (*found != NULL) {
        return mirror_refresh(*found, mat);
    }
    char options[OPTIONS_SIZE];
    PetscCall(options_read((PetscObject)mat, "matrix", options));
    PetscCall(mirror_for_solves(mat, transposed, options, "", found));
    (*found)->for_products = true;
    return PETSC_SUCCESS;
}

PetscErrorCode mirror_view_products(Mat mat, PetscViewer viewer) {
    mirror *self;
    PetscCall(find_for_products(mat, false, &self));
    return self && self->matrix ? matrix_view(self->shared->context, self->matrix, viewer)
                                : PETSC_SUCCESS;
}
