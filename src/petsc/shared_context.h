/* A communicator's context. All of its matrices and solvers share one, GAMG's levels included. */
#ifndef HSP_PETSC_SHARED_CONTEXT_H
#define HSP_PETSC_SHARED_CONTEXT_H

#include "petsc/plugin.h"

typedef struct shared_context {
    hsp_context *context;
    bool host_memory; /* the device works on ordinary memory */
    bool petsc_gpu;   /* the device is the GPU that holds PETSc's vectors */
} shared_context;

/* Collective. It lasts as long as any PETSc object on the same communicator. */
PetscErrorCode shared_context_get(PetscObject object, const shared_context **found);
/* Orders our work and PETSc's, both ways. */
PetscErrorCode shared_context_join_streams(const shared_context *self);

#endif
