/* The strict device runs the CPU's kernels as late as the rules allow: only when the host waits,
 * and then only what that event depends on. Its memory is out of the host's reach, starts as NaN
 * and ends at a guard page. The items of a loop run in a scattered order. A missing wait, a stale
 * graph argument or a race thus shows without a GPU. */
#include "device/strict.h"
#include "base/arithmetic.h"
#include "device/sharing.h"
#include "kernels/cpu/cpu.h"

#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* A number of commands on a queue. */
typedef struct position {
    hsp_queue queue;
    int64_t commands;
} position;

typedef struct command {
    enum {
        COPY,
        LAUNCH,
        CALL,
        MARK,
        FOLLOW,
        FREE
    } kind;
    hsp_queue queue;
    hsp_event event;
    position after; /* FOLLOW: where its event stood when it was queued */
    void *to;
    const void *from; /* COPY: NULL for zeros */
    size_t bytes;
    hsp_task task;
    hsp_strict_call call;
} command;

typedef struct region {
    char *pages;
    size_t bytes; /* without the guard page */
} region;

/* A growing array of commands. */
struct hsp_graph {
    command *commands;
    int64_t count;
    hsp_graph *older; /* of those that are recorded */
};

typedef struct strict {
    hsp_graph queues[HSP_QUEUES];
    int64_t dropped[HSP_QUEUES]; /* commands that ran and left the array */
    int64_t done[HSP_QUEUES];
    bool begun[HSP_QUEUES]; /* the command that is next */
    position events[HSP_EVENTS];
    double times[HSP_EVENTS];
    hsp_graph *recording;
    hsp_graph *graphs;
    region *regions;
    int region_count;
    bool open;
} strict;

/* Makes room for element `count`, doubling at each power of two. */
static void *grow(hsp_device *device, void *array, int64_t count, size_t size) {
    if ((count & (count - 1)) != 0) {
        return array;
    }
    void *grown = hsp_arena_resize(&device->arena, array, 2 * count + 1, size);
    hsp_device_fail(device, device->arena.status);
    return grown;
}

static void enqueue(hsp_device *device, command next) {
    strict *state = device->state;
    hsp_graph *list = state->recording ? state->recording : &state->queues[next.queue];
    command *commands = grow(device, list->commands, list->count, sizeof next);
    if (commands == NULL) {
        return;
    }
    next.after = state->events[next.event];
    list->commands = commands;
    list->commands[list->count++] = next;
    if (next.kind == MARK && state->recording == NULL) {
        state->events[next.event] =
            (position){next.queue, state->dropped[next.queue] + list->count};
    }
}

/* Its memory is open only while commands that use it run. */
static void set_open(strict *state, bool open) {
    for (int i = 0; state->open != open && i < state->region_count; i++) {
        mprotect(state->regions[i].pages, state->regions[i].bytes,
                 open ? PROT_READ | PROT_WRITE : PROT_NONE);
    }
    state->open = open;
}

static region *find_region(const strict *state, const void *memory) {
    for (int i = 0; i < state->region_count; i++) {
        if ((uintptr_t)memory - (uintptr_t)state->regions[i].pages < state->regions[i].bytes) {
            return &state->regions[i];
        }
    }
    return NULL;
}

static void unmap(strict *state, region *found) {
    munmap(found->pages, found->bytes + sysconf(_SC_PAGESIZE));
    *found = state->regions[--state->region_count];
}

/* Goes on with a command that waits for other ranks, and returns whether it is done. */
static bool attempt(const command *waiting, bool first) {
    if (waiting->kind == CALL) {
        return waiting->call.attempt(&waiting->call, first);
    }
    if (first) {
        hsp_cpu_begin(&waiting->task);
    }
    return hsp_cpu_try_to_end(&waiting->task);
}

/* Returns false if a command has to wait. */
static bool run_to(strict *state, position goal) {
    const hsp_queue queue = goal.queue;
    while (state->done[queue] < goal.commands) {
        const command *next =
            &state->queues[queue].commands[state->done[queue] - state->dropped[queue]];
        set_open(state, state->open || next->kind == LAUNCH || next->kind == COPY);
        if (next->kind == FOLLOW) {
            if (!run_to(state, next->after)) {
                return false;
            }
        } else if (next->kind == CALL || hsp_waits_for_ranks(&next->task)) {
            state->begun[queue] = !attempt(next, !state->begun[queue]);
            if (state->begun[queue]) {
                return false;
            }
        } else if (next->kind == MARK) {
            state->times[next->event] = hsp_clock();
        } else if (next->kind == FREE) {
            unmap(state, find_region(state, next->to));
        } else if (next->kind == LAUNCH) {
            hsp_cpu_run(&next->task);
        } else if (next->from != NULL) {
            memcpy(next->to, next->from, next->bytes);
        } else {
            memset(next->to, 0, next->bytes);
        }
        state->done[queue]++;
    }
    return true;
}

static bool reach(hsp_device *device, position goal) {
    strict *state = device->state;
    bool arrived = true;
    if (state->recording != NULL) {
        hsp_device_fail(device, hsp_fail(HSP_ERROR_SYSTEM, "the host waited while recording"));
    }
    if (device->status == HSP_OK) {
        arrived = run_to(state, goal);
        set_open(state, false);
    }
    for (int queue = 0; queue < HSP_QUEUES; queue++) {
        if (state->done[queue] == state->dropped[queue] + state->queues[queue].count) {
            state->dropped[queue] = state->done[queue];
            state->queues[queue].count = 0;
        }
    }
    return arrived || device->status != HSP_OK;
}

static bool reached(hsp_device *device, hsp_event event) {
    const strict *state = device->state;
    return reach(device, state->events[event]);
}

void hsp_strict_advance(void *device) {
    const strict *state = ((hsp_device *)device)->state;
    for (hsp_queue queue = 0; queue < HSP_QUEUES; queue++) {
        reach(device, (position){queue, state->dropped[queue] + state->queues[queue].count});
    }
}

void hsp_strict_queue_call(hsp_device *device, hsp_queue queue, hsp_strict_call call) {
    enqueue(device, (command){CALL, queue, .call = call});
}

static void *allocate(hsp_device *device, hsp_memory kind, size_t bytes) {
    strict *state = device->state;
    if (kind == HSP_PINNED) {
        return hsp_cpu_device.allocate(device, kind, bytes);
    }
    region *regions = grow(device, state->regions, state->region_count, sizeof *regions);
    if (regions == NULL) {
        return NULL;
    }
    state->regions = regions;
    const size_t page = sysconf(_SC_PAGESIZE);
    const size_t length = hsp_round_up((int64_t)bytes, (int64_t)page);
    char *pages =
        mmap(NULL, length + page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED) {
        return NULL;
    }
    memset(pages, 0xff, length);
    mprotect(pages, length + page, PROT_NONE);
    regions[state->region_count++] = (region){pages, length};
    return pages + length - bytes;
}

static bool is_registered(const strict *state, const region *found) {
    for (const hsp_graph *graph = state->graphs; graph != NULL; graph = graph->older) {
        for (const command *c = graph->commands; c < graph->commands + graph->count; c++) {
            if (c->kind == CALL && find_region(state, c->call.registered) == found) {
                return true;
            }
        }
    }
    return false;
}

static void release(hsp_device *device, hsp_memory kind, void *memory) {
    strict *state = device->state;
    if (kind == HSP_PINNED) {
        hsp_cpu_device.release(device, kind, memory);
        return;
    }
    if (kind == HSP_SCRATCH) {
        enqueue(device, (command){FREE, HSP_MAIN, .to = memory});
        return;
    }
    region *found = find_region(state, memory);
    if (is_registered(state, found)) {
        hsp_device_fail(
            device, hsp_fail(HSP_ERROR_SYSTEM, "a transport's buffer was freed before its graph"));
    }
    unmap(state, found);
}

static bool holds(hsp_device *device, const void *memory) {
    return find_region(device->state, memory) != NULL;
}

static void copy(hsp_device *device, hsp_queue queue, void *to, const void *from, size_t bytes) {
    enqueue(device, (command){COPY, queue, .to = to, .from = from, .bytes = bytes});
}

static void clear(hsp_device *device, void *memory, size_t bytes) {
    copy(device, HSP_MAIN, memory, NULL, bytes);
}

static void launch(hsp_device *device, hsp_queue queue, const hsp_task *task) {
    command next = {LAUNCH, queue, .task = *task};
    if (task->kernel == HSP_KERNEL_loop) {
        next.task.loop.shuffled = true;
    }
    enqueue(device, next);
}

static void mark(hsp_device *device, hsp_queue queue, hsp_event event) {
    enqueue(device, (command){MARK, queue, .event = event});
}

static void follow(hsp_device *device, hsp_queue queue, hsp_event event) {
    enqueue(device, (command){FOLLOW, queue, .event = event});
}

static double seconds(hsp_device *device, hsp_event from, hsp_event to) {
    const strict *state = device->state;
    return state->times[to] - state->times[from];
}

static void record(hsp_device *device) {
    strict *state = device->state;
    state->recording = HSP_ZEROS(&device->arena, hsp_graph, 1);
    hsp_device_fail(device, device->arena.status);
}

static hsp_graph *end_recording(hsp_device *device) {
    strict *state = device->state;
    hsp_graph *graph = state->recording;
    state->recording = NULL;
    if (graph != NULL) {
        graph->older = state->graphs;
        state->graphs = graph;
    }
    return graph;
}

static void replay(hsp_device *device, hsp_graph *graph) {
    for (int64_t i = 0; i < graph->count; i++) {
        enqueue(device, graph->commands[i]);
    }
}

static void discard(hsp_device *device, hsp_graph *graph) {
    hsp_graph **link = &((strict *)device->state)->graphs;
    while (*link != graph) {
        link = &(*link)->older;
    }
    *link = graph->older;
    hsp_arena_drop(&device->arena, graph->commands);
    hsp_arena_drop(&device->arena, graph);
}

static hsp_status open_strict(hsp_device *device) {
    snprintf(device->model, sizeof device->model, "strict test device");
    device->multiprocessors = 1;
    /* So that tests have several tiles and slabs. */
    device->shared_bytes = 32 << 10;
    device->slab_bytes = 4 << 10;
    device->state = HSP_ZEROS(&device->arena, strict, 1);
    return device->arena.status;
}

static void close_strict(hsp_device *device) {
    strict *state = device->state;
    while (state != NULL && state->region_count > 0) { /* scratch whose turn never came */
        unmap(state, state->regions);
    }
    hsp_arena_release(&device->arena);
}

const hsp_device_ops hsp_strict_device = {
    .name = "strict",
    .sharing = &hsp_host_sharing,
    .open = open_strict,
    .close = close_strict,
    .allocate = allocate,
    .release = release,
    .holds = holds,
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
