/* The entry points. */
#include "petsc/plugin.h"

#include <omp.h>

plugin_events events;

PetscErrorCode error_code(hsp_status status) {
    switch (status) {
    case HSP_ERROR_INPUT:
        return PETSC_ERR_ARG_WRONG;
    case HSP_ERROR_DECLINED:
        return PETSC_ERR_SUP;
    case HSP_ERROR_UNAVAILABLE:
        return PETSC_ERR_SUP_SYS;
    default:
        /* Not PETSC_ERR_MEM, whose handler replaces the message. */
        return PETSC_ERR_LIB;
    }
}

/* A PETSc program is launched with a rank on each core and no thought of OpenMP, which would then
 * give every rank a thread on every core. */
static PetscErrorCode share_cores(void) {
    MPI_Comm node;
    int ranks;
    PetscCallMPI(
        MPI_Comm_split_type(PETSC_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node));
    PetscCallMPI(MPI_Comm_size(node, &ranks));
    PetscCallMPI(MPI_Comm_free(&node));
    const char *asked = getenv("OMP_NUM_THREADS");
    if ((asked == NULL || *asked == '\0') && omp_get_max_threads() == omp_get_num_procs()) {
        omp_set_num_threads(PetscMax(omp_get_num_procs() / ranks, 1));
    }
    return PETSC_SUCCESS;
}

PetscErrorCode hsp_petsc_register(void) {
    PetscCall(share_cores());
    PetscCall(MatRegisterRootName(MATAIJHSP, MATSEQAIJHSP, MATMPIAIJHSP));
    PetscCall(MatRegister(MATSEQAIJHSP, create_sequential_mat));
    PetscCall(MatRegister(MATMPIAIJHSP, create_parallel_mat));
    PetscCall(KSPRegister(KSPHSP, create_ksp));
    PetscCall(PCRegister(PCHSP, create_pc));

    PetscCall(PetscLogEventRegister("HSPSetUp", MAT_CLASSID, &events.set_up));
    PetscCall(PetscLogEventRegister("HSPUpdate", MAT_CLASSID, &events.update));
    PetscCall(PetscLogEventRegister("HSPStage", MAT_CLASSID, &events.stage));
    PetscCall(PetscLogEventRegister("HSPMult", MAT_CLASSID, &events.mult));
    PetscCall(PetscLogEventRegister("HSPMatMult", MAT_CLASSID, &events.mat_mult));
    PetscCall(PetscLogEventRegister("HSPSolve", KSP_CLASSID, &events.solve));
    return PETSC_SUCCESS;
}

/* What -dll_append calls in a file named libhsp_petsc.so. */
__attribute__((visibility("default"))) PetscErrorCode PetscDLLibraryRegister_hsp_petsc(void) {
    return hsp_petsc_register();
}
