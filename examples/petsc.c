/* A PETSc program with the plug-in linked in, so that it needs no -dll_append. It solves a
 * seven-point problem twice and times both: the first solve pays for the set-up.
 *
 *     mpirun -n 4 build/examples/example_petsc [-side 200] [-ksp_view]
 *
 * Options still choose: -mat_type aij -ksp_type cg gives PETSc's own solver for comparison. */
#include <halosparse_petsc.h>
#include <petscksp.h>

static PetscErrorCode assemble(PetscInt side, Mat *mat) {
    const PetscInt n = side * side * side;
    PetscInt first;
    PetscInt end;
    PetscCall(MatCreate(PETSC_COMM_WORLD, mat));
    PetscCall(MatSetSizes(*mat, PETSC_DECIDE, PETSC_DECIDE, n, n));
    PetscCall(MatSetType(*mat, MATAIJHSP));
    PetscCall(MatSetFromOptions(*mat));
    PetscCall(MatSeqAIJSetPreallocation(*mat, 7, NULL));
    PetscCall(MatMPIAIJSetPreallocation(*mat, 7, NULL, 6, NULL));
    PetscCall(MatGetOwnershipRange(*mat, &first, &end));
    for (PetscInt row = first; row < end; row++) {
        PetscInt columns[7] = {row};
        const PetscScalar values[7] = {6, -1, -1, -1, -1, -1, -1};
        PetscInt count = 1;
        for (PetscInt stride = 1; stride < n; stride *= side) {
            if (row / stride % side > 0) {
                columns[count++] = row - stride;
            }
            if (row / stride % side < side - 1) {
                columns[count++] = row + stride;
            }
        }
        PetscCall(MatSetValues(*mat, 1, &row, count, columns, values, INSERT_VALUES));
    }
    PetscCall(MatAssemblyBegin(*mat, MAT_FINAL_ASSEMBLY));
    return MatAssemblyEnd(*mat, MAT_FINAL_ASSEMBLY);
}

static PetscErrorCode timed_solve(KSP ksp, Vec b, Vec x, const char *title) {
    PetscInt iterations;
    PetscReal norm;
    const double start = MPI_Wtime();
    PetscCall(KSPSolve(ksp, b, x));
    PetscCall(VecNorm(x, NORM_2, &norm)); /* which also waits for a GPU */
    const double seconds = MPI_Wtime() - start;
    PetscCall(KSPGetIterationNumber(ksp, &iterations));
    return PetscPrintf(PETSC_COMM_WORLD, "%s solve: %" PetscInt_FMT " iterations, %.4f s\n", title,
                       iterations, seconds);
}

int main(int argc, char **argv) {
    PetscCall(PetscInitialize(&argc, &argv, NULL, NULL));
    PetscCall(hsp_petsc_register());
    PetscInt side = 20;
    PetscCall(PetscOptionsGetInt(NULL, NULL, "-side", &side, NULL));

    Mat mat;
    Vec x;
    Vec b;
    PetscCall(assemble(side, &mat));
    PetscCall(MatCreateVecs(mat, &x, &b));
    PetscCall(VecSet(b, 1));

    KSP ksp;
    PC pc;
    PetscCall(KSPCreate(PETSC_COMM_WORLD, &ksp));
    PetscCall(KSPSetOperators(ksp, mat, mat));
    PetscCall(KSPSetType(ksp, KSPHSP));
    PetscCall(KSPGetPC(ksp, &pc));
    PetscCall(PCSetType(pc, PCJACOBI));
    PetscCall(KSPSetTolerances(ksp, 1e-8, PETSC_DEFAULT, PETSC_DEFAULT, PETSC_DEFAULT));
    PetscCall(KSPSetFromOptions(ksp));
    PetscCall(timed_solve(ksp, b, x, "first"));
    PetscCall(timed_solve(ksp, b, x, "warm"));

    Vec r;
    PetscReal residual;
    PetscReal size;
    PetscCall(VecDuplicate(b, &r));
    PetscCall(MatResidual(mat, b, x, r));
    PetscCall(VecNorm(r, NORM_2, &residual));
    PetscCall(VecNorm(b, NORM_2, &size));
    PetscCall(PetscPrintf(PETSC_COMM_WORLD, "residual %.1e\n", (double)(residual / size)));

    PetscCall(KSPDestroy(&ksp));
    PetscCall(VecDestroy(&r));
    PetscCall(VecDestroy(&x));
    PetscCall(VecDestroy(&b));
    PetscCall(MatDestroy(&mat));
    PetscCall(PetscFinalize());
    return residual <= 2e-8 * size ? EXIT_SUCCESS : EXIT_FAILURE;
}
