#include "petsc/changes.h"

#include <petsc/private/petscimpl.h>

/* Both are functions attached to the Mat, so MatDuplicate copies the two together. */
static const char retrieve_name[] = "MatRetrieveValues_C";
static const char original_name[] = "HaloSparseOriginalRetrieveValues_C";

static PetscErrorCode retrieve_and_announce(Mat mat) {
    PetscUseMethod(mat, original_name, (Mat), (mat));
    return PetscObjectStateIncrease((PetscObject)mat);
}

PetscErrorCode announce_silent_changes(Mat mat) {
    PetscErrorCode (*retrieve)(Mat) = NULL;
    PetscCall(PetscObjectQueryFunction((PetscObject)mat, retrieve_name, &retrieve));
    if (retrieve != NULL && retrieve != retrieve_and_announce) {
        PetscCall(PetscObjectComposeFunction((PetscObject)mat, original_name, retrieve));
        PetscCall(
            PetscObjectComposeFunction((PetscObject)mat, retrieve_name, retrieve_and_announce));
    }
    return PETSC_SUCCESS;
}
