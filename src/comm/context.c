#include "comm/context.h"

#include "comm/entry.h"
#include "comm/transport.h"
#include "device/gpu.h"

#include <omp.h>
#include <stdio.h>

/* Collective, and agreed. On failure the device is closed again. */
static hsp_status open_device(hsp_context *context, const hsp_device_ops *ops, int node_rank) {
    hsp_device *device = context->device;
    *device = (hsp_device){.ops = ops};
    const hsp_status status =
        hsp_agree(&context->team, ops->open(device, node_rank, context->options.gpu));
    if (status != HSP_OK) {
        ops->close(device);
        device->ops = NULL;
    }
    return status;
}

static hsp_status choose_device(hsp_context *context, int node_rank) {
    if (context->options.device != HSP_AUTO) {
        snprintf(context->device_reason, sizeof context->device_reason, "it was asked for");
        return open_device(context, hsp_device_kind(context->options.device), node_rank);
    }
    /* A GPU that is there and fails is an error, not a reason to run on the CPU. */
    const hsp_status status = open_device(context, &hsp_cuda_device, node_rank);
    snprintf(context->device_reason, sizeof context->device_reason, "%s",
             status == HSP_OK ? "every rank has a GPU" : hsp_last_error());
    return status == HSP_ERROR_UNAVAILABLE ? open_device(context, &hsp_cpu_device, node_rank)
                                           : status;
}

static hsp_status open_context(hsp_context *context, const char *options, MPI_Comm node) {
    const hsp_team *team = &context->team;
    hsp_options_default(&context->options);
    HSP_TRY(hsp_agree_options(team, &context->options, HSP_SCOPE_CONTEXT, options));
    context->patience.seconds = context->options.timeout;
    int node_rank;
    MPI_Comm_rank(node, &node_rank);
    HSP_TRY(choose_device(context, node_rank));

    context->launch = hsp_inspect_launch(team, node, context->device);
    *context->transport = (hsp_transport){
        .team = team,
        .device = context->device,
        .shared_gpu = context->launch.gpu_sharers > 1,
        .cuda_aware = context->options.cuda_aware_mpi,
    };
    return hsp_transport_open(context->transport, context->options.transport,
                              &context->transport_reason);
}

hsp_status hsp_context_create(MPI_Comm comm, const char *options, hsp_context **context) {
    HSP_ENTER(context);
    *context = NULL;
    int started;
    int ended;
    MPI_Initialized(&started);
    MPI_Finalized(&ended);
    if (!started || ended || comm == MPI_COMM_NULL) {
        return hsp_fail(HSP_ERROR_INPUT, "a context needs a communicator, after MPI_Init");
    }
    hsp_team team = {.patience = &(hsp_patience){0}};
    MPI_Comm_dup(comm, &team.comm);
    MPI_Comm_rank(team.comm, &team.rank);
    MPI_Comm_size(team.comm, &team.size);

    hsp_arena arena = {0};
    hsp_context *made = HSP_ARRAY(&arena, hsp_context, 1);
    hsp_device *device = HSP_ZEROS(&arena, hsp_device, 1);
    hsp_transport *transport = HSP_ZEROS(&arena, hsp_transport, 1);
    hsp_status status = hsp_agree(&team, arena.status);
    if (status != HSP_OK) {
        hsp_arena_release(&arena);
        MPI_Comm_free(&team.comm);
        return status;
    }
    *made = (hsp_context){
        .arena = arena, .references = 1, .team = team, .device = device, .transport = transport};
    made->team.patience = &made->patience;

    MPI_Comm node;
    MPI_Comm_split_type(team.comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    status = open_context(made, options, node);
    MPI_Comm_free(&node);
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
    if (device->ops != NULL) {
        if (context->patience.lost) { /* so that NCCL is aborted, and waits for nobody */
            hsp_device_fail(device, hsp_team_check(&context->team, 0));
        }
        if (device->status == HSP_OK) {
            hsp_device_finish(device);
        }
        hsp_transport_close(context->transport);
        device->ops->close(device);
    }
    if (!context->patience.lost) {
        MPI_Comm_free(&context->team.comm);
    }
    hsp_report_release(&context->report);
    hsp_arena_release(&context->arena);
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
    cJSON_AddBoolToObject(report, "timed_out", context->patience.lost);
    cJSON_AddStringToObject(report, "device", device->ops->name);
    cJSON_AddStringToObject(report, "device_name", device->model);
    cJSON_AddStringToObject(report, "device_reason", context->device_reason);
    char host[MPI_MAX_PROCESSOR_NAME];
    int length;
    MPI_Get_processor_name(host, &length);
    cJSON_AddStringToObject(report, "host", host);
    cJSON_AddStringToObject(report, "gpu_uuid", device->uuid);
    hsp_add_warnings(&context->launch, report);
    cJSON_AddBoolToObject(report, "shared_gpu", context->transport->shared_gpu);
    cJSON_AddStringToObject(report, "transport", context->transport->ops->name);
    cJSON_AddStringToObject(report, "transport_reason", context->transport_reason);
    cJSON *libraries = cJSON_AddObjectToObject(report, "libraries");
    if (device->ops->gpu != NULL) {
        device->ops->gpu->list_versions(device, libraries);
    }
    return hsp_report_publish(&context->report, report, json);
}
