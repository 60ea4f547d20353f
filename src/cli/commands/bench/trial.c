#include "cli/commands/bench/trial.h"

#include "cli/output/json.h"
#include "cli/output/progress.h"

#include <stdlib.h>

static hsp_status (*const measures[OP_COUNT])(trial *) = {
    [OP_SPMV] = measure_product, [OP_SPMM] = measure_product,  [OP_CG] = measure_iteration,
    [OP_SETUP] = measure_setup,  [OP_UPDATE] = measure_update, [OP_SOLVE] = measure_solve,
};

/* Makes the matrix and its vectors. It waits for the final kernels, which are to be timed. */
static hsp_status set_up(trial *current, const char *precision, const operation_group *operations,
                         cJSON *shared) {
    session *run = current->run;
    char *options;
    if (asprintf(&options, "precision=%s crsd-compile=wait %s", precision,
                 current->entry->matrix_options) < 0) {
        options = NULL;
    }
    hsp_status status = agree(options ? HSP_OK : out_of_memory("options"));
    const double start = MPI_Wtime();
    if (status == HSP_OK) {
        status = session_create_matrix(run, operations->k, options);
    }
    free(options);
    TRY(status);
    cJSON_AddNumberToObject(shared, "setup_ms", 1e3 * largest_of_ranks(MPI_Wtime() - start));
    return probe_shape(&current->vectors, hsp_matrix_element_size(run->matrix), operations->k,
                       operations->layout);
}

/* The matrix is described after the operation, which may have compiled kernels or built a second
 * format. An update describes it beforehand, since it ends with a rebuilt one, and a solve
 * describes its own. */
static hsp_status measure(trial *current, operation op) {
    const hsp_status status = agree(measures[op](current)); /* ends the job if a rank is lost */
    if (op != OP_UPDATE && op != OP_SOLVE) {
        TRY(describe_matrix(current->run, current->result, "chosen"));
    }
    const double compiling = json_number(current->result, "compile_seconds");
    cJSON_DeleteItemFromObjectCaseSensitive(current->result, "compile_seconds");
    cJSON_AddNumberToObject(current->result, "compile_ms", 1e3 * compiling);
    return status;
}

/* Records a lack of memory or a fault of the machine as "failed", and all else as "declined". The
 * flags were checked beforehand, so HSP_ERROR_INPUT here means that this matrix does not suit the
 * operation. */
static void record_failure(cJSON *result, hsp_status status) {
    failure_note(status);
    const bool failed = status == HSP_ERROR_MEMORY || status == HSP_ERROR_SYSTEM;
    cJSON_AddStringToObject(result, failed ? "failed" : "declined", failure_message());
    cJSON_DeleteItemFromObjectCaseSensitive(result, "time_us");
    failure_clear();
}

hsp_status run_contender(trial *current, const cJSON *source, const char *precision,
                         const operation_group *operations) {
    session *run = current->run;
    cJSON *shared = cJSON_Duplicate(source, true);
    cJSON_AddNumberToObject(shared, "k", operations->k);
    cJSON_AddStringToObject(shared, "layout", layout_names[operations->layout]);
    cJSON_AddStringToObject(shared, "format", current->entry->name);
    cJSON_AddStringToObject(shared, "precision", precision);
    progress_stage("setting up");
    const hsp_status ready =
        shares_matrix(operations) ? set_up(current, precision, operations, shared) : HSP_OK;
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
        const hsp_status status = ready == HSP_OK ? measure(current, op) : HSP_OK;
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
