/* Solves by options, and their comparison. */
#ifndef HSP_TESTS_PETSC_SOLVES_H
#define HSP_TESTS_PETSC_SOLVES_H

#include "fixture.h"

KSP solver_for(Mat mat, const char *options);
KSPConvergedReason reason_of(KSP ksp);
PetscInt iterations_of(KSP ksp);
/* Two solvers of one matrix end for the same reason, within an iteration, at the same x. */
void assert_solve_alike(KSP ours, KSP theirs, PetscErrorCode (*solve)(KSP, Vec, Vec));
/* The same for fresh solvers: a method under PETSc's name, with further options for both. */
void assert_like_petsc(Mat mat, const char *method, const char *options);

#endif
