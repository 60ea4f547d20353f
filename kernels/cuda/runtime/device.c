/* The CUDA device: streams, events and graphs. */
#include "base/arithmetic.h"
#include "kernels/cuda/runtime/state.h"

#include <nvtx3/nvToolsExt.h>
#include <stdio.h>
#include <string.h>

struct hsp_graph {
    cudaGraphExec_t runnable; /* NULL once dropped */
    hsp_graph *older;
};

bool hsp_cuda_check(hsp_device *device, cudaError_t error, const char *doing) {
    if (error != cudaSuccess) {
        const hsp_status status =
            error == cudaErrorMemoryAllocation ? HSP_ERROR_MEMORY : HSP_ERROR_SYSTEM;
        hsp_device_fail(device, hsp_fail(status, "the GPU failed while %s: %s", doing,
                                         cudaGetErrorString(error)));
        cudaGetLastError();
    }
    return error == cudaSuccess;
}

hsp_cuda *hsp_cuda_enter(hsp_device *device) {
    hsp_cuda *cuda = device->state;
    int current = -1;
    if (cudaGetDevice(&current) != cudaSuccess || current != cuda->ordinal) {
        hsp_cuda_check(device, cudaSetDevice(cuda->ordinal), "being selected");
    }
    return cuda;
}

/* Toolkits and drivers before 12.3 cannot tell. */
static bool is_under_mps(__attribute__((unused)) int ordinal) {
    int enabled = 0;
#if CUDART_VERSION >= 12030
    if (cudaDeviceGetAttribute(&enabled, cudaDevAttrMpsEnabled, ordinal) != cudaSuccess) {
        cudaGetLastError();
    }
#endif
    return enabled != 0;
}

static void describe(hsp_device *device, hsp_cuda *cuda) {
    struct cudaDeviceProp about = {0};
    hsp_cuda_check(device, cudaGetDeviceProperties(&about, cuda->ordinal), "being queried");
    snprintf(device->model, sizeof device->model, "%.100s", about.name);
    uint64_t halves[2];
    memcpy(halves, &about.uuid, sizeof halves);
    device->identity = hsp_mix(halves[0] ^ hsp_mix(halves[1]));
    char *end = device->uuid + sprintf(device->uuid, "GPU");
    for (int i = 0; i < 16; i++) {
        const bool dash = i == 0 || (i >= 4 && i <= 10 && i % 2 == 0);
        end += sprintf(end, "%s%02x", dash ? "-" : "", (unsigned char)about.uuid.bytes[i]);
    }
    device->under_mps = is_under_mps(cuda->ordinal);
    device->multiprocessors = about.multiProcessorCount;
    device->shared_bytes = (int)(about.sharedMemPerMultiprocessor * 6 / 7);
    device->cache_bytes = about.l2CacheSize;
    device->slab_bytes = HSP_SLAB_BYTES;
    cuda->memory_bytes = about.totalGlobalMem;
    cuda->architecture = 10 * about.major + about.minor;
}

static void make_queues(hsp_device *device, hsp_cuda *cuda) {
    const char *doing = "setting up";
    int lowest = 0;
    int highest = 0;
    bool overlap = false;
    cudaStream_t side = NULL;
    void *scratch = NULL;
    const size_t scratch_bytes =
        sizeof(double) *
        (HSP_SCRATCH_HEADER +
         (size_t)device->multiprocessors * HSP_CUDA_STEP_BLOCKS * HSP_STEP_COLUMNS * HSP_STEP_SUMS);
    hsp_cuda_check(device, hsp_cuda_kernels_overlap(&overlap),
                   "loading kernels (is its architecture in CMAKE_CUDA_ARCHITECTURES?)");
    hsp_cuda_check(device, cudaDeviceGetStreamPriorityRange(&lowest, &highest), doing);
    hsp_cuda_check(device, cudaStreamCreate(&cuda->own_stream), doing);
    hsp_cuda_check(
        device, cudaStreamCreateWithFlags(&cuda->recording_stream, cudaStreamNonBlocking), doing);
    hsp_cuda_check(device, cudaStreamCreateWithPriority(&side, cudaStreamNonBlocking, highest),
                   doing);
    hsp_cuda_check(device, cudaMalloc(&scratch, scratch_bytes), doing);
    hsp_cuda_check(device, cudaMemsetAsync(scratch, 0, scratch_bytes, cuda->own_stream), doing);
    cudaMemPool_t cache = hsp_cuda_open_cache(device);
    cuda->queues[HSP_MAIN] = (hsp_cuda_queue){
        cuda->own_stream, device->multiprocessors, overlap, scratch, cache, device};
    cuda->queues[HSP_SIDE] =
        (hsp_cuda_queue){side, device->multiprocessors, false, NULL, cache, device};
    for (int event = 0; event < HSP_EVENTS; event++) {
        const unsigned flags = event >= HSP_EVENT_TIMER ? cudaEventDefault : cudaEventDisableTiming;
        hsp_cuda_check(device, cudaEventCreateWithFlags(&cuda->events[event], flags), doing);
    }
}

static hsp_status open_cuda(hsp_device *device) {
    const int ordinal = device->ordinal;
    int count = 0;
    const cudaError_t error = cudaGetDeviceCount(&count);
    if (error != cudaSuccess || count == 0) {
        int driver = 0;
        cudaDriverGetVersion(&driver);
        return hsp_fail(HSP_ERROR_UNAVAILABLE, "no GPU can be used: %s",
                        driver == 0 ? "there is no NVIDIA driver" : cudaGetErrorString(error));
    }
    if (ordinal >= count) {
        return hsp_fail(HSP_ERROR_INPUT,
                        "gpu=%d does not exist: this rank sees %d, counting from 0", ordinal,
                        count);
    }
    hsp_cuda *cuda = device->state = HSP_ZEROS(&device->arena, hsp_cuda, 1);
    HSP_TRY(device->arena.status);
    cuda->ordinal = ordinal;
    hsp_cuda_check(device, cudaSetDevice(cuda->ordinal), "being selected");
    describe(device, cuda);
    make_queues(device, cuda);
    hsp_cuda_pin_pages(device);
    return hsp_device_status(device);
}

static void close_cuda(hsp_device *device) {
    if (device->state != NULL) {
        hsp_generated_close(device->state);
    }
    if (device->state != NULL && !((hsp_cuda *)device->state)->abandoned) {
        hsp_cuda *cuda = hsp_cuda_enter(device);
        hsp_cusparse_close(cuda);
        hsp_cusparselt_close(cuda);
        hsp_cuda_close_cache(cuda);
        for (int event = 0; event < HSP_EVENTS && cuda->events[event] != NULL; event++) {
            cudaEventDestroy(cuda->events[event]);
        }
        const cudaStream_t streams[] = {cuda->own_stream, cuda->recording_stream,
                                        cuda->queues[HSP_SIDE].stream};
        for (int i = 0; i < HSP_COUNT(streams) && streams[i] != NULL; i++) {
            cudaStreamDestroy(streams[i]);
        }
        cudaFree(cuda->queues[HSP_MAIN].step_scratch);
        cudaFreeHost(cuda->pinned_pages);
        cudaGetLastError();
    }
    hsp_arena_release(&device->arena);
}

static cudaStream_t stream_of(hsp_device *device, hsp_queue queue) {
    return hsp_cuda_enter(device)->queues[queue].stream;
}

static void copy(hsp_device *device, hsp_queue queue, void *to, const void *from, size_t bytes) {
    cudaStream_t stream = stream_of(device, queue);
    if (!hsp_cuda_upload(device, stream, to, from, bytes)) {
        hsp_cuda_check(device, cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream),
                       "copying");
    }
}

static void clear(hsp_device *device, void *memory, size_t bytes) {
    hsp_cuda_check(device, cudaMemsetAsync(memory, 0, bytes, stream_of(device, HSP_MAIN)),
                   "clearing");
}

bool hsp_cuda_is_recording(const hsp_cuda *cuda) {
    enum cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
    cudaStreamIsCapturing(cuda->queues[HSP_MAIN].stream, &capture);
    return capture != cudaStreamCaptureStatusNone;
}

static void launch(hsp_device *device, hsp_queue queue, const hsp_task *task) {
#define LIST(name) hsp_cuda_##name,
    static hsp_cuda_kernel *const kernels[] = {
        HSP_PRODUCT_KERNELS(LIST) HSP_OTHER_KERNELS(LIST) LIST(loop) LIST(scan) LIST(sort)
            LIST(peer_exchange) LIST(peer_sum)
    };
    hsp_cuda *cuda = hsp_cuda_enter(device);
    hsp_cuda_limit_backlog(device);
    if (device->status != HSP_OK) {
        return;
    }
    hsp_cuda_feed_watchdog(device);
    if (task->kernel == HSP_KERNEL_vendor) {
        hsp_cusparse_multiply(&task->product);
    } else if (task->kernel == HSP_KERNEL_tensor) {
        hsp_cusparselt_multiply(&task->product);
    } else {
        kernels[task->kernel](&cuda->queues[queue], task);
    }
    hsp_cuda_check(device, cudaGetLastError(), "launching a kernel");
    hsp_cuda_feed_watchdog(device);
}

static void mark(hsp_device *device, hsp_queue queue, hsp_event event) {
    const hsp_cuda *cuda = hsp_cuda_enter(device);
    hsp_cuda_check(device, cudaEventRecord(cuda->events[event], cuda->queues[queue].stream),
                   "recording an event");
}

static void follow(hsp_device *device, hsp_queue queue, hsp_event event) {
    const hsp_cuda *cuda = hsp_cuda_enter(device);
    hsp_cuda_check(device, cudaStreamWaitEvent(cuda->queues[queue].stream, cuda->events[event], 0),
                   "ordering its streams");
}

static bool reached(hsp_device *device, hsp_event event) {
    const cudaError_t error = cudaEventQuery(hsp_cuda_enter(device)->events[event]);
    if (error == cudaErrorNotReady) {
        cudaGetLastError();
        return false;
    }
    hsp_cuda_check(device, error, "running");
    return true;
}

static double seconds(hsp_device *device, hsp_event from, hsp_event to) {
    const hsp_cuda *cuda = hsp_cuda_enter(device);
    float milliseconds = 0;
    hsp_cuda_check(device,
                   cudaEventElapsedTime(&milliseconds, cuda->events[from], cuda->events[to]),
                   "reading a timer");
    return 1e-3 * milliseconds;
}

static void record(hsp_device *device) {
    hsp_cuda *cuda = hsp_cuda_enter(device);
    hsp_cuda_await_queues(device); /* since the graph's kernels may have to be loaded */
    cuda->paused_stream = cuda->queues[HSP_MAIN].stream;
    cuda->queues[HSP_MAIN].stream = cuda->recording_stream;
    hsp_cuda_check(device,
                   cudaStreamBeginCapture(cuda->recording_stream, cudaStreamCaptureModeThreadLocal),
                   "recording a graph");
}

static hsp_graph *end_recording(hsp_device *device) {
    hsp_cuda *cuda = hsp_cuda_enter(device);
    cuda->queues[HSP_MAIN].stream = cuda->paused_stream;
    cudaGraph_t graph = NULL;
    hsp_graph made = {.older = cuda->graphs};
    hsp_cuda_feed_watchdog(device);
    if (hsp_cuda_check(device, cudaStreamEndCapture(cuda->recording_stream, &graph),
                       "recording a graph")) {
        hsp_cuda_check(
            device,
            cudaGraphInstantiate(&made.runnable, graph, cudaGraphInstantiateFlagUseNodePriority),
            "preparing a graph");
        cudaGraphDestroy(graph);
    }
    hsp_cuda_feed_watchdog(device);
    hsp_graph *kept =
        device->status == HSP_OK ? hsp_arena_copy(&device->arena, &made, sizeof made) : NULL;
    if (kept != NULL) {
        cuda->graphs = kept;
    } else if (made.runnable != NULL) {
        hsp_device_fail(device, device->arena.status);
        cudaGraphExecDestroy(made.runnable);
    }
    return kept;
}

static void replay(hsp_device *device, hsp_graph *graph) {
    const hsp_cuda *cuda = hsp_cuda_enter(device);
    if (device->status == HSP_OK) {
        hsp_cuda_feed_watchdog(device);
        hsp_cuda_check(device, cudaGraphLaunch(graph->runnable, cuda->queues[HSP_MAIN].stream),
                       "launching a graph");
        hsp_cuda_feed_watchdog(device);
    }
}

static void drop_graph(hsp_graph *graph) {
    if (graph->runnable != NULL) {
        cudaGraphExecDestroy(graph->runnable);
        graph->runnable = NULL;
    }
}

void hsp_cuda_drop_graphs(hsp_cuda *cuda) {
    for (hsp_graph *graph = cuda->graphs; graph != NULL; graph = graph->older) {
        drop_graph(graph);
    }
}

static void discard(hsp_device *device, hsp_graph *graph) {
    hsp_graph **link = &hsp_cuda_enter(device)->graphs;
    while (*link != graph) {
        link = &(*link)->older;
    }
    *link = graph->older;
    drop_graph(graph);
    hsp_arena_drop(&device->arena, graph);
}

static void set_stream(hsp_device *device, void *stream) {
    mark(device, HSP_MAIN, HSP_EVENT_JOIN);
    hsp_cuda_enter(device)->queues[HSP_MAIN].stream = stream;
    follow(device, HSP_MAIN, HSP_EVENT_JOIN);
}

static void *get_stream(hsp_device *device) {
    const hsp_cuda *cuda = device->state;
    return cuda->queues[HSP_MAIN].stream;
}

static void synchronize(hsp_device *device) {
    if (!hsp_cuda_enter(device)->abandoned) {
        hsp_cuda_check(device, cudaDeviceSynchronize(), "running");
    }
}

static void mark_range(hsp_device *device, int range, const char *name) {
    hsp_cuda *cuda = device->state;
    if (name != NULL) {
        cuda->ranges[range] = nvtxRangeStartA(name);
    } else {
        nvtxRangeEnd(cuda->ranges[range]);
    }
}

static void list_versions(hsp_device *device, cJSON *versions) {
    int driver = 0;
    cudaDriverGetVersion(&driver);
    hsp_add_version(versions, "cuda", CUDART_VERSION / 1000, CUDART_VERSION % 1000 / 10, 0);
    hsp_add_version(versions, "driver", driver / 1000, driver % 1000 / 10, 0);
    hsp_cusparse_add_version(device->state, versions);
    hsp_cusparselt_add_version(device->state, versions);
    hsp_nccl_add_version(device->state, versions);
    hsp_nvrtc_add_version(device->state, versions);
}

static const hsp_gpu_libraries libraries = {
    .synchronize = synchronize,
    .limit_launches = hsp_cuda_limit_launches,
    .set_stream = set_stream,
    .get_stream = get_stream,
    .mark_range = mark_range,
    .tensor = &hsp_cusparselt_binding,
    .list_versions = list_versions,
    .nccl = &hsp_nccl_binding,
    .cusparse = &hsp_cusparse_binding,
    .compiler = &hsp_nvrtc_binding,
};

const hsp_device_ops hsp_cuda_device = {
    .name = "cuda",
    .gpu = &libraries,
    .sharing = &hsp_cuda_sharing,
    .open = open_cuda,
    .close = close_cuda,
    .allocate = hsp_cuda_allocate,
    .release = hsp_cuda_release,
    .holds = hsp_cuda_holds,
    .copy = copy,
    .clear = clear,
    .launch = launch,
    .mark = mark,
    .follow = follow,
    .reached = reached,
    .seconds = seconds,
    .record = record,
    .end_recording = end_recording,
    .replay = replay,
    .discard = discard,
};
