#include "precond/lu/mumps.h"

#include <dlfcn.h>
#include <dmumps_c.h>
#include <pthread.h>
#include <stdio.h>

_Static_assert(sizeof(MUMPS_INT) == sizeof(int32_t), "triplets have indices of 32 bits");

/* MUMPS's manual numbers its controls and its results from 1. */
#define ICNTL(number) icntl[(number)-1]
#define CNTL(number) cntl[(number)-1]
#define INFOG(number) infog[(number)-1]
#define RINFOG(number) rinfog[(number)-1]

enum job {
    END = -2,
    START = -1,
    ANALYSE = 1,
    FACTORISE = 2,
    SOLVE = 3
};

static void (*run_mumps)(DMUMPS_STRUC_C *instance);
static char failure[HSP_MESSAGE_SIZE / 2];

/* Whether the program has a function of this name, and it is not the one that the library brings.
 */
static bool clashes(void *library, const char *name) {
    const void *programs = dlsym(RTLD_DEFAULT, name);
    return programs != NULL && programs != dlsym(library, name);
}

/* The build names the version whose header it saw, and where that lay. MUMPS brings BLAS and
 * Fortran's runtime with it, which a program that never factorises should not have to load. */
static void load(void) {
    void *library = dlopen(HSP_MUMPS_NAME, RTLD_NOW | RTLD_LOCAL);
    library =
        library ? library : dlopen(HSP_MUMPS_FOLDER "/" HSP_MUMPS_NAME, RTLD_NOW | RTLD_LOCAL);
    if (library == NULL) {
        snprintf(failure, sizeof failure, "MUMPS cannot be loaded (%s)", dlerror());
    } else if (clashes(library, "PMPI_Init")) {
        snprintf(failure, sizeof failure, "%s was built for another MPI", HSP_MUMPS_NAME);
    } else if (clashes(library, "dmumps_c")) {
        snprintf(failure, sizeof failure, "the program holds another MUMPS than %s",
                 HSP_MUMPS_NAME);
    } else {
        *(void **)&run_mumps = dlsym(library, "dmumps_c");
    }
}

hsp_status hsp_mumps_load(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    return run_mumps ? HSP_OK : hsp_fail(HSP_ERROR_UNAVAILABLE, "%s", failure);
}

/* MUMPS keeps some state outside its instances, so threads take turns. */
static hsp_status run(DMUMPS_STRUC_C *instance, enum job job) {
    static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
    instance->job = job;
    pthread_mutex_lock(&turn);
    run_mumps(instance);
    pthread_mutex_unlock(&turn);
    switch (instance->INFOG(1)) {
    case -5:
    case -7:
    case -13:
        return hsp_fail(HSP_ERROR_MEMORY, "MUMPS ran out of memory");
    case -6:
    case -10:
        return hsp_fail(HSP_ERROR_INPUT, "the matrix is singular");
    default:
        return instance->INFOG(1) >= 0
                   ? HSP_OK
                   : hsp_fail(HSP_ERROR_INPUT, "MUMPS failed with INFOG(1) = %d and INFOG(2) = %d",
                              instance->INFOG(1), instance->INFOG(2));
    }
}

hsp_status hsp_mumps_analyse(hsp_factors *factors, hsp_arena *arena, const hsp_triplets *matrix) {
    DMUMPS_STRUC_C *instance = HSP_ZEROS(arena, DMUMPS_STRUC_C, 1);
    HSP_TRY(arena->status);
    instance->sym = matrix->symmetric ? 2 : 0;
    instance->par = 1;
    instance->comm_fortran = MPI_Comm_c2f(MPI_COMM_SELF);
    HSP_TRY(run(instance, START));
    factors->instance = instance;
    instance->ICNTL(1) = instance->ICNTL(2) = instance->ICNTL(3) = -1; /* no output */
    instance->ICNTL(7) = 6; /* order by minimum degree, with dense rows set aside */
    instance->n = matrix->size;
    instance->nnz = matrix->count;
    instance->irn = matrix->rows;
    instance->jcn = matrix->columns;
    instance->a = matrix->values;
    hsp_status status = run(instance, ANALYSE);
    if (instance->INFOG(1) == -6) { /* no order of the columns fills the diagonal */
        instance->ICNTL(6) = 0;
        status = run(instance, ANALYSE);
    }
    factors->operations = instance->RINFOG(1);
    factors->bytes = (instance->INFOG(17) + 1) * INT64_C(1000000); /* it rounds down */
    return status;
}

/* Delayed pivots make more fill than the analysis foresaw. */
static bool needs_more_room(const DMUMPS_STRUC_C *instance) {
    return (instance->INFOG(1) == -8 || instance->INFOG(1) == -9) && instance->ICNTL(14) < 5000;
}

hsp_status hsp_mumps_factorise(hsp_factors *factors, hsp_pivoting pivoting) {
    DMUMPS_STRUC_C *instance = factors->instance;
    const bool delays = pivoting == HSP_DELAY_PIVOTS;
    instance->CNTL(4) = delays ? -1 : 1e-8; /* the least pivot of the scaled matrix */
    instance->ICNTL(24) = delays;           /* look for null pivots */
    hsp_status status = run(instance, FACTORISE);
    while (needs_more_room(instance)) {
        instance->ICNTL(14) = 3 * instance->ICNTL(14) + 40; /* in percent of the estimate */
        status = run(instance, FACTORISE);
    }
    const int64_t entries = instance->INFOG(29); /* in millions if it is negative */
    factors->entries = entries < 0 ? -1000000 * entries : entries;
    factors->replaced_pivots = delays ? instance->INFOG(28) : instance->INFOG(25);
    return status;
}

hsp_status hsp_mumps_solve(const hsp_factors *factors, int k, double *vectors) {
    DMUMPS_STRUC_C *instance = factors->instance;
    instance->nrhs = k;
    instance->lrhs = instance->n;
    instance->rhs = vectors;
    return run(instance, SOLVE);
}

void hsp_mumps_release(hsp_factors *factors) {
    DMUMPS_STRUC_C *instance = factors->instance;
    if (instance != NULL) {
        instance->INFOG(1) = 0; /* the message of an earlier failure must stay */
        run(instance, END);
    }
    *factors = (hsp_factors){0};
}
