/* Has hypre print a matrix and a vector in its IJ format, one part for each rank. The matrix has 4
 * + i on its diagonal, -1.5 below it and 0.25 in the last column of other rows. Element i of the
 * vector is i / 4. Rank 1 has no rows, unless it is the last. Indices count from 0 in the files A0
 * and b0, and from 1 in A1 and b1. The files ParA and Parb come from the older ParCSR calls. */
#include <HYPRE.h>
#include <HYPRE_IJ_mv.h>
#include <_hypre_parcsr_mv.h>

enum {
    ORDER = 10
};

static void print_system(int first, int end, int base) {
    HYPRE_IJMatrix matrix;
    HYPRE_IJVector vector;
    HYPRE_IJMatrixCreate(MPI_COMM_WORLD, first + base, end + base - 1, first + base, end + base - 1,
                         &matrix);
    HYPRE_IJVectorCreate(MPI_COMM_WORLD, first + base, end + base - 1, &vector);
    HYPRE_IJMatrixSetObjectType(matrix, HYPRE_PARCSR);
    HYPRE_IJVectorSetObjectType(vector, HYPRE_PARCSR);
    HYPRE_IJMatrixInitialize(matrix);
    HYPRE_IJVectorInitialize(vector);
    for (int i = first; i < end; i++) {
        const HYPRE_BigInt row = i + base;
        const HYPRE_BigInt columns[] = {row - 1, row, ORDER - 1 + base};
        const HYPRE_Complex values[] = {-1.5, 4 + i, 0.25};
        HYPRE_Int count = 3 - (i == 0) - (i == ORDER - 1);
        HYPRE_IJMatrixSetValues(matrix, 1, &count, &row, columns + (i == 0), values + (i == 0));
        HYPRE_IJVectorSetValues(vector, 1, &row, &(HYPRE_Complex){i / 4.0});
    }
    HYPRE_IJMatrixAssemble(matrix);
    HYPRE_IJVectorAssemble(vector);
    HYPRE_IJMatrixPrint(matrix, base == 0 ? "A0" : "A1");
    HYPRE_IJVectorPrint(vector, base == 0 ? "b0" : "b1");
    if (base == 0) {
        void *object;
        HYPRE_IJMatrixGetObject(matrix, &object);
        hypre_ParCSRMatrixPrintIJ(object, 1, 1, "ParA");
        HYPRE_IJVectorGetObject(vector, &object);
        hypre_ParVectorPrintIJ(object, 1, "Parb");
    }
    HYPRE_IJMatrixDestroy(matrix);
    HYPRE_IJVectorDestroy(vector);
}

static int first_row(int rank, int ranks) {
    return ORDER * (rank == 1 && ranks > 2 ? 2 : rank) / ranks;
}

int main(void) {
    int rank;
    int ranks;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    HYPRE_Init();
    for (int base = 0; base < 2; base++) {
        print_system(first_row(rank, ranks), first_row(rank + 1, ranks), base);
    }
    const int failed = HYPRE_GetError() != 0;
    HYPRE_Finalize();
    MPI_Finalize();
    return failed;
}
