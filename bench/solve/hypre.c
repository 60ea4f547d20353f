/* hypre's BoomerAMG, as one V-cycle inside its PCG or BiCGStab, on the device that it was built
 * for. */
#include "contestants.h"

#include <HYPRE.h>
#include <HYPRE_parcsr_ls.h>
#include <stdio.h>
#include <stdlib.h>

#ifdef HYPRE_USING_CUDA
#include <cuda_runtime_api.h>

const char baseline_context_options[] = "device=cuda";

/* Its own sparse product is faster than cuSPARSE's, and its allocator needs a pool that keeps. */
static void choose_device(void) {
    HYPRE_SetMemoryLocation(HYPRE_MEMORY_DEVICE);
    HYPRE_SetExecutionPolicy(HYPRE_EXEC_DEVICE);
    HYPRE_SetSpGemmUseVendor(0);
    HYPRE_SetUseGpuRand(1);
    int gpu = 0;
    cudaMemPool_t pool;
    uint64_t kept = UINT64_MAX;
    if (cudaGetDevice(&gpu) != cudaSuccess || cudaDeviceGetMemPool(&pool, gpu) != cudaSuccess ||
        cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &kept) != cudaSuccess) {
        give_up("cannot set up the GPU's memory pool");
    }
}

static void wait_for_device(void) {
    cudaDeviceSynchronize();
}
#else
const char baseline_context_options[] = "device=cpu";

static void choose_device(void) {
    HYPRE_SetMemoryLocation(HYPRE_MEMORY_HOST);
    HYPRE_SetExecutionPolicy(HYPRE_EXEC_HOST);
}

static void wait_for_device(void) {
}
#endif

_Static_assert(sizeof(HYPRE_BigInt) == sizeof(int32_t), "hypre gets the system's own columns");

enum {
    MOST_ITERATIONS = 500,
    ROTATIONS = 3
};

/* hypre's numbers for its algorithms. */
enum {
    PMIS = 8,
    HMIS = 10,

    MULTIPASS = 4, /* the interpolations of an aggressive level */
    TWO_STAGE = 6,
    TWO_STAGE_ON_GPU = 5,
    EXTENDED_PLUS_I = 6,

    FORWARD_GAUSS_SEIDEL = 3,
    BACKWARD_GAUSS_SEIDEL = 4,
    JACOBI = 7,
    FORWARD_L1_GAUSS_SEIDEL = 13,
    BACKWARD_L1_GAUSS_SEIDEL = 14,
    CHEBYSHEV = 16,
    L1_JACOBI = 18,

    ON_THE_WAY_DOWN = 1,
    ON_THE_WAY_UP = 2
};

typedef struct smoother {
    int down;
    int up;
    double weight;
} smoother;

static const smoother jacobi = {JACOBI, JACOBI, 0.75};
static const smoother l1_jacobi = {L1_JACOBI, L1_JACOBI, 1};

typedef struct settings {
    const char *name;
    const smoother *smoothing; /* NULL leaves all that follows at hypre's defaults */
    int coarsening;
    double strength;
    int aggressive; /* the first level's interpolation if it coarsens aggressively, or else 0 */
    bool rotations; /* coarsens whole nodes, and interpolates their rotations */
} settings;

#ifdef HYPRE_USING_CUDA
static const smoother chebyshev = {CHEBYSHEV, CHEBYSHEV, 1};

static const settings configurations[] = {
    {"hypre:pmis-0.25-l1-jacobi", &l1_jacobi, PMIS, 0.25, 0, false},
    {"hypre:pmis-0.5-l1-jacobi", &l1_jacobi, PMIS, 0.5, 0, false},
    {"hypre:pmis-0.25-jacobi", &jacobi, PMIS, 0.25, 0, false},
    {"hypre:pmis-0.5-jacobi", &jacobi, PMIS, 0.5, 0, false},
    {"hypre:pmis-0.25-chebyshev", &chebyshev, PMIS, 0.25, 0, false},
    {"hypre:pmis-0.25-jacobi-two-stage", &jacobi, PMIS, 0.25, TWO_STAGE_ON_GPU, false},
    {"hypre:pmis-0.5-l1-jacobi-two-stage", &l1_jacobi, PMIS, 0.5, TWO_STAGE_ON_GPU, false},
    {NULL, NULL, 0, 0, 0, false},
};
#else
static const smoother l1_gauss_seidel = {FORWARD_L1_GAUSS_SEIDEL, BACKWARD_L1_GAUSS_SEIDEL, 1};
static const smoother gauss_seidel = {FORWARD_GAUSS_SEIDEL, BACKWARD_GAUSS_SEIDEL, 1};

static const settings configurations[] = {
    {"hypre:defaults", NULL, 0, 0, 0, false},
    {"hypre:hmis-0.25-gauss-seidel", &gauss_seidel, HMIS, 0.25, 0, false},
    {"hypre:hmis-0.5-l1-gauss-seidel", &l1_gauss_seidel, HMIS, 0.5, 0, false},
    {"hypre:pmis-0.25-gauss-seidel", &gauss_seidel, PMIS, 0.25, 0, false},
    {"hypre:pmis-0.5-gauss-seidel", &gauss_seidel, PMIS, 0.5, 0, false},
    {"hypre:pmis-0.25-jacobi", &jacobi, PMIS, 0.25, 0, false},
    {"hypre:pmis-0.5-l1-jacobi", &l1_jacobi, PMIS, 0.5, 0, false},
    {"hypre:hmis-0.25-gauss-seidel-multipass", &gauss_seidel, HMIS, 0.25, MULTIPASS, false},
    {"hypre:hmis-0.5-gauss-seidel-multipass", &gauss_seidel, HMIS, 0.5, MULTIPASS, false},
    {"hypre:pmis-0.25-gauss-seidel-multipass", &gauss_seidel, PMIS, 0.25, MULTIPASS, false},
    {"hypre:pmis-0.5-gauss-seidel-multipass", &gauss_seidel, PMIS, 0.5, MULTIPASS, false},
    {"hypre:hmis-0.25-jacobi-multipass", &jacobi, HMIS, 0.25, MULTIPASS, false},
    {"hypre:hmis-0.25-gauss-seidel-two-stage", &gauss_seidel, HMIS, 0.25, TWO_STAGE, false},
    {"hypre:hmis-0.5-gauss-seidel-two-stage", &gauss_seidel, HMIS, 0.5, TWO_STAGE, false},
    {"hypre:hmis-0.25-jacobi-two-stage", &jacobi, HMIS, 0.25, TWO_STAGE, false},
    {"hypre:hmis-0.25-gauss-seidel-rotations", &gauss_seidel, HMIS, 0.25, 0, true},
    {"hypre:pmis-0.5-gauss-seidel-rotations", &gauss_seidel, PMIS, 0.5, 0, true},
    {NULL, NULL, 0, 0, 0, false},
};
#endif

/* The calls that PCG and BiCGStab both have. */
typedef struct method {
    HYPRE_Int (*create)(MPI_Comm, HYPRE_Solver *);
    HYPRE_Int (*set_tolerance)(HYPRE_Solver, HYPRE_Real);
    HYPRE_Int (*set_limit)(HYPRE_Solver, HYPRE_Int);
    HYPRE_Int (*set_preconditioner)(HYPRE_Solver, HYPRE_PtrToParSolverFcn, HYPRE_PtrToParSolverFcn,
                                    HYPRE_Solver);
    HYPRE_PtrToParSolverFcn set_up;
    HYPRE_PtrToParSolverFcn solve;
    HYPRE_Int (*get_iterations)(HYPRE_Solver, HYPRE_Int *);
    HYPRE_Int (*destroy)(HYPRE_Solver);
} method;

#define METHOD(name)                                                                               \
    {                                                                                              \
        HYPRE_ParCSR##name##Create, HYPRE_ParCSR##name##SetTol, HYPRE_ParCSR##name##SetMaxIter,    \
            HYPRE_ParCSR##name##SetPrecond, HYPRE_ParCSR##name##Setup, HYPRE_ParCSR##name##Solve,  \
            HYPRE_ParCSR##name##GetNumIterations, HYPRE_ParCSR##name##Destroy                      \
    }

static const method cg = METHOD(PCG);
static const method bicgstab = METHOD(BiCGSTAB);

/* A vector as it is filled, and as the solvers take it. */
typedef struct vector {
    HYPRE_IJVector owner;
    HYPRE_ParVector data;
} vector;

struct rival {
    const linear_system *system;
    HYPRE_BigInt *rows; /* the global index of each, on the device */
    HYPRE_IJMatrix owner;
    HYPRE_ParCSRMatrix matrix;
    vector b;
    vector x;
};

/* The values are on the device. */
static vector make_vector(const rival *self, const double *values) {
    const linear_system *system = self->system;
    vector made;
    HYPRE_IJVectorCreate(MPI_COMM_WORLD, system->first, system->first + system->count - 1,
                         &made.owner);
    HYPRE_IJVectorSetObjectType(made.owner, HYPRE_PARCSR);
    HYPRE_IJVectorInitialize(made.owner);
    HYPRE_IJVectorSetValues(made.owner, system->count, self->rows, values);
    HYPRE_IJVectorAssemble(made.owner);
    HYPRE_IJVectorGetObject(made.owner, (void **)&made.data);
    return made;
}

/* The motion of the nodes as the solid turns about one axis. */
static vector make_rotation(const rival *self, int axis) {
    const linear_system *system = self->system;
    const int next = (axis + 1) % 3;
    const int last = (axis + 2) % 3;
    double *motion = allocate(system->count, sizeof *motion);
    for (int32_t row = 0; row < system->count; row += 3) {
        motion[row + next] = -system->coordinates[row + last];
        motion[row + last] = system->coordinates[row + next];
    }
    double *on_device = system_upload(system, motion, system->count, sizeof *motion);
    const vector made = make_vector(self, on_device);
    hsp_free(system->context, on_device);
    free(motion);
    return made;
}

static void make_matrix(rival *self) {
    const linear_system *system = self->system;
    HYPRE_Int *lengths = allocate(system->count, sizeof *lengths);
    for (int32_t row = 0; row < system->count; row++) {
        lengths[row] = system->host.offsets[row + 1] - system->host.offsets[row];
    }
    HYPRE_Int *on_device = system_upload(system, lengths, system->count, sizeof *lengths);
    const HYPRE_BigInt last = system->first + system->count - 1;
    HYPRE_IJMatrixCreate(MPI_COMM_WORLD, system->first, last, system->first, last, &self->owner);
    HYPRE_IJMatrixSetObjectType(self->owner, HYPRE_PARCSR);
    HYPRE_IJMatrixSetRowSizes(self->owner, lengths);
    HYPRE_IJMatrixInitialize(self->owner);
    HYPRE_IJMatrixSetValues(self->owner, system->count, on_device, self->rows,
                            system->device.columns, system->device.values);
    HYPRE_IJMatrixAssemble(self->owner);
    HYPRE_IJMatrixGetObject(self->owner, (void **)&self->matrix);
    free(lengths);
    hsp_free(system->context, on_device);
}

rival *rival_create(const linear_system *system) {
    HYPRE_Init();
    choose_device();
    rival *self = allocate(1, sizeof *self);
    self->system = system;
    HYPRE_BigInt *rows = allocate(system->count, sizeof *rows);
    for (int32_t row = 0; row < system->count; row++) {
        rows[row] = system->first + row;
    }
    self->rows = system_upload(system, rows, system->count, sizeof *rows);
    free(rows);
    make_matrix(self);
    self->b = make_vector(self, system->device.b);
    self->x = make_vector(self, system->device.x);
    if (HYPRE_GetError() != 0) {
        give_up("hypre refuses the system, with error %d", (int)HYPRE_GetError());
    }
    return self;
}

void rival_destroy(rival *self) {
    HYPRE_IJVectorDestroy(self->b.owner);
    HYPRE_IJVectorDestroy(self->x.owner);
    HYPRE_IJMatrixDestroy(self->owner);
    hsp_free(self->system->context, self->rows);
    free(self);
    HYPRE_Finalize();
}

const char *rival_configuration(int configuration) {
    return configurations[configuration].name;
}

bool rival_suits(const rival *self, int configuration) {
    return !configurations[configuration].rotations || self->system->dimensions == 3;
}

static HYPRE_Solver make_cycle(const linear_system *system, const settings *chosen,
                               HYPRE_ParVector *rotations) {
    HYPRE_Solver cycle;
    HYPRE_BoomerAMGCreate(&cycle);
    HYPRE_BoomerAMGSetMaxIter(cycle, 1);
    HYPRE_BoomerAMGSetTol(cycle, 0);
    HYPRE_BoomerAMGSetNumFunctions(cycle, system->dimensions > 0 ? system->dimensions : 1);
    if (chosen->smoothing == NULL) {
        return cycle;
    }
    HYPRE_BoomerAMGSetKeepTranspose(cycle, 1);
    HYPRE_BoomerAMGSetCoarsenType(cycle, chosen->coarsening);
    HYPRE_BoomerAMGSetStrongThreshold(cycle, chosen->strength);
    HYPRE_BoomerAMGSetInterpType(cycle, EXTENDED_PLUS_I);
    HYPRE_BoomerAMGSetPMaxElmts(cycle, 4);
    HYPRE_BoomerAMGSetCycleRelaxType(cycle, chosen->smoothing->down, ON_THE_WAY_DOWN);
    HYPRE_BoomerAMGSetCycleRelaxType(cycle, chosen->smoothing->up, ON_THE_WAY_UP);
    HYPRE_BoomerAMGSetRelaxWt(cycle, chosen->smoothing->weight);
    if (chosen->aggressive != 0) {
        HYPRE_BoomerAMGSetAggNumLevels(cycle, 1);
        HYPRE_BoomerAMGSetAggInterpType(cycle, chosen->aggressive);
        HYPRE_BoomerAMGSetAggPMaxElmts(cycle, 4);
        HYPRE_BoomerAMGSetAggP12MaxElmts(cycle, 4);
    }
    if (chosen->rotations) {
        HYPRE_BoomerAMGSetNodal(cycle, 4);     /* a block counts by its largest row sum */
        HYPRE_BoomerAMGSetNodalDiag(cycle, 1); /* and a diagonal one as the sum of the others */
        HYPRE_BoomerAMGSetInterpVectors(cycle, ROTATIONS, rotations);
        HYPRE_BoomerAMGSetInterpVecVariant(cycle, 2); /* coarse nodes get more unknowns */
        HYPRE_BoomerAMGSetInterpVecQMax(cycle, 4);
    }
    return cycle;
}

static double time_solve(const rival *self, const method *krylov, HYPRE_Solver solver) {
    HYPRE_ParVectorSetConstantValues(self->x.data, 0);
    wait_for_device();
    const double start = start_clock();
    krylov->solve(solver, self->matrix, self->b.data, self->x.data);
    wait_for_device();
    return seconds_since(start);
}

attempt run_rival(rival *self, int configuration, bool twice) {
    const linear_system *system = self->system;
    const settings *chosen = &configurations[configuration];
    const method *krylov = system->symmetric ? &cg : &bicgstab;
    const int rotation_count = chosen->rotations ? ROTATIONS : 0;
    vector rotations[ROTATIONS];
    HYPRE_ParVector rotation_data[ROTATIONS] = {NULL};
    for (int axis = 0; axis < rotation_count; axis++) {
        rotations[axis] = make_rotation(self, axis);
        rotation_data[axis] = rotations[axis].data;
    }

    const double start = start_clock();
    HYPRE_Solver cycle = make_cycle(system, chosen, rotation_data);
    HYPRE_Solver solver;
    krylov->create(MPI_COMM_WORLD, &solver);
    krylov->set_tolerance(solver, TOLERANCE);
    krylov->set_limit(solver, MOST_ITERATIONS);
    krylov->set_preconditioner(solver, HYPRE_BoomerAMGSolve, HYPRE_BoomerAMGSetup, cycle);
    if (krylov == &cg) { /* stop by the true residual, as BiCGStab does anyway */
        HYPRE_PCGSetTwoNorm(solver, 1);
        HYPRE_PCGSetRecomputeResidual(solver, 1);
    }
    krylov->set_up(solver, self->matrix, self->b.data, self->x.data);
    wait_for_device();
    attempt made = {.setup = seconds_since(start)};
    made.solve = time_solve(self, krylov, solver);
    made.again = twice ? time_solve(self, krylov, solver) : 0;

    HYPRE_Int iterations;
    krylov->get_iterations(solver, &iterations);
    made.iterations = iterations;
    HYPRE_ClearAllErrors(); /* the residual tells whether it has converged */
    HYPRE_IJVectorGetValues(self->x.owner, system->count, self->rows, system->device.x);
    wait_for_device();
    krylov->destroy(solver);
    HYPRE_BoomerAMGDestroy(cycle);
    for (int axis = 0; axis < rotation_count; axis++) {
        HYPRE_IJVectorDestroy(rotations[axis].owner);
    }
    return made;
}

void baseline_describe(char *text, size_t size) {
    snprintf(text, size, "hypre %s", HYPRE_RELEASE_VERSION);
}
