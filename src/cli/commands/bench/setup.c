/* Times hsp_matrix_from_csr on 32-bit arrays, on the device and on the host, and a plain copy of
 * those arrays beside it. The clock is the host's, since set-up waits. */
#include "cli/commands/bench/arrays.h"
#include "cli/commands/bench/trial.h"
#include "cli/output/json.h"

#include <stdlib.h>

enum {
    REPEATS = 3
};

static hsp_status time_copy(const trial *current, const csr_arrays *arrays, double *seconds) {
    ranks_meet();
    const double start = MPI_Wtime();
    TRY(csr_arrays_upload(current->run->context, arrays));
    *seconds = largest_of_ranks(MPI_Wtime() - start);
    return HSP_OK;
}

/* Makes a matrix, and checks its product in place of that of the session's. */
static hsp_status time_set_up(trial *current, const void *const *arrays, const char *options,
                              double *seconds) {
    session *run = current->run;
    hsp_matrix *const kept = run->matrix;
    ranks_meet();
    const double start = MPI_Wtime();
    hsp_status status = csr_arrays_to_matrix(run, arrays, options);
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
    TRY(csr_arrays_create(current->run->rows, owner, &arrays));
    double copies[REPEATS];
    double from_device[REPEATS];
    double from_host[REPEATS];
    for (int i = 0; i < REPEATS; i++) {
        TRY(time_copy(current, &arrays, &copies[i]));
        TRY(time_set_up(current, arrays.on_device, options, &from_device[i]));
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
