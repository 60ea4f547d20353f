/* The CUDA device of a build without CUDA. */
#include "device/device.h"

static hsp_status refuse(hsp_device *device) {
    (void)device;
    return hsp_fail(HSP_ERROR_UNAVAILABLE, "this build has no CUDA; use device=cpu, or rebuild "
                                           "with nvcc on the PATH and -DHSP_CUDA=ON");
}

static void close_nothing(hsp_device *device) {
    (void)device;
}

const hsp_device_ops hsp_cuda_device = {.name = "cuda", .open = refuse, .close = close_nothing};

void *hsp_cuda_current_context(void) {
    return NULL;
}

void hsp_cuda_restore_context(void *context) {
    (void)context;
}

int hsp_cuda_current_gpu(void) {
    return -1;
}

int hsp_gpu_count(void) {
    return 0;
}
