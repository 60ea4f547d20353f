/* PETSc's Jacobi CG on an AIJ matrix. Like ours, it computes the unpreconditioned residual norm in
 * each iteration. PETSC_OPTIONS can select its variants. */
#include "baseline.h"

#include <dlfcn.h>
#include <petscksp.h>

#define CHECK(call) CHKERRABORT(MPI_COMM_WORLD, call)

const char baseline_name[] = "petsc";
const char baseline_context_options[] = "device=cpu";

struct baseline {
    Mat matrix;
    Vec b, x, residual;
    KSP solver;
};

static PetscInt *narrowed(const int64_t *wide, int64_t count) {
    PetscInt *indices = allocate(count, sizeof *indices);
    for (int64_t i = 0; i < count; i++) {
        CHECK(PetscIntCast(wide[i], &indices[i]));
    }
    return indices;
}

static Mat copy_matrix(const hsp_rows *rows) {
    const PetscInt n = (PetscInt)hsp_rows_local_size(rows, HSP_AXIS_ROWS);
    const int64_t *wide_offsets;
    const int64_t *wide_columns;
    const double *values;
    hsp_rows_view(rows, &wide_offsets, &wide_columns, &values);
    PetscInt *offsets = narrowed(wide_offsets, n + 1);
    PetscInt *columns = narrowed(wide_columns, wide_offsets[n]);

    Mat matrix;
    CHECK(MatCreate(MPI_COMM_WORLD, &matrix));
    CHECK(MatSetSizes(matrix, n, n, PETSC_DETERMINE, PETSC_DETERMINE));
    CHECK(MatSetType(matrix, MATAIJ));
    /* The one that does not match the number of ranks does nothing. */
    CHECK(MatSeqAIJSetPreallocationCSR(matrix, offsets, columns, values));
    CHECK(MatMPIAIJSetPreallocationCSR(matrix, offsets, columns, values));
    free(offsets);
    free(columns);
    return matrix;
}

baseline *baseline_create(const hsp_rows *rows, const double *b) {
    baseline *self = allocate(1, sizeof *self);
    CHECK(PetscInitializeNoArguments());
    self->matrix = copy_matrix(rows);
    CHECK(MatCreateVecs(self->matrix, &self->x, &self->b));
    CHECK(VecDuplicate(self->b, &self->residual));
    double *entries;
    CHECK(VecGetArray(self->b, &entries));
    memcpy(entries, b, hsp_rows_local_size(rows, HSP_AXIS_ROWS) * sizeof *b);
    CHECK(VecRestoreArray(self->b, &entries));

    PC preconditioner;
    CHECK(KSPCreate(MPI_COMM_WORLD, &self->solver));
    CHECK(KSPSetOperators(self->solver, self->matrix, self->matrix));
    CHECK(KSPSetType(self->solver, KSPCG));
    CHECK(KSPSetNormType(self->solver, KSP_NORM_UNPRECONDITIONED));
    CHECK(KSPGetPC(self->solver, &preconditioner));
    CHECK(PCSetType(preconditioner, PCJACOBI));
    CHECK(KSPSetFromOptions(self->solver));
    CHECK(KSPSetUp(self->solver));
    return self;
}

void baseline_destroy(baseline *self) {
    CHECK(KSPDestroy(&self->solver));
    CHECK(VecDestroy(&self->b));
    CHECK(VecDestroy(&self->x));
    CHECK(VecDestroy(&self->residual));
    CHECK(MatDestroy(&self->matrix));
    CHECK(PetscFinalize());
    free(self);
}

void baseline_solve(baseline *self, int iterations) {
    PetscInt taken;
    CHECK(KSPSetTolerances(self->solver, 0, 0, PETSC_MAX_REAL, iterations));
    CHECK(KSPSolve(self->solver, self->b, self->x));
    CHECK(KSPGetIterationNumber(self->solver, &taken));
    if (taken != iterations) {
        give_up("PETSc stopped after %d of %d iterations", (int)taken, iterations);
    }
}

double baseline_residual(baseline *self) {
    double residual_norm;
    double b_norm;
    CHECK(MatResidual(self->matrix, self->b, self->x, self->residual));
    CHECK(VecNorm(self->residual, NORM_2, &residual_norm));
    CHECK(VecNorm(self->b, NORM_2, &b_norm));
    return residual_norm / b_norm;
}

/* PETSc leaves its vector arithmetic to the BLAS, so the result depends on which one is loaded. */
void baseline_describe(char *text, size_t size) {
    snprintf(text, size, "PETSc %d.%d.%d%s", PETSC_VERSION_MAJOR, PETSC_VERSION_MINOR,
             PETSC_VERSION_SUBMINOR,
             dlsym(RTLD_DEFAULT, "openblas_get_config") ? " with OpenBLAS" : " without OpenBLAS");
}
