/* The binding to NCCL in a build that did not find its header. */
#include "kernels/cuda/runtime/state.h"

static hsp_status refuse(hsp_device *device) {
    (void)device;
    return hsp_fail(HSP_ERROR_UNAVAILABLE,
                    "this build has no NCCL; rebuild with its folder in CMAKE_PREFIX_PATH");
}

static void disconnect(hsp_device *device) {
    (void)device;
}

void hsp_nccl_add_version(const hsp_cuda *cuda, cJSON *versions) {
    (void)cuda;
    (void)versions;
}

const hsp_nccl_ops hsp_nccl_binding = {.load = refuse, .disconnect = disconnect};
