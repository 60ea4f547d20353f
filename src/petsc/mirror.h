/* Our copy of a PETSc matrix, which follows its values and its pattern. Most hang on the Mat. */
#ifndef HSP_PETSC_MIRROR_H
#define HSP_PETSC_MIRROR_H

#include "petsc/csr.h"
#include "petsc/shared_context.h"

/* Device memory through which host arrays pass. */
typedef struct staging {
    hsp_context *context;
    void *memory;
    size_t bytes;
} staging;

typedef struct mirror {
    struct mirror *next; /* on the same Mat */
    const shared_context *shared;
    bool transposed;
    char *matrix_options;
    char *partition_options; /* empty to keep PETSc's distribution */
    bool for_products;

    hsp_matrix *matrix;
    hsp_rows *renumbered; /* NULL unless rows have moved */
    stamp stamp;
    PetscBool3 zero_on_diagonal;
    struct {
        PetscObjectId coordinates;
        PetscObjectId modes;
        PetscObjectId null_space;
    } given; /* to the matrix, as hints.h has it; 0 for none */
    staging x, y;
} mirror;

/* All are collective. The first two give a mirror that is up to date and on PETSc's stream.
 * Products and solves with the same options share one. */
PetscErrorCode mirror_for_products(Mat mat, bool transposed, mirror **found);
PetscErrorCode mirror_for_solves(Mat mat, bool transposed, const char *matrix_options,
                                 const char *partition_options, mirror **found);
/* Describes the mirror for products, if there is one yet. */
PetscErrorCode mirror_view_products(Mat mat, PetscViewer viewer);
PetscErrorCode mirror_drop_all(Mat mat);

/* A mirror that is its owner's alone, and empty until it is refreshed. */
PetscErrorCode mirror_create(PetscObject owner, bool transposed, const char *matrix_options,
                             const char *partition_options, mirror **made);
PetscErrorCode mirror_refresh(mirror *self, Mat mat);
PetscErrorCode mirror_destroy(mirror *self);

void staging_release(staging *self);

#endif
