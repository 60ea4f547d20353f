/* Reading an assembled matrix. Entries come row by row, with ascending global columns. */
#ifndef HSP_PETSC_CSR_H
#define HSP_PETSC_CSR_H

#include "petsc/shared_context.h"

/* What changes with a matrix on this rank. The blocks count too, because MatAXPY and a caller who
 * holds one can change them and leave the state of the whole as it was. */
typedef struct stamp {
    int64_t pattern[3][2];
    int64_t values[3];
    int64_t entries;
} stamp;

PetscErrorCode csr_stamp(Mat mat, stamp *now);
/* From now on, each call of PETSc's that changes the matrix or its blocks moves the stamp. */
PetscErrorCode csr_watch(Mat mat);
/* All are collective. The first gives what the others take: the matrix itself, or the entries of a
 * BAIJ or SBAIJ one. The caller destroys that. */
PetscErrorCode csr_as_aij(Mat mat, Mat *aij);
PetscErrorCode csr_to_matrix(Mat mat, const shared_context *shared, const char *options,
                             hsp_matrix **matrix);
PetscErrorCode csr_to_rows(Mat mat, bool transposed, hsp_context *context, hsp_rows **rows);
/* `by_rows` says that the matrix was made from csr_to_rows. */
PetscErrorCode csr_to_values(Mat mat, const shared_context *shared, bool by_rows,
                             hsp_matrix *matrix);

#endif
