/* For each source, precision, number of columns and format, one matrix serves all operations. */
#include "cli/commands/bench/trial.h"
#include "cli/output/json.h"
#include "cli/output/progress.h"
#include "cli/session/files.h"
#include "cli/session/room.h"

#include <limits.h>
#include <sys/param.h>

/* For the most columns in the widest precision. */
static hsp_room room_for_plan(const session *run, const plan *work) {
    int k = 1;
    size_t size = 0;
    for (int i = 0; i < work->group_count; i++) {
        k = MAX(k, work->groups[i].k);
    }
    for (int i = 0; i < work->precisions.count; i++) {
        size = MAX(size, precision_size(work->precisions.items[i]));
    }
    return room_for_products(run, k, size);
}

/* An entry of --formats may name files of its own. */
static hsp_status check_plan_files(session *run, const plan *work) {
    hsp_file files[MOST_ITEMS];
    for (int i = 0; i < work->formats.count; i++) {
        files[i] = (hsp_file){.use = HSP_USE_OPTIONS, .path = work->contenders[i].matrix_options};
    }
    return check_files(run, NULL, work->formats.count, files);
}

static hsp_status load(trial *current, const plan *work, const char *path, cJSON *source) {
    session *run = current->run;
    progress_stage("loading");
    TRY(hsp_rows_load_with_room(run->context, path, room_for_plan(run, work), &run->rows));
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
        for (int width = 0; width < work->group_count; width++) {
            for (int entry = 0; entry < work->formats.count; entry++) {
                current->entry = &work->contenders[entry];
                TRY(run_contender(current, source, work->precisions.items[precision],
                                  &work->groups[width]));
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
    TRY(check_plan_files(run, work));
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
    .summary = "Check and time products, iterations, set-up, updates and solves in each format",
    .example = "diffusion27:64 cloud:48 --op spmv,cg --precision f64,f32",
    .scopes = "context partition matrix solver",
    .flags =
        {[BENCH_OP] = {"op", 0, "A,B",
                       "Any of spmv, spmm, cg (an iteration of --method), setup (from CSR "
                       "arrays), update (new values) and solve (set-up and a whole solve). [spmv, "
                       "or spmm with --k]"},
         [BENCH_K] = {"k", 'k', "N,N", "The columns for spmm [32] and for cg [1]."},
         [BENCH_LAYOUT] = {"layout", 0, "A,B",
                           "How those columns are stored: row-major or column-major. [row-major]"},
         [BENCH_FORMATS] = {"formats", 0, "A,B",
                            "The formats. Each may carry matrix and solver options, as in "
                            "csr-adaptive:graphs=off. [all but tune; for solve alone, auto]"},
         [BENCH_FORMAT] = {"format", 0, "A,B", "The same as --formats."},
         [BENCH_PRECISION] = {"precision", 0, "A,B", "The precisions. [f64]"},
         [BENCH_SECONDS] = {"seconds", 0, "X", "The time to spend on each timing. [0.05]"}},
    .run = run_bench,
    .print = print_results,
};
