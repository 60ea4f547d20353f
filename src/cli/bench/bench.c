/* For each source, precision, number of columns and format, one matrix serves all operations. */
#include "cli/bench/trial.h"
#include "cli/json.h"
#include "cli/progress.h"

#include <limits.h>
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
static hsp_status set_up(trial *current, const char *precision, int k, cJSON *shared) {
    session *run = current->run;
    char *options;
    if (asprintf(&options, "precision=%s %s", precision, current->entry->matrix_options) < 0) {
        options = NULL;
    }
    hsp_status status = agree(options ? HSP_OK : fail(HSP_ERROR_MEMORY, "out of host memory"));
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
    return probe_shape(&current->vectors, hsp_matrix_element_size(run->matrix), k);
}

/* The plan was checked, so wrong input here is a matrix that does not suit the operation. */
static void record_failure(cJSON *result, hsp_status status) {
    failure_note(status);
    const bool failed = status == HSP_ERROR_MEMORY || status == HSP_ERROR_SYSTEM;
    cJSON_AddStringToObject(result, failed ? "failed" : "declined", failure_message());
    cJSON_DeleteItemFromObjectCaseSensitive(result, "time_us");
    failure_clear();
}

/* Fails only if the device can take no more work. */
static hsp_status run_contender(trial *current, const cJSON *source, const char *precision,
                                const heat *operations) {
    session *run = current->run;
    cJSON *shared = cJSON_Duplicate(source, true);
    cJSON_AddNumberToObject(shared, "k", operations->k);
    cJSON_AddStringToObject(shared, "format", current->entry->name);
    cJSON_AddStringToObject(shared, "precision", precision);
    progress_stage("setting up");
    const hsp_status ready = set_up(current, precision, operations->k, shared);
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
    return hsp_context_wait(run->context);
}

static hsp_status load(trial *current, const plan *work, const char *path, cJSON *source) {
    session *run = current->run;
    progress_stage("loading");
    TRY(hsp_rows_load(run->context, path, &run->rows));
    cJSON_AddStringToObject(source, "source", path);
    describe_shape(source, run->rows);
    if (run->given->operand_count == 1) {
        describe_shape(cJSON_AddObjectToObject(run->result, "matrix"), run->rows);
    }
    if (work->updates) {
        TRY(prepare_updates(current));
    }
    TRY(session_partition(run, source));
    return probe_create(run->context, run->rows, &current->vectors);
}

static hsp_status run_contenders(trial *current, const plan *work, const cJSON *source) {
    for (int precision = 0; precision < work->precisions.count; precision++) {
        for (int width = 0; width < work->heat_count; width++) {
            for (int entry = 0; entry < work->contender_count; entry++) {
                current->entry = &work->contenders[entry];
                TRY(run_contender(current, source, work->precisions.items[precision],
                                  &work->heats[width]));
            }
        }
    }
    return HSP_OK;
}

static hsp_status run_source(session *run, const plan *work, const char *path) {
    trial current = {.run = run, .seconds = work->seconds};
    cJSON *source = cJSON_CreateObject();
    hsp_status status = load(&current, work, path, source);
    if (status == HSP_OK) {
        status = run_contenders(&current, work, source);
    }
    cJSON_Delete(source);
    probe_release(&current.vectors);
    pool_release(&run->memory);
    hsp_rows_destroy(run->rows);
    run->rows = NULL;
    return status;
}

static hsp_status run_plan(session *run, const plan *work) {
    TRY(session_start(run));
    const cJSON *results = cJSON_AddArrayToObject(run->result, "results");
    for (int i = 0; i < run->given->operand_count; i++) {
        TRY(run_source(run, work, run->given->operands[i]));
    }
    int failures = 0;
    const cJSON *result;
    cJSON_ArrayForEach(result, results) {
        failures += json_item(result, "failed") != NULL;
    }
    return failures == 0 ? HSP_OK
                         : fail(HSP_ERROR_SYSTEM, "%d of %d measurements failed", failures,
                                cJSON_GetArraySize(results));
}

static hsp_status run_bench(session *run) {
    plan work;
    hsp_status status = agree(plan_create(run->given, &work));
    if (status == HSP_OK) {
        status = run_plan(run, &work);
    }
    plan_release(&work);
    return status;
}

const command bench_command = {
    .name = "bench",
    .operands = "SOURCE...",
    .least_operands = 1,
    .most_operands = INT_MAX,
    .summary = "Check and time products, iterations and updates in each format",
    .example = "diffusion27:64 cloud:48 --op spmv,cg --precision f64,f32",
    .scopes = "context partition matrix solver",
    .flags = {[BENCH_OP] = {"op", 0, "A,B",
                            "Any of spmv, spmm, cg (an iteration of --method) and update (new "
                            "values). [spmv, or spmm with --k]"},
              [BENCH_K] = {"k", 'k', "N,N", "The columns for spmm [32] and for cg [1]."},
              [BENCH_FORMATS] = {"formats", 0, "A,B",
                                 "The formats. Each may carry matrix and solver options, as in "
                                 "csr-adaptive:graphs=off. [all but tune]"},
              [BENCH_FORMAT] = {"format", 0, "A,B", "The same as --formats."},
              [BENCH_PRECISION] = {"precision", 0, "A,B", "The precisions. [f64]"},
              [BENCH_SECONDS] = {"seconds", 0, "X", "The time to spend on each timing. [0.05]"}},
    .run = run_bench,
    .print = print_results,
};
