#include "cli/bench/trial.h"

#include "cli/json.h"
#include "cli/progress.h"

#include <stdlib.h>

static hsp_status (*const measures[OP_COUNT])(trial *) = {
    [OP_SPMV] = measure_product,
    [OP_SPMM] = measure_product,
    [OP_CG] = measure_iteration,
    [OP_UPDATE] = measure_update,
};

hsp_status read_matrix_report(const trial *current, cJSON **report) {
    const char *text;
    TRY(hsp_matrix_report(current->run->matrix, &text));
    return json_parse(text, report);
}

/* Makes the matrix and its vectors, and describes it in `shared`. */
static hsp_status set_up(trial *current, const char *precision, const heat *operations,
                         cJSON *shared) {
    session *run = current->run;
    char *options;
    if (asprintf(&options, "precision=%s %s", precision, current->entry->matrix_options) < 0) {
        options = NULL;
    }
    hsp_status status = agree(options ? HSP_OK : out_of_memory("options"));
    const double start = MPI_Wtime();
    if (status == HSP_OK) {
        status = hsp_matrix_create(run->rows, options, &run->matrix);
    }
    free(options);
    TRY(status);
    TRY(hsp_context_wait(run->context));
    cJSON_AddNumberToObject(shared, "setup_ms", 1e3 * largest_of_ranks(MPI_Wtime() - start));

    cJSON *report;
    TRY(read_matrix_report(current, &report));
    cJSON_AddNumberToObject(shared, "compile_ms", 1e3 * json_number(report, "compile_seconds"));
    json_copy(shared, "precision", report, "precision");
    json_copy(shared, "chosen", report, "format");
    json_copy(shared, "variant", report, "variant");
    json_copy(shared, "bytes", report, "bytes");
    json_copy(shared, "halo_entries", report, "halo_entries");
    cJSON_Delete(report);
    return probe_shape(&current->vectors, hsp_matrix_element_size(run->matrix), operations->k,
                       operations->layout);
}

/* The plan was checked, so wrong input here is a matrix that does not suit the operation. */
static void record_failure(cJSON *result, hsp_status status) {
    failure_note(status);
    const bool failed = status == HSP_ERROR_MEMORY || status == HSP_ERROR_SYSTEM;
    cJSON_AddStringToObject(result, failed ? "failed" : "declined", failure_message());
    cJSON_DeleteItemFromObjectCaseSensitive(result, "time_us");
    failure_clear();
}

hsp_status run_contender(trial *current, const cJSON *source, const char *precision,
                         const heat *operations) {
    session *run = current->run;
    cJSON *shared = cJSON_Duplicate(source, true);
    cJSON_AddNumberToObject(shared, "k", operations->k);
    cJSON_AddStringToObject(shared, "layout", layout_names[operations->layout]);
    cJSON_AddStringToObject(shared, "format", current->entry->name);
    cJSON_AddStringToObject(shared, "precision", precision);
    progress_stage("setting up");
    const hsp_status ready = set_up(current, precision, operations, shared);
    if (ready != HSP_OK) {
        record_failure(shared, ready);
    }
    progress_stage("timing");
    for (operation op = OP_SPMV; op < OP_COUNT; op++) {
        if (!operations->runs[op]) {
            continue;
        }
        current->result = cJSON_Duplicate(shared, true);
        cJSON_AddStringToObject(current->result, "op", operation_names[op]);
        const hsp_status status = ready == HSP_OK ? measures[op](current) : HSP_OK;
        if (status != HSP_OK) {
            record_failure(current->result, status);
        }
        announce_result(current->result);
        cJSON_AddItemToArray(json_item(run->result, "results"), current->result);
        hsp_solver_destroy(run->solver);
        run->solver = NULL;
    }
    cJSON_Delete(shared);
    hsp_matrix_destroy(run->matrix);
    run->matrix = NULL;
    TRY(describe_context(run));
    return hsp_context_wait(run->context);
}
