/* Wraps library calls so that they misbehave as FAULT says, on the last rank. For device=cpu. */
#include <halosparse.h>

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

hsp_status __real_hsp_spmv(hsp_matrix *matrix, double alpha, const void *x, double beta, void *y);
hsp_status __real_hsp_rows_load_with_room(hsp_context *context, const char *source, hsp_room room,
                                          hsp_rows **rows);
hsp_status __real_hsp_matrix_set_values(hsp_matrix *matrix, const double *values);

static bool fault_is(const char *name) {
    int rank;
    int ranks;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    const char *fault = getenv("FAULT");
    return fault != NULL && strcmp(fault, name) == 0 && rank == ranks - 1;
}

hsp_status __wrap_hsp_spmv(hsp_matrix *matrix, double alpha, const void *x, double beta, void *y) {
    static int calls;
    if (fault_is("idle-after-first") && calls++ > 0) {
        return HSP_OK;
    }
    const double scale = fault_is("inexact") ? 1 + 1e-13 : 1;
    const hsp_status status = __real_hsp_spmv(matrix, scale * alpha, x, beta, y);
    /* Any failure that leaves a message will do. */
    return fault_is("local-error") ? hsp_options_check("rtol=-1") : status;
}

hsp_status __wrap_hsp_rows_load_with_room(hsp_context *context, const char *source, hsp_room room,
                                          hsp_rows **rows) {
    if (fault_is("chatter")) {
        puts("chatter from a library");
    }
    return __real_hsp_rows_load_with_room(context, source, room, rows);
}

hsp_status __wrap_hsp_matrix_set_values(hsp_matrix *matrix, const double *values) {
    return fault_is("stale-values") ? HSP_OK : __real_hsp_matrix_set_values(matrix, values);
}
