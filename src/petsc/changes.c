#include "petsc/changes.h"

#include <petsc/private/petscimpl.h>

/* Each call is a function attached to the Mat. The original is attached beside its replacement, so
 * MatDuplicate copies the two together. */
static const char original_retrieve[] = "HaloSparseOriginalRetrieveValues_C";
static const char original_restore[] = "HaloSparseOriginalRestoreArray_C";

typedef void any_function(void);

static PetscErrorCode retrieve_and_announce(Mat mat) {
    PetscUseMethod(mat, original_retrieve, (Mat), (mat));
    return PetscObjectStateIncrease((PetscObject)mat);
}

static PetscErrorCode restore_and_announce(Mat mat, PetscScalar **array) {
    PetscUseMethod(mat, original_restore, (Mat, PetscScalar **), (mat, array));
    return PetscObjectStateIncrease((PetscObject)mat);
}

static PetscErrorCode replace(Mat mat, const char *name, const char *original_name,
                              any_function *replacement) {
    any_function *found = NULL;
    PetscCall(PetscObjectQueryFunction((PetscObject)mat, name, &found));
    if (found != NULL && found != replacement) {
        PetscCall(PetscObjectComposeFunction((PetscObject)mat, original_name, found));
        PetscCall(PetscObjectComposeFunction((PetscObject)mat, name, replacement));
    }
    return PETSC_SUCCESS;
}

PetscErrorCode announce_silent_changes(Mat mat) {
    any_function *restore = (any_function *)restore_and_announce;
    PetscCall(replace(mat, "MatRetrieveValues_C", original_retrieve,
                      (any_function *)retrieve_and_announce));
    PetscCall(replace(mat, "MatSeqBAIJRestoreArray_C", original_restore, restore));
    return replace(mat, "MatSeqSBAIJRestoreArray_C", original_restore, restore);
}
