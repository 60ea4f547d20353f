/* Compares our iteration counts with PETSc's, for every method, preconditioner, side and norm that
 * both have: from x = 0 with b = A 1, to a relative 1e-8. Prints one tab-separated line per solve,
 * for iterations.py to summarise.
 *
 *     petsc_iterations SOURCE... [-ksp_max_it N] [-only METHOD] */
#include <halosparse.h>
#include <halosparse_petsc.h>
#include <petscksp.h>
#include <stdbool.h>

static const struct variant {
    const char *ours;
    KSPType theirs;
    KSPNormType norm; /* which also decides the side */
    bool needs_symmetry;
} variants[] = {
    {"cg", KSPCG, KSP_NORM_UNPRECONDITIONED, true},
    {"cg", KSPCG, KSP_NORM_PRECONDITIONED, true},
    {"cg", KSPCG, KSP_NORM_NATURAL, true},
    {"pipecg", KSPPIPECG, KSP_NORM_UNPRECONDITIONED, true},
    {"pipecg", KSPPIPECG, KSP_NORM_PRECONDITIONED, true},
    {"pipecg", KSPPIPECG, KSP_NORM_NATURAL, true},
    {"minres", KSPMINRES, KSP_NORM_NATURAL, true},
    {"bicgstab", KSPBCGS, KSP_NORM_UNPRECONDITIONED, false},
    {"bicgstab", KSPBCGS, KSP_NORM_PRECONDITIONED, false},
    {"gmres", KSPGMRES, KSP_NORM_UNPRECONDITIONED, false},
    {"gmres", KSPGMRES, KSP_NORM_PRECONDITIONED, false},
    {"fgmres", KSPFGMRES, KSP_NORM_UNPRECONDITIONED, false},
};

/* The block size is the first of 3, 2 and 5 that divides the rows. */
static PetscErrorCode load(const char *source, Mat *mat, PetscInt *block) {
    hsp_context *context;
    hsp_rows *rows = NULL;
    PetscCheck(hsp_context_create(PETSC_COMM_SELF, "device=cpu", &context) == HSP_OK &&
                   hsp_rows_load(context, source, &rows) == HSP_OK,
               PETSC_COMM_SELF, PETSC_ERR_FILE_READ, "%s", hsp_last_error());
    const int64_t *offsets;
    const int64_t *columns;
    const double *values;
    hsp_rows_view(rows, &offsets, &columns, &values);
    const PetscInt n = hsp_rows_global_size(rows, HSP_AXIS_ROWS);
    PetscInt *narrow_offsets;
    PetscInt *narrow_columns;
    PetscCall(PetscMalloc2(n + 1, &narrow_offsets, offsets[n], &narrow_columns));
    for (PetscInt row = 0; row <= n; row++) {
        narrow_offsets[row] = offsets[row];
    }
    for (int64_t entry = 0; entry < offsets[n]; entry++) {
        narrow_columns[entry] = columns[entry];
    }
    *block = n % 3 == 0 ? 3 : n % 2 == 0 ? 2 : n % 5 == 0 ? 5 : 1;
    PetscCall(MatCreate(PETSC_COMM_SELF, mat));
    PetscCall(MatSetSizes(*mat, n, n, n, n));
    PetscCall(MatSetBlockSize(*mat, *block));
    PetscCall(MatSetType(*mat, MATSEQAIJ));
    PetscCall(MatSeqAIJSetPreallocationCSR(*mat, narrow_offsets, narrow_columns, values));
    hsp_rows_destroy(rows);
    hsp_context_destroy(context);
    return PetscFree2(narrow_offsets, narrow_columns);
}

/* Prints the reason, the count and the true relative residual. */
static PetscErrorCode solve(Mat mat, KSPNormType norm, const char *options, bool *converged) {
    KSP ksp;
    Vec b;
    Vec x;
    Vec r;
    PetscCall(MatCreateVecs(mat, &x, &b));
    PetscCall(VecDuplicate(b, &r));
    PetscCall(MatGetRowSum(mat, b));
    PetscCall(KSPCreate(PETSC_COMM_SELF, &ksp));
    PetscCall(KSPSetOperators(ksp, mat, mat));
    PetscCall(KSPSetTolerances(ksp, 1e-8, 0, 1e10, 3000));
    PetscCall(PetscOptionsInsertString(NULL, options));
    PetscCall(KSPSetFromOptions(ksp));
    PetscCall(KSPSetNormType(ksp, norm));
    PetscCall(KSPSolve(ksp, b, x));

    KSPConvergedReason reason;
    PetscInt iterations;
    PetscReal residual;
    PetscReal size;
    PetscCall(KSPGetConvergedReason(ksp, &reason));
    PetscCall(KSPGetIterationNumber(ksp, &iterations));
    PetscCall(MatResidual(mat, b, x, r));
    PetscCall(VecNorm(r, NORM_2, &residual));
    PetscCall(VecNorm(b, NORM_2, &size));
    printf("\t%s\t%d\t%.1e", KSPConvergedReasons[reason], (int)iterations, residual / size);
    *converged = reason > 0;
    PetscCall(VecDestroy(&b));
    PetscCall(VecDestroy(&x));
    PetscCall(VecDestroy(&r));
    return KSPDestroy(&ksp);
}

static PetscErrorCode compare(const char *source, const char *only) {
    static const char *const preconds[][2] = {
        {"none", "none"}, {"jacobi", "jacobi"}, {"pbjacobi", "point-block-jacobi"}};
    Mat mat = NULL;
    PetscInt block = 1;
    PetscBool symmetric;
    PetscCall(load(source, &mat, &block));
    PetscCall(MatIsTranspose(mat, mat, 0, &symmetric));
    for (size_t i = 0; i < PETSC_STATIC_ARRAY_LENGTH(variants); i++) {
        const struct variant *v = &variants[i];
        const bool wanted = (symmetric || !v->needs_symmetry) && (!*only || !strcmp(only, v->ours));
        for (int p = 0; wanted && p < (block > 1 ? 3 : 2); p++) {
            char options[256];
            bool converged;
            printf("%s\t%s\t%s\t%s", source, v->ours, KSPNormTypes[v->norm], preconds[p][0]);
            snprintf(options, sizeof options, "-ksp_type %s -pc_type %s", v->theirs,
                     preconds[p][0]);
            /* PETSc's MINRES measures a multiple of the natural norm, under the other's name. */
            const bool misnamed = strcmp(v->theirs, KSPMINRES) == 0;
            PetscCall(
                solve(mat, misnamed ? KSP_NORM_PRECONDITIONED : v->norm, options, &converged));
            snprintf(options, sizeof options,
                     "-ksp_type hsp -pc_type none -hsp_method %s -hsp_precond %s "
                     "-hsp_block_size %d -hsp_restart 30",
                     v->ours, preconds[p][1], (int)block);
            if (converged) {
                PetscCall(PetscPushErrorHandler(PetscReturnErrorHandler, NULL));
                if (solve(mat, v->norm, options, &converged)) {
                    printf("\tREFUSED\t0\t%s", hsp_last_error());
                }
                PetscCall(PetscPopErrorHandler());
            }
            printf("\n");
            fflush(stdout);
        }
    }
    return MatDestroy(&mat);
}

int main(int argc, char **argv) {
    char only[32] = "";
    PetscCall(PetscInitialize(&argc, &argv, NULL, NULL));
    PetscCall(hsp_petsc_register());
    PetscCall(PetscOptionsGetString(NULL, NULL, "-only", only, sizeof only, NULL));
    for (int i = 1; i < argc && argv[i][0] != '-'; i++) {
        PetscCall(compare(argv[i], only));
    }
    return PetscFinalize();
}
