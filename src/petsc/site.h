/* A communicator's context. All of its matrices and solvers share one, GAMG's levels included. */
#ifndef HSP_PETSC_SITE_H
#define HSP_PETSC_SITE_H

#include "petsc/plugin.h"

typedef struct site {
    hsp_context *context;
    bool host_memory; /* the device works on ordinary memory */
    bool petsc_gpu;   /* the device is the GPU that holds PETSc's vectors */
} site;

/* Collective. The site lasts as long as any PETSc object on the same communicator. */
PetscErrorCode site_get(PetscObject object, const site **found);
/* Orders our work and PETSc's, both ways. */
PetscErrorCode site_join_streams(const site *self);

#endif
