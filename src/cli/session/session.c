#include "cli/session/session.h"

#include "cli/output/json.h"
#include "cli/output/progress.h"
#include "cli/process/interrupt.h"
#include "cli/session/files.h"
#include "cli/session/room.h"

#include <stdlib.h>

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

static void print_warning(const char *text) {
    char line[FAILURE_SIZE];
    snprintf(line, sizeof line, "warning: %s", text);
    progress_line(line);
}

void session_warn(session *run, const char *text) {
    print_warning(text);
    cJSON *warning = cJSON_CreateString(text);
    if (!cJSON_AddItemToArray(json_item(run->result, "warnings"), warning)) {
        cJSON_Delete(warning);
    }
}

hsp_status session_start(session *run) {
    TRY(hsp_context_create(MPI_COMM_WORLD, run->given->options, &run->context));
    run->memory.context = run->context;
    TRY(describe_context(run));
    ranks_set_timeout(json_number(run->result, "timeout"));
    const cJSON *warning;
    cJSON_ArrayForEach(warning, json_item(run->result, "warnings")) {
        print_warning(warning->valuestring);
    }
    return HSP_OK;
}

hsp_status session_load(session *run, const char *output) {
    const char *source = run->given->operands[0];
    cJSON_AddStringToObject(run->result, "source", source);
    TRY(session_start(run));
    if (output != NULL && run->rank == 0) {
        clean_up_on_interrupt(output);
    }
    TRY(check_files(run, output, 0, NULL));
    stage_begin(run, "loading");
    TRY(hsp_rows_load_with_room(run->context, source, room_for_command(run), &run->rows));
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
    if (!(run->given->named & option_bit("expected-k"))) {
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
