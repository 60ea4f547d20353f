/* A Vec or a dense Mat as the library wants it: in the device's memory and the mirror's numbering.
 * One that is there already is used in place, and any other is staged. */
#ifndef HSP_PETSC_OPERAND_H
#define HSP_PETSC_OPERAND_H

#include "petsc/mirror.h"

typedef enum operand_use {
    READ,
    WRITE,
    UPDATE
} operand_use;

typedef struct operand {
    void *data; /* column-major */
    int64_t ld;
    int k;

    const mirror *mirror;
    Vec vec;
    Mat dense;
    operand_use use;
    double *array; /* PETSc's */
    PetscInt rows;
    PetscInt array_ld;
    bool in_place;
} operand;

/* All are collective where the mirror is renumbered. */
PetscErrorCode operand_open(const mirror *owner, PetscObject object, operand_use use,
                            staging *buffer, operand *self);
PetscErrorCode operand_close(operand *self);
/* Copy a vector between the library's device memory and a Vec. */
PetscErrorCode vec_from_device(const mirror *owner, const void *data, Vec vec);
PetscErrorCode vec_to_device(const mirror *owner, Vec vec, void *data);

#endif
