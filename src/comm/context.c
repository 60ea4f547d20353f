#include "comm/context.h"

#include "comm/entry.h"
#include "comm/placement.h"
#include "comm/transport.h"
#include "device/gpu.h"

#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

static hsp_gpu_choice choose_gpu(const hsp_context *context, MPI_Comm node) {
    const int visible = hsp_gpu_count();
    return hsp_choose_gpu((hsp_gpu_facts){.visible = visible > 0 ? visible : 1,
                                          .asked = context->options.gpu,
                                          .current = hsp_cuda_current_gpu(),
                                          .masked = getenv("CUDA_VISIBLE_DEVICES") != NULL,
                                          .place = hsp_find_node_place(&context->team, node)});
}

/* Collective, and agreed. On failure the device is closed again. */
static hsp_status open_device(hsp_context *context, const hsp_device_ops *ops, MPI_Comm node) {
    hsp_device *device = context->device;
    const hsp_gpu_choice choice = ops->gpu ? choose_gpu(context, node) : (hsp_gpu_choice){0, 1};
    *device = (hsp_device){.ops = ops, .ordinal = choice.ordinal};
    context->launch.job_gpu_sharers = choice.sharers;
    const hsp_status status = hsp_agree(&context->team, ops->open(device));
    if (status != HSP_OK) {
        ops->close(device);
        device->ops = NULL;
    }
    return status;
}

static hsp_status choose_device(hsp_context *context, MPI_Comm node) {
    if (context->options.device != HSP_AUTO) {
        snprintf(context->device_reason, sizeof context->device_reason, "it was asked for");
        return open_device(context, hsp_device_kind(context->options.device), node);
    }
    /* A GPU that is there and fails is an error, not a reason to run on the CPU. */
    const hsp_status status = open_device(context, &hsp_cuda_device, node);
    snprintf(context->device_reason, sizeof context->device_reason, "%s",
             status == HSP_OK ? "every rank has a GPU" : hsp_last_error());
    return status == HSP_ERROR_UNAVAILABLE ? open_device(context, &hsp_cpu_device, node) : status;
}

static hsp_status open_context(hsp_context *context, const char *options, MPI_Comm node) {
    const hsp_team *team = &context->team;
    HSP_TRY(hsp_agree_options(team, &context->options, HSP_SCOPE_CONTEXT, options));
    team->health->timeout = context->options.timeout;
    HSP_TRY(choose_device(context, node));
    HSP_TRY(hsp_inspect_launch(team, node, context->device, &context->launch));
    context->team.transport = context->transport;
    *context->transport = (hsp_transport){
        .team = team,
        .device = context->device,
        .node_comm = node,
        .shared_gpu = context->launch.gpu_sharers > 1,
        .cuda_aware = context->options.cuda_aware_mpi,
    };
    return hsp_transport_open(context->transport, context->options.transport,
                              &context->transport_reason);
}

/* The ranks of a node are ordered as in the whole job, so that all its contexts agree on a GPU. */
static hsp_status open_on_nodes(hsp_context *context, const char *options) {
    const hsp_team *team = &context->team;
    int job_rank;
    MPI_Comm node = MPI_COMM_NULL;
    MPI_Comm_rank(MPI_COMM_WORLD, &job_rank);
    HSP_TRY(HSP_MPI(team, MPI_Comm_split_type(team->comm, MPI_COMM_TYPE_SHARED, job_rank,
                                              MPI_INFO_NULL, &node)));
    const hsp_status status = open_context(context, options, node);
    MPI_Comm_free(&node);
    return status;
}

bool hsp_mpi_is_running(void) {
    int started;
    int ended;
    MPI_Initialized(&started);
    MPI_Finalized(&ended);
    return started && !ended;
}

hsp_status hsp_context_open(MPI_Comm comm, const struct hsp_option_table *table,
                            const char *options, hsp_context **context) {
    *context = NULL;
    if (!hsp_mpi_is_running() || comm == MPI_COMM_NULL) {
        return hsp_fail(HSP_ERROR_INPUT, "a context needs a communicator, after MPI_Init");
    }
    hsp_team team;
    HSP_TRY(hsp_team_open(&team, comm));
    hsp_arena arena = {0};
    hsp_context *made = HSP_ARRAY(&arena, hsp_context, 1);
    hsp_device *device = HSP_ZEROS(&arena, hsp_device, 1);
    hsp_transport *transport = HSP_ZEROS(&arena, hsp_transport, 1);
    hsp_status status = hsp_agree(&team, arena.status);
    if (status != HSP_OK) {
        hsp_arena_release(&arena);
        hsp_team_close(&team);
        return status;
    }
    *made = (hsp_context){
        .arena = arena, .references = 1, .team = team, .device = device, .transport = transport};
    hsp_options_default(&made->options, table);
    status = open_on_nodes(made, options);
    if (status != HSP_OK) {
        hsp_context_destroy(made);
        return status;
    }
    *context = made;
    return HSP_OK;
}

void hsp_context_destroy(hsp_context *context) {
    if (context == NULL || --context->references > 0) {
        return;
    }
    HSP_BORROW_THREAD();
    hsp_device *device = context->device;
    hsp_report_release(&context->report);
    if (device->ops != NULL) {
        /* So that NCCL is aborted if the team is lost, and waits for nobody. */
        hsp_device_fail(device, hsp_team_check(&context->team, 0));
        hsp_device_drain(device);
        hsp_transport_close(context->transport);
        device->ops->close(device);
    }
    hsp_team_close(&context->team);
    hsp_arena_release(&context->arena);
}

int hsp_context_gpu(const hsp_context *context) {
    return context != NULL && context->device->ops->gpu != NULL ? context->device->ordinal : -1;
}

hsp_status hsp_context_report(hsp_context *context, const char **json) {
    HSP_ENTER(context);
    HSP_REQUIRE(json);
    hsp_device *device = context->device;
    cJSON *report = cJSON_CreateObject();
    cJSON_AddStringToObject(report, "version", hsp_version());
    cJSON_AddNumberToObject(report, "ranks", context->team.size);
    cJSON_AddNumberToObject(report, "threads", omp_get_max_threads());
    cJSON_AddNumberToObject(report, "timeout", context->options.timeout);
    cJSON_AddBoolToObject(report, "timed_out", context->team.health->loss.timed_out);
    cJSON_AddStringToObject(report, "device", device->ops->name);
    cJSON_AddStringToObject(report, "device_name", device->model);
    cJSON_AddStringToObject(report, "device_reason", context->device_reason);
    cJSON_AddNumberToObject(report, "peak_bytes", (double)device->peak_bytes);
    char host[MPI_MAX_PROCESSOR_NAME];
    int length;
    MPI_Get_processor_name(host, &length);
    cJSON_AddStringToObject(report, "host", host);
    if (device->ops->gpu != NULL) {
        cJSON_AddNumberToObject(report, "gpu", device->ordinal);
    }
    cJSON_AddStringToObject(report, "gpu_uuid", device->uuid);
    hsp_add_warnings(&context->launch, report);
    cJSON_AddBoolToObject(report, "shared_gpu", hsp_gpu_sharers(&context->launch) > 1);
    cJSON_AddStringToObject(report, "transport", context->transport->ops->name);
    cJSON_AddStringToObject(report, "transport_reason", context->transport_reason);
    cJSON *libraries = cJSON_AddObjectToObject(report, "libraries");
    if (device->ops->gpu != NULL) {
        device->ops->gpu->list_versions(device, libraries);
    }
    return hsp_report_publish(&context->report, report, json);
}
