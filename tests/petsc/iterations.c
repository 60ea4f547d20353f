/* Compares our iteration counts with PETSc's, for every method, preconditioner, side and norm that
 * both have: from x = 0 with b = A 1, to a relative 1e-8. Prints one tab-separated line per solve,
 * for iterations.py to summarise.
 *
 * Long runs are sensitive to rounding. Where ours is over 5% longer, both are repeated with
 * multiples of b, which in exact arithmetic change nothing, and the line ends with those counts.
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

typedef struct solver {
    KSPNormType norm;
    char options[256];
} solver;

typedef struct outcome {
    KSPConvergedReason reason;
    PetscInt iterations;
    PetscReal residual; /* true and relative */
} outcome;

static PetscErrorCode solve(Mat mat, const solver *how, double multiple, outcome *result) {
    KSP ksp;
    Vec b;
    Vec x;
    Vec r;
    PetscCall(MatCreateVecs(mat, &x, &b));
    PetscCall(VecDuplicate(b, &r));
    PetscCall(MatGetRowSum(mat, b));
    PetscCall(VecScale(b, multiple));
    PetscCall(KSPCreate(PETSC_COMM_SELF, &ksp));
    PetscCall(KSPSetOperators(ksp, mat, mat));
    PetscCall(KSPSetTolerances(ksp, 1e-8, 0, 1e10, 3000));
    PetscCall(PetscOptionsClearValue(NULL, "-hsp_precond"));
    PetscCall(PetscOptionsInsertString(NULL, how->options));
    PetscCall(KSPSetFromOptions(ksp));
    PetscCall(KSPSetNormType(ksp, how->norm));
    PetscCall(KSPSolve(ksp, b, x));

    PetscReal size;
    PetscCall(KSPGetConvergedReason(ksp, &result->reason));
    PetscCall(KSPGetIterationNumber(ksp, &result->iterations));
    PetscCall(MatResidual(mat, b, x, r));
    PetscCall(VecNorm(r, NORM_2, &result->residual));
    PetscCall(VecNorm(b, NORM_2, &size));
    result->residual /= size;
    PetscCall(VecDestroy(&b));
    PetscCall(VecDestroy(&x));
    PetscCall(VecDestroy(&r));
    return KSPDestroy(&ksp);
}

static PetscErrorCode solve_and_print(Mat mat, const solver *how, outcome *result) {
    PetscCall(solve(mat, how, 1, result));
    printf("\t%s\t%d\t%.1e", KSPConvergedReasons[result->reason], (int)result->iterations,
           result->residual);
    return 0;
}

/* A run that fails counts as -1. */
static PetscErrorCode repeat(Mat mat, const solver *how) {
    for (int i = 1; i <= 21; i++) {
        outcome result = {0};
        PetscCall(solve(mat, how, 1 + i / 23.0, &result));
        printf("%c%d", i == 1 ? '\t' : ',', result.reason > 0 ? (int)result.iterations : -1);
    }
    return 0;
}

static PetscErrorCode compare_pair(Mat mat, const solver *theirs, const solver *ours) {
    outcome reference = {0};
    outcome found = {0};
    PetscCall(solve_and_print(mat, theirs, &reference));
    if (reference.reason <= 0) {
        return 0;
    }
    PetscCall(PetscPushErrorHandler(PetscReturnErrorHandler, NULL));
    const bool refused = solve_and_print(mat, ours, &found) != 0;
    PetscCall(PetscPopErrorHandler());
    if (refused) {
        printf("\tREFUSED\t0\t%s", hsp_last_error());
    } else if (found.reason <= 0 || found.iterations > reference.iterations * 1.05) {
        PetscCall(repeat(mat, theirs));
        PetscCall(repeat(mat, ours));
    }
    return 0;
}

static PetscErrorCode compare(const char *source, const char *only) {
    /* The plug-in maps Jacobi to ours, unless a zero on the diagonal calls for PETSc's rule. */
    static const char *const preconds[][2] = {{"none", "none"},
                                              {"jacobi", "jacobi"},
                                              {"ilu", "none -hsp_precond ilu -hsp_ilu_order given"},
                                              {"pbjacobi", "none -hsp_precond point-block-jacobi"}};
    Mat mat = NULL;
    PetscInt block = 1;
    PetscBool symmetric;
    PetscCall(load(source, &mat, &block));
    PetscCall(MatIsTranspose(mat, mat, 0, &symmetric));
    IS zeros;
    PetscInt zero_count; /* on the diagonal, where PETSc's factorisations refuse them */
    PetscCall(MatFindZeroDiagonals(mat, &zeros));
    PetscCall(ISGetSize(zeros, &zero_count));
    PetscCall(ISDestroy(&zeros));
    for (size_t i = 0; i < PETSC_STATIC_ARRAY_LENGTH(variants); i++) {
        const struct variant *v = &variants[i];
        const bool wanted = (symmetric || !v->needs_symmetry) && (!*only || !strcmp(only, v->ours));
        for (int p = 0; wanted && p < (block > 1 ? 4 : 3); p++) {
            const bool factorises = strcmp(preconds[p][0], "ilu") == 0;
            if (factorises && zero_count > 0) {
                continue;
            }
            const char *name = factorises && symmetric ? "icc" : preconds[p][0];
            /* PETSc's MINRES measures a multiple of the natural norm, under the other's name. */
            const bool misnamed = strcmp(v->theirs, KSPMINRES) == 0;
            solver theirs = {.norm = misnamed ? KSP_NORM_PRECONDITIONED : v->norm};
            solver ours = {.norm = v->norm};
            snprintf(theirs.options, sizeof theirs.options, "-ksp_type %s -pc_type %s", v->theirs,
                     name);
            snprintf(ours.options, sizeof ours.options,
                     "-ksp_type hsp -hsp_method %s -pc_type %s -hsp_block_size %d -hsp_restart 30",
                     v->ours, preconds[p][1], factorises ? 1 : (int)block);
            printf("%s\t%s\t%s\t%s", source, v->ours, KSPNormTypes[v->norm], name);
            PetscCall(compare_pair(mat, &theirs, &ours));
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
