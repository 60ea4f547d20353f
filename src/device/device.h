/* A device: memory, two ordered queues, events, and the recording and replay of queued work.
 *
 * Queued calls return nothing. The first failure sticks, and hsp_device_status reports it. */
#ifndef HSP_DEVICE_DEVICE_H
#define HSP_DEVICE_DEVICE_H

#include "base/arena.h"
#include "kernels/layout/task.h"

#include <cjson/cJSON.h>

typedef enum hsp_queue {
    HSP_MAIN, /* the context's stream */
    HSP_SIDE, /* of higher priority, for communication */
    HSP_QUEUES
} hsp_queue;

/* A context does one thing at a time, so one event per purpose is enough. */
typedef enum hsp_event {
    HSP_EVENT_WAIT,
    HSP_EVENT_JOIN,
    HSP_EVENT_HALO,
    HSP_EVENT_SUM,
    HSP_EVENT_CHUNK, /* and the next, in turns */
    HSP_EVENT_BACKLOG = HSP_EVENT_CHUNK + 2,
    HSP_EVENT_TIMER = HSP_EVENT_BACKLOG + 2,
    HSP_EVENT_TRIAL = HSP_EVENT_TIMER + 2,
    HSP_EVENT_PHASE = HSP_EVENT_TRIAL + 2,
    HSP_EVENTS = HSP_EVENT_PHASE + 10
} hsp_event;

typedef enum hsp_memory {
    HSP_RESIDENT, /* on the device, where other libraries and processes can use it too */
    HSP_PINNED,   /* on the host, where a queued copy may use it */
    /* On the device, from a cache of freed memory that makes taking it cheap. Only later work on
     * the main queue may use it, until the host has waited for that queue. */
    HSP_CACHED,
    HSP_SCRATCH /* the same, and freed in the order of the main queue: so the host need not wait */
} hsp_memory;

enum {
    HSP_SLAB_BYTES = 32 << 20,
    HSP_PINNED_PAGE = 1 << 16 /* bytes */
};

typedef struct hsp_device hsp_device;
typedef struct hsp_graph hsp_graph;

typedef struct hsp_device_ops {
    const char *name;
    bool immediate; /* memory is the host's, and work is done when the call returns */
    const struct hsp_gpu_libraries *gpu; /* NULL unless this is a GPU */
    const struct hsp_sharing_ops *sharing;

    /* close must also follow a failed open. */
    hsp_status (*open)(hsp_device *device);
    void (*close)(hsp_device *device);

    void *(*allocate)(hsp_device *device, hsp_memory kind, size_t bytes);
    void (*release)(hsp_device *device, hsp_memory kind, void *memory);
    bool (*holds)(hsp_device *device, const void *memory); /* whether kernels can read it */

    void (*copy)(hsp_device *device, hsp_queue queue, void *to, const void *from, size_t bytes);
    void (*clear)(hsp_device *device, void *memory, size_t bytes);
    void (*launch)(hsp_device *device, hsp_queue queue, const hsp_task *task);

    void (*mark)(hsp_device *device, hsp_queue queue, hsp_event event);
    void (*follow)(hsp_device *device, hsp_queue queue, hsp_event event); /* the queue waits */
    bool (*reached)(hsp_device *device, hsp_event event);                 /* or has failed */
    double (*seconds)(hsp_device *device, hsp_event from, hsp_event to);

    /* Between record and end_recording, queued work goes into a graph. NULL if immediate. */
    void (*record)(hsp_device *device);
    hsp_graph *(*end_recording)(hsp_device *device);
    void (*replay)(hsp_device *device, hsp_graph *graph);
    void (*discard)(hsp_device *device, hsp_graph *graph);
} hsp_device_ops;

struct hsp_device {
    const hsp_device_ops *ops;
    int ordinal;     /* of the GPU; set before it is opened */
    hsp_arena arena; /* holds the state */
    void *state;
    char model[128];
    char uuid[48];
    uint64_t identity; /* equal for ranks that share a GPU */
    bool under_mps;    /* so the kernels of those ranks run at once, and not in turns */
    int multiprocessors;
    int shared_bytes; /* that one multiprocessor's blocks may take, and leave it an L1 cache */
    int64_t cache_bytes;
    int64_t slab_bytes;   /* set-up takes a larger matrix a few rows at a time */
    void *read_page;      /* unless NULL, a pinned page for short reads */
    int64_t pooled_bytes; /* that all pools and shared segments hold on it */
    int64_t peak_bytes;   /* the most that they have held at once */

    /* Unless NULL, asked while the host waits. It ends the wait by failing the device. */
    void (*watch)(void *watcher, double seconds_waited);
    void (*alarm)(void *watcher); /* unless NULL, told of the device's failure at once */
    void *watcher;

    hsp_status status;
    char message[HSP_MESSAGE_SIZE];
};

extern const hsp_device_ops hsp_cpu_device;
extern const hsp_device_ops hsp_cuda_device;
extern const hsp_device_ops hsp_strict_device;

/* The calling thread's current CUDA context, or NULL if it has none; and making it current again.
 * Neither starts CUDA. */
void *hsp_cuda_current_context(void);
void hsp_cuda_restore_context(void *context);
/* The ordinal of that context's GPU, or -1. */
int hsp_cuda_current_gpu(void);

/* By the index of the `device` option. */
const hsp_device_ops *hsp_device_kind(int index);

/* Keeps this thread's message as the device's failure, unless it has one or status is HSP_OK. */
void hsp_device_fail(hsp_device *device, hsp_status status);
hsp_status hsp_device_status(const hsp_device *device);

/* Adds to pooled_bytes, and follows its peak. */
void hsp_device_count_bytes(hsp_device *device, int64_t change);

static inline void hsp_launch(hsp_device *device, const hsp_task *task) {
    device->ops->launch(device, HSP_MAIN, task);
}

/* Queues a loop (kernels/loops/loop.h) on the main queue, with the members of its arguments. The
 * second form is for items that each take hundreds of steps, and so are worth a thread's turn. The
 * third is for a loop with lanes, and takes the number of steps in a typical item. The
 * fourth gives each item all the lanes there are. */
#define HSP_FOR(device, name, count, ...)                                                          \
    HSP_QUEUE_LOOP(device, name, ((hsp_loop_call){.items = (count)}), __VA_ARGS__)
#define HSP_FOR_LARGE(device, name, count, ...)                                                    \
    HSP_QUEUE_LOOP(device, name, ((hsp_loop_call){.items = (count), .large = true}), __VA_ARGS__)
#define HSP_FOR_LANES(device, name, count, steps, ...)                                             \
    HSP_QUEUE_LOOP(device, name, ((hsp_loop_call){.items = (count), .length = (steps)}),           \
                   __VA_ARGS__)
#define HSP_FOR_WARPS(device, name, count, ...)                                                    \
    HSP_FOR_LANES(device, name, count, 4 * HSP_WARP, __VA_ARGS__)
#define HSP_QUEUE_LOOP(device, name, call, ...)                                                    \
    hsp_launch_loop(device, HSP_LOOP_##name, call, &(name##_arguments){__VA_ARGS__},               \
                    sizeof(name##_arguments))
void hsp_launch_loop(hsp_device *device, hsp_loop loop, hsp_loop_call call, const void *arguments,
                     size_t bytes);

/* Queues an hsp_scan of an array of int32_t or int64_t. */
#define HSP_SCAN(device, array, count)                                                             \
    hsp_launch(device, &(hsp_task){HSP_KERNEL_scan,                                                \
                                   .scan = {array, count, sizeof *(array) == sizeof(int64_t)}})

/* Queues a gather, unless it would copy an operand onto itself. */
void hsp_launch_gather(hsp_device *device, hsp_precision precision, hsp_gather gather);

/* Queues a copy on the main queue, unless it is of nothing. */
static inline void hsp_device_copy(hsp_device *device, void *to, const void *from, size_t bytes) {
    if (bytes > 0) {
        device->ops->copy(device, HSP_MAIN, to, from, bytes);
    }
}

/* Later work on `queue` follows all work so far on the other queue. */
void hsp_device_join(hsp_device *device, hsp_queue queue);

/* The host waits for an event, or for the main queue. */
hsp_status hsp_device_await(hsp_device *device, hsp_event event);
hsp_status hsp_device_finish(hsp_device *device);

/* Waits for all queued work before something is freed. It does not touch the main queue, whose
 * stream the caller may have destroyed by now. */
void hsp_device_drain(hsp_device *device);

/* Copies between any two memories after the main queue's work, and waits. */
hsp_status hsp_device_transfer(hsp_device *device, void *to, const void *from, size_t bytes);

/* The same from the device to the host, which is quicker for a few bytes. None need no wait. */
hsp_status hsp_device_read(hsp_device *device, void *to, const void *from, size_t bytes);
#define HSP_READ(device, to, from) hsp_device_read(device, to, from, sizeof *(to))

double hsp_clock(void);

#endif
