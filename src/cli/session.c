#include "cli/session.h"

#include "cli/json.h"
#include "cli/progress.h"

#include <stdlib.h>
#include <sys/stat.h>

void stage_begin(session *run, const char *activity) {
    progress_stage(activity);
    ranks_meet();
    run->stage_start = MPI_Wtime();
}

void stage_end(session *run, const char *key) {
    const double elapsed = largest_of_ranks(MPI_Wtime() - run->stage_start);
    cJSON *seconds = json_item(run->result, "seconds");
    seconds = seconds ? seconds : cJSON_AddObjectToObject(run->result, "seconds");
    cJSON *earlier = json_item(seconds, key);
    if (earlier != NULL) {
        cJSON_SetNumberHelper(earlier, earlier->valuedouble + elapsed);
    } else {
        cJSON_AddNumberToObject(seconds, key, elapsed);
    }
}

hsp_status session_start(session *run) {
    TRY(hsp_context_create(MPI_COMM_WORLD, run->given->options, &run->context));
    run->memory.context = run->context;
    ranks_watch(run->context);
    TRY(describe_context(run));
    const cJSON *warning;
    cJSON_ArrayForEach(warning, json_item(run->result, "warnings")) {
        char line[1024];
        snprintf(line, sizeof line, "warning: %s", warning->valuestring);
        progress_line(line);
    }
    return HSP_OK;
}

static hsp_status spare_source(const char *source, const char *output) {
    struct stat read;
    struct stat written;
    if (stat(source, &read) == 0 && stat(output, &written) == 0 && S_ISREG(read.st_mode) &&
        read.st_dev == written.st_dev && read.st_ino == written.st_ino) {
        return fail(HSP_ERROR_INPUT, "%s: the output would replace the matrix; name another file",
                    output);
    }
    return HSP_OK;
}

hsp_status session_load(session *run, const char *output) {
    const char *source = run->given->operands[0];
    cJSON_AddStringToObject(run->result, "source", source);
    TRY(session_start(run));
    if (output != NULL) {
        TRY(agree(spare_source(source, output)));
        TRY(hsp_check_output(run->context, output));
    }
    stage_begin(run, "loading");
    TRY(hsp_rows_load(run->context, source, &run->rows));
    stage_end(run, "load");
    describe_shape(cJSON_AddObjectToObject(run->result, "matrix"), run->rows);
    return HSP_OK;
}

hsp_status session_partition(session *run, cJSON *description) {
    stage_begin(run, "partitioning");
    TRY(hsp_rows_partition(run->rows, NULL));
    stage_end(run, "partition");

    const char *text;
    cJSON *report;
    TRY(hsp_rows_report(run->rows, &text));
    TRY(json_parse(text, &report));
    json_copy(description, "partitioner", report, "partitioner");
    json_copy(description, "partitioner_reason", report, "partitioner_reason");
    json_copy(description, "imbalance", report, "imbalance");
    cJSON_Delete(report);
    return HSP_OK;
}

hsp_status session_create_matrix(session *run, int k, const char *options) {
    char hint[32] = "";
    if (!run->given->hinted) {
        snprintf(hint, sizeof hint, "expected-k=%d", k);
    }
    char *all;
    if (asprintf(&all, "%s %s", hint, options) < 0) {
        all = NULL;
    }
    hsp_status status = agree(all ? HSP_OK : out_of_memory("options"));
    if (status == HSP_OK) {
        status = hsp_matrix_create(run->rows, all, &run->matrix);
    }
    free(all);
    TRY(status);
    return hsp_context_wait(run->context);
}

hsp_status session_set_up(session *run, int k) {
    stage_begin(run, "setting up");
    TRY(session_create_matrix(run, k, ""));
    stage_end(run, "setup");
    return HSP_OK;
}

void session_close(session *run) {
    hsp_solver_destroy(run->solver);
    hsp_matrix_destroy(run->matrix);
    hsp_rows_destroy(run->rows);
    pool_release(&run->memory);
    hsp_context_destroy(run->context);
    cJSON_Delete(run->result);
}
