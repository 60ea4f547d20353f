#include "fixture.h"

static char caught[2048];

void set_options(const char *options) {
    OK(PetscOptionsClear(NULL));
    OK(PetscOptionsInsertString(NULL, options));
    OK(PetscOptionsSetValue(NULL, "-hsp_device", strchr(world.options, '=') + 1));
    OK(PetscOptionsSetValue(NULL, "-options_left", "0"));
    OK(PetscOptionsSetValue(NULL, "-use_gpu_aware_mpi", "0"));
}

static int start(const char *heap_option) {
    OK(PetscOptionsSetValue(NULL, heap_option, NULL));
    OK(PetscOptionsSetValue(NULL, "-no_signal_handler", NULL));
    OK(PetscOptionsSetValue(NULL, "-use_gpu_aware_mpi", "0"));
    OK(PetscInitializeNoArguments());
    OK(PetscLogDefaultBegin());
    OK(hsp_petsc_register());
    set_options("");
    caught[0] = '\0';
    return 0;
}

int start_petsc(void **state) {
    (void)state;
    return start("-malloc_debug");
}

int start_long_petsc(void **state) {
    (void)state;
    return start("-malloc_dump");
}

/* PETSc's own error paths leak, so a test that has provoked one is excused. */
int stop_petsc(void **state) {
    (void)state;
    OK(PetscFinalize());
    PetscLogDouble left;
    OK(PetscMallocGetCurrentUsage(&left));
    static PetscLogDouble excused;
    assert_true(left <= excused || caught[0] != '\0');
    excused = left;
    return 0;
}

static PetscErrorCode remember(MPI_Comm comm, int line, const char *function, const char *file,
                               PetscErrorCode error, PetscErrorType kind, const char *message,
                               void *user) {
    (void)comm, (void)line, (void)function, (void)file, (void)user;
    if (kind == PETSC_ERROR_INITIAL) {
        snprintf(caught, sizeof caught, "%s", message);
    }
    return error;
}

void catch_errors(void) {
    caught[0] = '\0';
    OK(PetscPushErrorHandler(remember, NULL));
}

void assert_caught(PetscErrorCode error, const char *phrase) {
    OK(PetscPopErrorHandler());
    if (error == 0 || strstr(caught, phrase) == NULL) {
        fail_msg("expected an error with '%s', and got '%s'", phrase, caught);
    }
}

int events(const char *name) {
    PetscLogEvent event;
    PetscEventPerfInfo info;
    OK(PetscLogEventGetId(name, &event));
    OK(PetscLogEventGetPerfInfo(0, event, &info));
    return info.count;
}

static Mat empty_matrix(MatType type, int rows, int columns) {
    const int owners = world.ranks - (world.ranks > 2);
    const int place = world.rank - (world.ranks > 2 && world.rank > 1);
    const int owns = world.ranks <= 2 || world.rank != 1;
    Mat mat;
    OK(MatCreate(PETSC_COMM_WORLD, &mat));
    OK(MatSetSizes(mat, owns ? (rows + place) / owners : 0, owns ? (columns + place) / owners : 0,
                   rows, columns));
    OK(MatSetType(mat, type));
    OK(MatSetUp(mat));
    OK(MatSetOption(mat, MAT_NEW_NONZERO_ALLOCATION_ERR, PETSC_FALSE));
    return mat;
}

Mat assembled(Mat mat) {
    OK(MatAssemblyBegin(mat, MAT_FINAL_ASSEMBLY));
    OK(MatAssemblyEnd(mat, MAT_FINAL_ASSEMBLY));
    return mat;
}

Mat diffusion(MatType type, int side, double wind) {
    Mat mat = empty_matrix(type, side * side, side * side);
    for (int row = 0; world.rank == 0 && row < side * side; row++) {
        OK(MatSetValue(mat, row, row, 0.125, ADD_VALUES));
        for (int step = 1; step <= side; step += side - 1) {
            const PetscInt ends[] = {row, row + step};
            const double weight = 1 + row % 5;
            const double edge[] = {weight, -weight, -weight - wind, weight + wind};
            if (row + step < side * side && (step > 1 || row % side < side - 1)) {
                OK(MatSetValues(mat, 2, ends, 2, ends, edge, ADD_VALUES));
            }
        }
    }
    return assembled(mat);
}

Mat scattered(MatType type, int rows, int columns) {
    Mat mat = empty_matrix(type, rows, columns);
    for (int row = 0; world.rank == 0 && row < rows; row++) {
        for (int entry = 0; entry < row % 6; entry++) {
            OK(MatSetValue(mat, row, (7 * row + 11 * entry * entry) % columns, 1 + entry + row % 3,
                           ADD_VALUES));
        }
    }
    return assembled(mat);
}

Vec vector_for(Mat mat, hsp_axis axis, int seed) {
    Vec vec;
    PetscInt first;
    PetscInt end;
    double *values;
    OK(axis == HSP_AXIS_ROWS ? MatCreateVecs(mat, NULL, &vec) : MatCreateVecs(mat, &vec, NULL));
    OK(VecGetOwnershipRange(vec, &first, &end));
    OK(VecGetArrayWrite(vec, &values));
    for (PetscInt i = first; i < end; i++) {
        values[i - first] = (double)((i * i + seed * (i + 1)) % 13) - 4;
    }
    OK(VecRestoreArrayWrite(vec, &values));
    return vec;
}

Mat dense_for(Mat mat, hsp_axis axis, int k) {
    PetscInt sizes[2];
    Mat dense;
    OK(MatGetLocalSize(mat, &sizes[HSP_AXIS_ROWS], &sizes[HSP_AXIS_COLUMNS]));
    OK(MatCreateDense(PETSC_COMM_WORLD, sizes[axis], PETSC_DECIDE, PETSC_DETERMINE, k, NULL,
                      &dense));
    for (int column = 0; column < k; column++) {
        Vec source = vector_for(mat, axis, column);
        Vec target;
        OK(MatDenseGetColumnVecWrite(dense, column, &target));
        OK(VecCopy(source, target));
        OK(MatDenseRestoreColumnVecWrite(dense, column, &target));
        OK(VecDestroy(&source));
    }
    return assembled(dense);
}

static void assert_near(double difference, double size, double tolerance) {
    if (!(size > 0 && difference <= tolerance * size)) {
        fail_msg("off by %g of %g", difference, size);
    }
}

void assert_vectors_near(Vec found, Vec expected, double tolerance) {
    Vec difference;
    double norms[2];
    OK(VecDuplicate(expected, &difference));
    OK(VecWAXPY(difference, -1, found, expected));
    OK(VecNorm(difference, NORM_2, &norms[0]));
    OK(VecNorm(expected, NORM_2, &norms[1]));
    OK(VecDestroy(&difference));
    assert_near(norms[0], norms[1], tolerance);
}

void assert_matrices_near(Mat found, Mat expected, double tolerance) {
    Mat dense[2];
    double norms[2];
    OK(MatConvert(found, MATDENSE, MAT_INITIAL_MATRIX, &dense[0]));
    OK(MatConvert(expected, MATDENSE, MAT_INITIAL_MATRIX, &dense[1]));
    OK(MatAXPY(dense[0], -1, dense[1], SAME_NONZERO_PATTERN));
    for (int i = 0; i < 2; i++) {
        OK(MatNorm(dense[i], NORM_FROBENIUS, &norms[i]));
        OK(MatDestroy(&dense[i]));
    }
    assert_near(norms[0], norms[1], tolerance);
}
