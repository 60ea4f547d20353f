/* Times hsp_matrix_from_csr on 32-bit arrays, on the device and on the host, and a plain copy of
 * those arrays beside it. The clock is the host's, since set-up waits. */
#include "cli/commands/bench/trial.h"
#include "cli/output/json.h"

#include <stdlib.h>

enum {
    ARRAYS = 3, /* offsets, columns and values */
    REPEATS = 3
};

typedef struct csr_arrays {
    size_t bytes[ARRAYS];
    const void *on_host[ARRAYS];
    void *on_device[ARRAYS];
} csr_arrays;

static const int32_t *narrowed(pool *owner, const int64_t *indices, int64_t count) {
    int32_t *narrow = pool_host(owner, count, sizeof *narrow);
    for (int64_t i = 0; narrow != NULL && i < count; i++) {
        narrow[i] = (int32_t)indices[i];
    }
    return narrow;
}

static hsp_status make_arrays(const hsp_rows *rows, pool *owner, csr_arrays *made) {
    if (hsp_rows_global_size(rows, HSP_AXIS_COLUMNS) > INT32_MAX) {
        return fail(HSP_ERROR_DECLINED, "the columns do not fit into 32 bits");
    }
    const int64_t *offsets;
    const int64_t *columns;
    const double *values;
    hsp_rows_view(rows, &offsets, &columns, &values);
    const int64_t count = hsp_rows_local_size(rows, HSP_AXIS_ROWS);
    const int64_t entries = offsets[count];
    *made = (csr_arrays){
        {(count + 1) * sizeof(int32_t), entries * sizeof(int32_t), entries * sizeof(double)},
        {narrowed(owner, offsets, count + 1), narrowed(owner, columns, entries), values},
        {NULL}};
    for (int i = 0; i < ARRAYS; i++) {
        made->on_device[i] = pool_device(owner, (int64_t)made->bytes[i], 1);
    }
    return agree(owner->status);
}

static hsp_status time_copy(const trial *current, const csr_arrays *arrays, double *seconds) {
    hsp_status status = HSP_OK;
    ranks_meet();
    const double start = MPI_Wtime();
    for (int i = 0; i < ARRAYS && status == HSP_OK; i++) {
        status = hsp_copy(current->run->context, arrays->on_device[i], arrays->on_host[i],
                          arrays->bytes[i]);
    }
    *seconds = largest_of_ranks(MPI_Wtime() - start);
    return agree(status);
}

/* Makes a matrix, and checks its product in place of that of the session's. */
static hsp_status time_set_up(trial *current, const void *const *arrays, const char *options,
                              double *seconds) {
    session *run = current->run;
    hsp_matrix *const kept = run->matrix;
    ranks_meet();
    const double start = MPI_Wtime();
    hsp_status status =
        hsp_matrix_from_csr(run->context, hsp_rows_local_size(run->rows, HSP_AXIS_ROWS),
                            hsp_rows_local_size(run->rows, HSP_AXIS_COLUMNS), arrays[0], arrays[1],
                            arrays[2], options, &run->matrix);
    *seconds = MPI_Wtime() - start;
    if (status == HSP_OK) {
        *seconds = largest_of_ranks(*seconds);
        status = check_product(current, NULL);
    }
    hsp_matrix_destroy(run->matrix);
    run->matrix = kept;
    return status;
}

static hsp_status time_all(trial *current, const char *options, pool *owner) {
    csr_arrays arrays = {0};
    TRY(make_arrays(current->run->rows, owner, &arrays));
    double copies[REPEATS];
    double from_device[REPEATS];
    double from_host[REPEATS];
    for (int i = 0; i < REPEATS; i++) {
        TRY(time_copy(current, &arrays, &copies[i]));
        TRY(time_set_up(current, (const void *const *)arrays.on_device, options, &from_device[i]));
        TRY(time_set_up(current, arrays.on_host, options, &from_host[i]));
    }
    cJSON_AddNumberToObject(current->result, "time_us", 1e6 * median(from_device, REPEATS));
    cJSON_AddNumberToObject(current->result, "from_host_us", 1e6 * median(from_host, REPEATS));
    cJSON_AddNumberToObject(current->result, "copy_us", 1e6 * median(copies, REPEATS));
    return HSP_OK;
}

hsp_status measure_setup(trial *current) {
    char *options;
    if (asprintf(&options, "precision=%s %s", json_text(current->result, "precision"),
                 current->entry->matrix_options) < 0) {
        options = NULL;
    }
    pool owner = {.context = current->run->context};
    hsp_status status = agree(options ? HSP_OK : out_of_memory("options"));
    if (status == HSP_OK) {
        status = time_all(current, options, &owner);
    }
    pool_release(&owner);
    free(options);
    return status;
}
