/* What all parts of the plug-in share. */
#ifndef HSP_PETSC_PLUGIN_H
#define HSP_PETSC_PLUGIN_H

#include <halosparse.h>
#include <halosparse_petsc.h>
#include <petscksp.h>
#include <stdbool.h>

#if PETSC_VERSION_LT(3, 19, 0)
#define PETSC_SUCCESS 0
#endif
#if PETSC_VERSION_LT(3, 23, 0)
typedef PetscOptionItems *option_items;
#else
typedef PetscOptionItems option_items;
#endif

enum {
    LARGEST_NODE = 16 /* that the library takes, and the most modes */
};

/* The lines of -log_view. */
typedef struct plugin_events {
    PetscLogEvent set_up;
    PetscLogEvent update;
    PetscLogEvent stage;
    PetscLogEvent mult;
    PetscLogEvent mat_mult;
    PetscLogEvent solve;
} plugin_events;

extern plugin_events events;

PetscErrorCode error_code(hsp_status status);

/* Turns a failure of the library into PETSc's. comm holds the ranks that share the status. */
#define LIBRARY_CALL(comm, call)                                                                   \
    do {                                                                                           \
        const hsp_status status_ = (call);                                                         \
        PetscCheck(status_ == HSP_OK, comm, error_code(status_), "HaloSparse: %s",                 \
                   hsp_last_error());                                                              \
    } while (0)

#define COMM_OF(object) PetscObjectComm((PetscObject)(object))

PetscErrorCode create_sequential_mat(Mat mat);
PetscErrorCode create_parallel_mat(Mat mat);
PetscErrorCode create_ksp(KSP ksp);
PetscErrorCode create_pc(PC pc);
/* PETSc asks this about each MatProduct with an aijhsp operand that it has no routine for. */
PetscErrorCode choose_product(Mat result);

#endif
