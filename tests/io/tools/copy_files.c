/* Reads many files in one run, and writes what it found, since starting MPI takes longer than
 * either. Each argument triple is LENGTH SOURCE OUTPUT. With a length of -1 the source is a matrix,
 * and its right-hand sides and guess go to OUTPUT.b.npy and OUTPUT.x.npy. Otherwise it is vectors
 * of that length. Rank 0 prints a line for each: the status, and the message of a failure. */
#include <halosparse.h>

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef hsp_status (*stored_vectors)(const hsp_rows *rows, int *k, double **values);

static hsp_status copy_stored(const hsp_rows *rows, stored_vectors get, hsp_axis axis,
                              const char *output, const char *name) {
    int k;
    double *values;
    char path[4096];
    snprintf(path, sizeof path, "%s.%s.npy", output, name);
    hsp_status status = get(rows, &k, &values);
    if (status == HSP_OK && k > 0) {
        status = hsp_rows_write_vectors(rows, axis, path, k, values);
    }
    free(values);
    return status;
}

static hsp_status copy_matrix(hsp_context *context, const char *source, const char *output,
                              hsp_rows **rows) {
    hsp_status status = hsp_rows_load(context, source, rows);
    if (status == HSP_OK) {
        status = hsp_rows_write(*rows, output);
    }
    if (status == HSP_OK) {
        status = copy_stored(*rows, hsp_rows_stored_rhs, HSP_AXIS_ROWS, output, "b");
    }
    return status == HSP_OK
               ? copy_stored(*rows, hsp_rows_stored_guess, HSP_AXIS_COLUMNS, output, "x")
               : status;
}

static hsp_status copy_vectors(hsp_context *context, int64_t own_rows, const char *source,
                               const char *output, hsp_rows **rows) {
    int k;
    double *values = NULL;
    hsp_status status = hsp_rows_from_coo(context, own_rows, own_rows, 0, NULL, NULL, NULL, rows);
    if (status == HSP_OK) {
        status = hsp_rows_read_vectors(*rows, HSP_AXIS_ROWS, source, &k, &values);
    }
    if (status == HSP_OK) {
        status = hsp_rows_write_vectors(*rows, HSP_AXIS_ROWS, output, k, values);
    }
    free(values);
    return status;
}

int main(int count, char **words) {
    int rank;
    int ranks;
    MPI_Init(&count, &words);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    hsp_context *context;
    bool failed = hsp_context_create(MPI_COMM_WORLD, "device=cpu", &context) != HSP_OK;
    for (int i = 1; i + 2 < count && !failed; i += 3) {
        const int64_t length = strtoll(words[i], NULL, 10);
        hsp_rows *rows = NULL;
        const hsp_status status =
            length < 0
                ? copy_matrix(context, words[i + 1], words[i + 2], &rows)
                : copy_vectors(context, (length + rank) / ranks, words[i + 1], words[i + 2], &rows);
        char own[2048] = "";
        char first[sizeof own];
        snprintf(own, sizeof own, "%d %s", status, status == HSP_OK ? "" : hsp_last_error());
        memcpy(first, own, sizeof own);
        MPI_Bcast(first, sizeof first, MPI_CHAR, 0, MPI_COMM_WORLD);
        if (strcmp(own, first) != 0) {
            fprintf(stderr, "rank %d has \"%s\", and rank 0 \"%s\"\n", rank, own, first);
            MPI_Abort(MPI_COMM_WORLD, 1);
        }
        if (rank == 0) {
            puts(own);
        }
        hsp_rows_destroy(rows);
    }
    hsp_context_destroy(context);
    MPI_Finalize();
    return failed;
}
