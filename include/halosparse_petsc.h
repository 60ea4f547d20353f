/* For programs that link the PETSc plug-in. One that loads it with -dll_append needs no header. */
#ifndef HALOSPARSE_PETSC_H
#define HALOSPARSE_PETSC_H

#include <petscsys.h>

#define MATAIJHSP "aijhsp"
#define MATSEQAIJHSP "seqaijhsp"
#define MATMPIAIJHSP "mpiaijhsp"
#define KSPHSP "hsp"
#define PCHSP "hsp"

/* Makes the types above known to PETSc. Every rank calls it, after PetscInitialize. */
PETSC_EXTERN __attribute__((visibility("default"))) PetscErrorCode hsp_petsc_register(void);

#endif
