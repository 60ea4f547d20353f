/* What the CUDA device and its library bindings share. */
#ifndef HSP_CUDA_STATE_H
#define HSP_CUDA_STATE_H

#include "device/gpu.h"
#include "kernels/cuda/launch.h"

enum {
    HSP_PINNED_PAGES = 16
};

/* A kernel's address, and the driver's handle for it. */
typedef struct hsp_loaded_kernel {
    const void *kernel;
    cudaFunction_t function;
} hsp_loaded_kernel;

typedef struct hsp_cuda {
    int ordinal;
    int architecture; /* of the GPU, such as 90 */
    size_t memory_bytes;
    hsp_cuda_queue queues[HSP_QUEUES];
    cudaStream_t own_stream;
    cudaStream_t recording_stream; /* the caller's may be one that cannot be recorded */
    cudaStream_t paused_stream;    /* the main one, while recording */
    cudaEvent_t events[HSP_EVENTS];
    char *pinned_pages;
    bool page_is_taken[HSP_PINNED_PAGES];
    hsp_graph *graphs;
    hsp_loaded_kernel loaded[2048]; /* by a hash of the address; a newer one takes the place */
    unsigned launches;
    const void *launched[2048]; /* the kernels that have run, where ranks wait for each other */
    struct hsp_watchdog *nccl_watchdog; /* each NULL unless its transport has a time limit */
    struct hsp_watchdog *peer_watchdog;
    bool abandoned;        /* a thread is left inside NCCL, and may yet use any stream or buffer */
    struct hsp_nccl *nccl; /* each NULL until its library is opened */
    struct hsp_cusparse *cusparse;
    struct hsp_cusparselt *cusparselt;
    struct hsp_generated *generated;
    uint64_t ranges[HSP_RANGES]; /* NVTX's, while they are open */
} hsp_cuda;

/* The state, with its GPU made current for this thread. */
hsp_cuda *hsp_cuda_enter(hsp_device *device);

/* Destroys what every graph holds on the GPU. They can then only be discarded. */
void hsp_cuda_drop_graphs(hsp_cuda *cuda);

bool hsp_cuda_is_recording(const hsp_cuda *cuda);

/* Launches a kernel that the driver has loaded. */
void hsp_cuda_launch_function(const hsp_cuda_queue *queue, cudaFunction_t function, dim3 grid,
                              int threads, size_t shared_bytes, void **arguments);
struct CUlaunchConfig_st;
cudaError_t hsp_cuda_driver_launch(const struct CUlaunchConfig_st *configuration,
                                   cudaFunction_t function, void **arguments);

/* Where queued kernels may be waiting for other ranks, waits for them under the watch. */
hsp_status hsp_cuda_await_queues(hsp_device *device);
/* Before each launch, since the driver blocks once about a thousand are pending. */
void hsp_cuda_limit_backlog(hsp_device *device);
/* Before and after each call that can block behind a kernel that waits for another rank. */
void hsp_cuda_feed_watchdog(hsp_device *device);
hsp_status hsp_cuda_limit_launches(hsp_device *device, double seconds, uint64_t *abort);

/* Fails the device unless the call succeeded, which it returns. */
bool hsp_cuda_check(hsp_device *device, cudaError_t error, const char *doing);

/* The device's memory: three of its operations, and its cache, which is NULL if it has none. */
void *hsp_cuda_allocate(hsp_device *device, hsp_memory kind, size_t bytes);
void hsp_cuda_release(hsp_device *device, hsp_memory kind, void *memory);
bool hsp_cuda_holds(hsp_device *device, const void *memory);
void hsp_cuda_pin_pages(hsp_device *device);
cudaMemPool_t hsp_cuda_open_cache(hsp_device *device);
void hsp_cuda_close_cache(hsp_cuda *cuda);

/* Makes a large copy from the host and waits for it, or returns false if the driver does as well.
 */
bool hsp_cuda_upload(hsp_device *device, cudaStream_t stream, void *to, const void *from,
                     size_t bytes);

typedef struct hsp_symbol {
    const char *name;
    size_t offset; /* of its pointer in the table */
} hsp_symbol;

/* A table of a library's functions is a struct with one HSP_POINTER for each. */
#define HSP_POINTER(name) __typeof__(name) *(name);

/* Opens a shared library for good, and fills the table. The symbols end with a NULL name. */
hsp_status hsp_open_library(const char *file, const hsp_symbol *symbols, void *table);

extern const struct hsp_sharing_ops hsp_cuda_sharing;
extern const hsp_nccl_ops hsp_nccl_binding;
extern const hsp_compiler_ops hsp_nvrtc_binding;
extern const hsp_tensor_ops hsp_cusparselt_binding;
extern const hsp_cusparse_ops hsp_cusparse_binding;

void hsp_nccl_add_version(const hsp_cuda *cuda, cJSON *versions);
void hsp_cusparse_add_version(const hsp_cuda *cuda, cJSON *versions);
void hsp_nvrtc_add_version(const hsp_cuda *cuda, cJSON *versions);
void hsp_generated_close(hsp_cuda *cuda);
void hsp_cusparse_multiply(const hsp_product *product);
void hsp_cusparse_close(hsp_cuda *cuda);
void hsp_cusparselt_add_version(const hsp_cuda *cuda, cJSON *versions);
void hsp_cusparselt_multiply(const hsp_product *product);
void hsp_cusparselt_close(hsp_cuda *cuda);
void hsp_add_version(cJSON *versions, const char *name, int major, int minor, int patch);

#endif
