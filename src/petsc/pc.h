/* The PC type hsp: the library's preconditioners. A KSP of type hsp can take one into its own
 * solver, and so into its graph. For any other, the PC has a solver that only preconditions. */
#ifndef HSP_PETSC_PC_H
#define HSP_PETSC_PC_H

#include "petsc/mirror.h"
#include "petsc/options.h"

/* What a solver needs to be the PC. */
typedef struct pc_recipe {
    const char *precond;
    char options[OPTIONS_SIZE + 64];
} pc_recipe;

/* Tells a PC, of any type, that a KSP may take it in. Its own set-up then waits for a first use. */
PetscErrorCode pc_defer_set_up(PC pc);

/* Collective. For a PC of ours. If a solver on this mirror of its operator can be it, gives the
 * mirror its modes and writes the recipe. */
PetscErrorCode pc_lend(PC pc, mirror *owner, pc_recipe *recipe);

#endif
