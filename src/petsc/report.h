/* Reading the library's JSON reports, and showing them in PETSc's viewers. */
#ifndef HSP_PETSC_REPORT_H
#define HSP_PETSC_REPORT_H

#include "petsc/plugin.h"

/* Copies out a string or a whole number. */
PetscErrorCode report_text(const char *json, const char *key, char *text, size_t size);
PetscErrorCode report_view(const char *json, const char *key, PetscViewer viewer);
/* The preconditioner, with the levels of multigrid. */
PetscErrorCode precond_view(hsp_solver *solver, PetscViewer viewer);
/* Collective. The format, device, transport and threads in use. */
PetscErrorCode matrix_view(hsp_context *context, hsp_matrix *matrix, PetscViewer viewer);

#endif
