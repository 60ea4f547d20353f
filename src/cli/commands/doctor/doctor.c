/* What this launch has to work with, and whether its ranks can exchange a halo. */
#include "cli/commands/doctor/doctor.h"

#include "cli/output/display.h"
#include "cli/output/progress.h"

#include <string.h>

/* What each rank tells rank 0. */
typedef struct process {
    char host[256];
    char device_name[128];
    char gpu_uuid[64];
    int threads;
} process;

static void add_process(cJSON *list, int rank, const process *about) {
    cJSON *entry = cJSON_CreateObject();
    cJSON_AddNumberToObject(entry, "rank", rank);
    cJSON_AddStringToObject(entry, "host", about->host);
    cJSON_AddNumberToObject(entry, "threads", about->threads);
    cJSON_AddStringToObject(entry, "device_name", about->device_name);
    if (about->gpu_uuid[0] != '\0') {
        cJSON_AddStringToObject(entry, "gpu_uuid", about->gpu_uuid);
    }
    if (!cJSON_AddItemToArray(list, entry)) {
        cJSON_Delete(entry);
    }
}

static hsp_status list_processes(session *run, int ranks) {
    process mine = {.threads = (int)json_number(run->result, "threads")};
    snprintf(mine.host, sizeof mine.host, "%s", json_text(run->result, "host"));
    snprintf(mine.device_name, sizeof mine.device_name, "%s",
             json_text(run->result, "device_name"));
    snprintf(mine.gpu_uuid, sizeof mine.gpu_uuid, "%s", json_text(run->result, "gpu_uuid"));
    process *all = pool_host(&run->memory, run->rank == 0 ? ranks : 0, sizeof *all);
    TRY(agree(run->memory.status));
    ranks_gather(&mine, sizeof mine, all);
    cJSON *list = cJSON_AddArrayToObject(run->result, "processes");
    for (int rank = 0; run->rank == 0 && rank < ranks; rank++) {
        add_process(list, rank, &all[rank]);
    }
    return HSP_OK;
}

static hsp_status run_doctor(session *run) {
    int ranks;
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    TRY(session_start(run));
    TRY(list_processes(run, ranks));
    progress_stage("loading libraries");
    TRY(take_inventory(run));
    progress_stage("testing the halo exchange");
    TRY(test_halo(run, ranks));
    if (ranks > 1) {
        progress_stage("comparing transports");
        compare_transports(run, ranks);
    }
    return HSP_OK;
}

static void show_members(FILE *out, const char *label, const cJSON *object) {
    const cJSON *member;
    cJSON_ArrayForEach(member, object) {
        show(out, member == object->child ? label : "", "%s: %s", member->string,
             cJSON_IsString(member) ? member->valuestring : "");
    }
}

static void show_trials(FILE *out, const cJSON *result) {
    const cJSON *trials = json_item(result, "transport_trials");
    const cJSON *trial;
    cJSON_ArrayForEach(trial, trials) {
        const char *label = trial == trials->child ? "multigrid" : "";
        if (json_item(trial, "solve_ms") != NULL) {
            show(out, label, "over %s: %s per solve", trial->string,
                 as_duration(json_number(trial, "solve_ms") / 1e3).text);
        } else {
            show(out, label, "over %s: %s%s", trial->string, json_text(trial, "unavailable"),
                 json_text(trial, "failed"));
        }
    }
    const char *advised = json_text(result, "advised_transport");
    if (*advised != '\0') {
        const bool in_use = strcmp(advised, json_text(result, "transport")) == 0;
        show(out, "advice", "%s transport=%s", in_use ? "keep" : "set", advised);
    }
}

static void print_doctor(const cJSON *result, FILE *out) {
    show(out, "halosparse", "%s", json_text(result, "version"));
    show(out, "device", "%s: %s", json_text(result, "device"), json_text(result, "device_reason"));
    show(out, "transport", "%s: %s", json_text(result, "transport"),
         json_text(result, "transport_reason"));
    show_members(out, "libraries", json_item(result, "libraries"));
    show_members(out, "missing", json_item(result, "unavailable"));
    const int warnings = cJSON_GetArraySize(json_item(result, "warnings"));
    show(out, "warnings", warnings > 0 ? "%d, on standard error" : "none", warnings);

    fprintf(out, "\n%5s  %-20s %7s  %s\n", "rank", "host", "threads", "device");
    const cJSON *entry;
    cJSON_ArrayForEach(entry, json_item(result, "processes")) {
        const char *uuid = json_text(entry, "gpu_uuid");
        fprintf(out, "%5.0f  %-20s %7.0f  %s%s%s\n", json_number(entry, "rank"),
                json_text(entry, "host"), json_number(entry, "threads"),
                json_text(entry, "device_name"), *uuid ? "  " : "", uuid);
    }
    fputc('\n', out);
    show(out, "halo test", "passed%s",
         json_number(result, "ranks") > 1 ? "" : ", but one rank has no halo");
    cJSON_ArrayForEach(entry, json_item(json_item(result, "halo_test"), "rings")) {
        show(out, "", "from rank + %.0f: latency %s, %s/s per rank", json_number(entry, "distance"),
             as_duration(json_number(entry, "latency_us") / 1e6).text,
             as_bytes(json_number(entry, "bytes_per_second")).text);
    }
    show_trials(out, result);
}

const command doctor_command = {
    .name = "doctor",
    .operands = "",
    .summary = "Show the ranks, GPUs and libraries, and test the transports",
    .example = "--device cuda",
    .scopes = "context",
    .run = run_doctor,
    .print = print_doctor,
};
