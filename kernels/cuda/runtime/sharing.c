/* GPU memory that other processes map through CUDA IPC. */
#include "device/sharing.h"
#include "kernels/cuda/runtime/state.h"

#include <string.h>

typedef struct gpu_name {
    cudaIpcMemHandle_t handle;
    char bus_id[32]; /* an ordinal depends on which GPUs a process sees */
} gpu_name;

_Static_assert(sizeof(gpu_name) <= sizeof(hsp_shared_name), "the name travels as bytes");

static hsp_status refuse(cudaError_t error) {
    cudaGetLastError();
    return hsp_fail(HSP_ERROR_UNAVAILABLE, "CUDA IPC failed (%s)", cudaGetErrorString(error));
}

static void destroy(hsp_device *device, void *memory) {
    hsp_cuda_release(device, HSP_RESIDENT, memory);
}

static hsp_status export_zeros(hsp_device *device, void *memory, int64_t bytes, gpu_name *name) {
    const hsp_cuda *cuda = hsp_cuda_enter(device);
    device->ops->clear(device, memory, bytes);
    hsp_cuda_check(device, cudaDeviceGetPCIBusId(name->bus_id, sizeof name->bus_id, cuda->ordinal),
                   "being queried");
    HSP_TRY(hsp_device_finish(device));
    const cudaError_t error = cudaIpcGetMemHandle(&name->handle, memory);
    return error == cudaSuccess ? HSP_OK : refuse(error);
}

static hsp_status create(hsp_device *device, int64_t bytes, void **memory, hsp_shared_name *name) {
    void *taken = NULL;
    gpu_name made = {0};
    HSP_TRY(hsp_device_allocate(device, HSP_RESIDENT, bytes, &taken));
    const hsp_status status = export_zeros(device, taken, bytes, &made);
    if (status != HSP_OK) {
        destroy(device, taken);
        return status;
    }
    memcpy(name, &made, sizeof made);
    *memory = taken;
    return HSP_OK;
}

static hsp_status check_access(const hsp_cuda *cuda, const char *bus_id) {
    int owner = -1;
    int reaches = 0;
    if (cudaDeviceGetByPCIBusId(&owner, bus_id) != cudaSuccess) {
        cudaGetLastError();
        return hsp_fail(HSP_ERROR_UNAVAILABLE,
                        "it does not see the GPU at %s (under Slurm, ask for --gpus-per-node)",
                        bus_id);
    }
    if (owner == cuda->ordinal) {
        return HSP_OK;
    }
    const cudaError_t error = cudaDeviceCanAccessPeer(&reaches, cuda->ordinal, owner);
    if (error != cudaSuccess) {
        return refuse(error);
    }
    return reaches ? HSP_OK
                   : hsp_fail(HSP_ERROR_UNAVAILABLE, "GPU %d has no peer access to GPU %d",
                              cuda->ordinal, owner);
}

static hsp_status map(hsp_device *device, const hsp_shared_name *name, void **memory) {
    gpu_name wanted;
    void *mapped = NULL;
    memcpy(&wanted, name, sizeof wanted);
    HSP_TRY(check_access(hsp_cuda_enter(device), wanted.bus_id));
    const cudaError_t error =
        cudaIpcOpenMemHandle(&mapped, wanted.handle, cudaIpcMemLazyEnablePeerAccess);
    if (error != cudaSuccess) {
        return refuse(error);
    }
    *memory = mapped;
    return HSP_OK;
}

static void unmap(hsp_device *device, void *memory) {
    if (!hsp_cuda_enter(device)->abandoned) {
        hsp_cuda_check(device, cudaIpcCloseMemHandle(memory), "unmapping another rank's memory");
    }
}

const hsp_sharing_ops hsp_cuda_sharing = {
    .granule = 2 << 20, /* a smaller array shares its block with others, which IPC would expose */
    .create = create,
    .destroy = destroy,
    .map = map,
    .unmap = unmap,
};
