/* What a PETSc program tells multigrid beside the entries: the places of the nodes, a near-null
 * space and a null space. */
#ifndef HSP_PETSC_HINTS_H
#define HSP_PETSC_HINTS_H

#include "petsc/mirror.h"

/* All are collective, and do nothing if the mirror has these objects already. NULL is none. */

/* The coordinates have a block for each node. A near-null space of the matrix takes their place. */
PetscErrorCode give_modes(mirror *owner, Mat mat, Vec coordinates);
PetscErrorCode give_null_space(mirror *owner, MatNullSpace space);

PetscErrorCode null_space_of(Mat mat, bool transposed, MatNullSpace *space);

#endif
