/* PETSc announces a change of a matrix by raising its state, and the mirrors go by that. This makes
 * the calls that change a matrix in silence raise it too. */
#ifndef HSP_PETSC_CHANGES_H
#define HSP_PETSC_CHANGES_H

#include "petsc/plugin.h"

/* For this Mat alone, and not its blocks. It may be called again. */
PetscErrorCode announce_silent_changes(Mat mat);

#endif
