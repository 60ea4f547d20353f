#include "cli/commands/bench/trial.h"
#include "cli/output/json.h"

static double row_factor(bool negate, int64_t original_row) {
    return negate ? -1 : probe_hash(original_row) / 2;
}

static hsp_status upload_values(const session *run, bool negate, double *staging, double *device) {
    const int64_t rows = hsp_rows_local_size(run->rows, HSP_AXIS_ROWS);
    const int64_t first = hsp_rows_first_index(run->rows, HSP_AXIS_ROWS);
    const int64_t *offsets;
    const int64_t *columns;
    const double *values;
    hsp_rows_view(run->rows, &offsets, &columns, &values);
#pragma omp parallel for schedule(dynamic, 4096)
    for (int64_t row = 0; row < rows; row++) {
        const double factor = row_factor(negate, first + row);
        for (int64_t entry = offsets[row]; entry < offsets[row + 1]; entry++) {
            staging[entry] = factor * values[entry];
        }
    }
    return agree(hsp_copy(run->context, device, staging, offsets[rows] * sizeof(double)));
}

hsp_status prepare_updates(trial *current) {
    session *run = current->run;
    const int64_t *offsets;
    const int64_t *columns;
    const double *values;
    hsp_rows_view(run->rows, &offsets, &columns, &values);
    const int64_t entries = offsets[hsp_rows_local_size(run->rows, HSP_AXIS_ROWS)];
    current->values = (new_values){.given = pool_device(&run->memory, entries, sizeof(double)),
                                   .negated = pool_device(&run->memory, entries, sizeof(double)),
                                   .rescaled = pool_device(&run->memory, entries, sizeof(double))};
    TRY(agree(run->memory.status));
    TRY(agree(hsp_copy(run->context, current->values.given, values, entries * sizeof(double))));

    pool scratch = {0};
    double *staging = pool_host(&scratch, entries, sizeof(double));
    hsp_status status = agree(scratch.status);
    if (status == HSP_OK) {
        status = upload_values(run, true, staging, current->values.negated);
    }
    if (status == HSP_OK) {
        status = upload_values(run, false, staging, current->values.rescaled);
    }
    pool_release(&scratch);
    return status;
}

static hsp_status check_update(trial *current, bool negated) {
    const int64_t rows = hsp_rows_local_size(current->run->rows, HSP_AXIS_ROWS);
    pool scratch = {0};
    int64_t *original = pool_host(&scratch, rows, sizeof *original);
    double *factors = pool_host(&scratch, rows, sizeof *factors);
    hsp_status status = agree(scratch.status);
    if (status == HSP_OK) {
        hsp_rows_original_indices(current->run->rows, HSP_AXIS_ROWS, original);
#pragma omp parallel for
        for (int64_t row = 0; row < rows; row++) {
            factors[row] = row_factor(negated, original[row]);
        }
        status = check_product(current, factors);
    }
    pool_release(&scratch);
    return status;
}

static hsp_status negate(const trial *current) {
    return hsp_matrix_set_values(current->run->matrix, current->values.negated);
}

/* Two updates, since one that repeated the values of the last might have nothing to store. */
static hsp_status restore_and_negate(const trial *current) {
    TRY(hsp_matrix_set_values(current->run->matrix, current->values.given));
    return negate(current);
}

static hsp_status rescale(const trial *current) {
    return hsp_matrix_set_values(current->run->matrix, current->values.rescaled);
}

/* A figure of the matrix's report as it is now. */
static hsp_status read_figure(const trial *current, const char *key, double *value) {
    cJSON *now = cJSON_CreateObject();
    const hsp_status status = describe_matrix(current->run, now, "format");
    *value = json_number(now, key);
    cJSON_Delete(now);
    return status;
}

hsp_status measure_update(trial *current) {
    TRY(describe_matrix(current->run, current->result, "chosen"));
    double seconds;
    TRY(time_batch(current, negate, 1, &seconds));
    TRY(check_update(current, true));
    cJSON_AddNumberToObject(current->result, "first_update_ms", 1e3 * seconds);
    TRY(time_calls(current, restore_and_negate));
    cJSON *time = cJSON_GetObjectItem(current->result, "time_us");
    cJSON_SetNumberValue(time, cJSON_GetNumberValue(time) / 2);
    double bytes;
    TRY(read_figure(current, "held_bytes", &bytes));
    cJSON_AddNumberToObject(current->result, "bytes_with_map", bytes);

    double before;
    double after;
    TRY(read_figure(current, "rebuilds", &before));
    TRY(time_batch(current, rescale, 1, &seconds));
    TRY(read_figure(current, "rebuilds", &after));
    TRY(check_update(current, false));
    if (largest_of_ranks(after - before) > 0) {
        cJSON_AddNumberToObject(current->result, "rebuild_ms", 1e3 * seconds);
    }
    return HSP_OK;
}
