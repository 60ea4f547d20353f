/* The binding to NCCL, which has no time limit of its own.
 *
 * Its kernels spin until their peers come, and only an abort releases them. Its calls return at
 * once, except those that connect or disconnect ranks. A non-blocking communicator would cover
 * these, but then starts a thread for every operation. So just these run as errands. */
#include "kernels/cuda/runtime/state.h"
#include "kernels/cuda/runtime/threads.h"

#include <math.h>
#include <nccl.h>
#include <string.h>

#define FUNCTIONS(X)                                                                               \
    X(ncclGetVersion)                                                                              \
    X(ncclGetUniqueId)                                                                             \
    X(ncclCommInitRank)                                                                            \
    X(ncclCommDestroy)                                                                             \
    X(ncclCommAbort)                                                                               \
    X(ncclCommGetAsyncError)                                                                       \
    X(ncclGetErrorString)                                                                          \
    X(ncclGetLastError)                                                                            \
    X(ncclGroupStart)                                                                              \
    X(ncclGroupEnd)                                                                                \
    X(ncclSend)                                                                                    \
    X(ncclRecv)                                                                                    \
    X(ncclAllReduce)

typedef struct function_table {
    FUNCTIONS(HSP_POINTER)
} function_table;

typedef struct hsp_nccl {
    function_table functions;
    _Atomic(ncclComm_t)
        comm; /* NULL before connecting and after a failure: calls then do nothing */
    bool on_errand;
    hsp_watchdog watchdog;
} hsp_nccl;

_Static_assert(sizeof(ncclUniqueId) == sizeof(hsp_nccl_id), "the id travels as bytes");

static hsp_status load(hsp_device *device) {
#define SYMBOL(name) {#name, offsetof(function_table, name)},
    static const hsp_symbol symbols[] = { FUNCTIONS(SYMBOL){0} };
    hsp_cuda *cuda = device->state;
    if (cuda->nccl == NULL) {
        hsp_nccl nccl = {0};
        HSP_TRY(hsp_open_library("libnccl.so.2", symbols, &nccl.functions));
        cuda->nccl = hsp_arena_copy(&device->arena, &nccl, sizeof nccl);
    }
    return device->arena.status;
}

static hsp_status status_of(const hsp_nccl *nccl, ncclResult_t result) {
    if (result == ncclSuccess) {
        return HSP_OK;
    }
    return hsp_fail(HSP_ERROR_SYSTEM, "NCCL: %s. %s", nccl->functions.ncclGetErrorString(result),
                    nccl->functions.ncclGetLastError(NULL));
}

static hsp_status make_id(hsp_device *device, hsp_nccl_id *id) {
    const hsp_nccl *nccl = hsp_cuda_enter(device)->nccl;
    ncclUniqueId made;
    HSP_TRY(status_of(nccl, nccl->functions.ncclGetUniqueId(&made)));
    memcpy(id, &made, sizeof made);
    return HSP_OK;
}

/* One call, with all that it needs, so that it can outlive the device. */
typedef struct call {
    function_table functions;
    ncclComm_t comm;
    cudaStream_t stream;
    hsp_nccl_exchange exchange;
    hsp_nccl_sum sum;
    ncclUniqueId id;
    int rank;
    int ranks;
    ncclResult_t result;
} call;

static void call_init(void *pointer) {
    call *c = pointer;
    c->result = c->functions.ncclCommInitRank(&c->comm, c->ranks, c->id, c->rank);
}

static void call_destroy(void *pointer) {
    call *c = pointer;
    c->result = c->functions.ncclCommDestroy(c->comm);
}

static void call_abort(void *pointer) {
    call *c = pointer;
    if (c->comm != NULL) {
        c->result = c->functions.ncclCommAbort(c->comm);
    }
}

static bool is_sound(hsp_device *device, double seconds_waited) {
    if (device->watch != NULL) {
        device->watch(device->watcher, seconds_waited);
    }
    return device->status == HSP_OK;
}

/* Starting NCCL is long work for all ranks, so the time limit begins two minutes later. */
static bool is_sound_at_start(hsp_device *device, double seconds_waited) {
    return is_sound(device, fmax(seconds_waited - 120, 0.01));
}

/* A communicator cannot be aborted while another thread is inside a call on it. If that never
 * returns, all that it may use is abandoned. */
static hsp_status run_errand(hsp_device *device, void (*function)(void *), call *made) {
    hsp_cuda *cuda = device->state;
    hsp_errand *errand = hsp_errand_start(
        cuda->ordinal, function, function == call_destroy ? NULL : call_abort, made, sizeof *made);
    if (errand == NULL) {
        return hsp_fail(HSP_ERROR_MEMORY, "no thread can be started");
    }
    cuda->nccl->on_errand = true;
    if (!hsp_errand_finish(errand, made, function == call_init ? is_sound_at_start : is_sound,
                           device)) {
        cuda->abandoned = true;
        cuda->nccl->comm = NULL;
    }
    cuda->nccl->on_errand = false;
    return cuda->abandoned ? hsp_device_status(device) : status_of(cuda->nccl, made->result);
}

/* The host is blocked in the driver, and so does not touch the communicator until this frees it. */
static void abort_for_watchdog(void *pointer) {
    hsp_cuda *cuda = pointer;
    cudaSetDevice(cuda->ordinal);
    cuda->nccl->functions.ncclCommAbort(atomic_exchange(&cuda->nccl->comm, NULL));
}

static hsp_status connect_ranks(hsp_device *device, const hsp_nccl_id *id, int rank, int ranks,
                                double timeout) {
    hsp_cuda *cuda = hsp_cuda_enter(device);
    call made = {.functions = cuda->nccl->functions, .rank = rank, .ranks = ranks};
    memcpy(&made.id, id, sizeof made.id);
    HSP_TRY(run_errand(device, call_init, &made));
    cuda->nccl->comm = made.comm;
    if (timeout > 0 && ranks > 1) {
        HSP_TRY(hsp_watchdog_start(&cuda->nccl->watchdog, timeout, abort_for_watchdog, cuda));
        cuda->nccl_watchdog = &cuda->nccl->watchdog;
    }
    return HSP_OK;
}

static bool is_within_grace(hsp_device *device, double seconds_waited) {
    (void)device;
    return seconds_waited < 20;
}

/* An abort releases the kernels, and then waits until every graph that holds one is destroyed. */
static void abort_communicator(hsp_device *device, call *made) {
    hsp_cuda *cuda = device->state;
    hsp_errand *errand =
        made->comm ? hsp_errand_start(cuda->ordinal, call_abort, NULL, made, sizeof *made) : NULL;
    hsp_cuda_drop_graphs(cuda);
    if (made->comm != NULL) {
        cuda->abandoned =
            errand == NULL || !hsp_errand_finish(errand, made, is_within_grace, device);
    }
}

static void disconnect(hsp_device *device) {
    hsp_cuda *cuda = hsp_cuda_enter(device);
    hsp_nccl *nccl = cuda->nccl;
    if (nccl == NULL || nccl->on_errand) {
        return;
    }
    call made = {.functions = nccl->functions, .comm = atomic_exchange(&nccl->comm, NULL)};
    if (device->status != HSP_OK) {
        abort_communicator(device, &made);
    } else if (made.comm != NULL) {
        run_errand(device, call_destroy, &made);
    }
    hsp_watchdog_stop(&nccl->watchdog);
    cuda->nccl_watchdog = NULL;
}

static void poll_errors(hsp_device *device) {
    const hsp_nccl *nccl = hsp_cuda_enter(device)->nccl;
    ncclComm_t comm = nccl && !nccl->on_errand ? nccl->comm : NULL;
    ncclResult_t result = ncclSuccess;
    if (comm != NULL && nccl->functions.ncclCommGetAsyncError(comm, &result) == ncclSuccess) {
        hsp_device_fail(device, status_of(nccl, result));
    }
}

/* Before an errand that may be abandoned, no kernel of ours may be left spinning. */
static void queue_operation(hsp_device *device, void (*function)(void *), call *made,
                            hsp_queue queue, bool connects) {
    hsp_cuda *cuda = hsp_cuda_enter(device);
    if (connects && !hsp_cuda_is_recording(cuda)) {
        hsp_device_finish(device);
    }
    made->functions = cuda->nccl->functions;
    made->comm = cuda->nccl->comm;
    made->stream = cuda->queues[queue].stream;
    if (made->comm == NULL || device->status != HSP_OK) {
        return;
    }
    if (connects) {
        hsp_device_fail(device, run_errand(device, function, made));
    } else {
        function(made);
        hsp_device_fail(device, status_of(cuda->nccl, made->result));
    }
}

static size_t message_bytes(const hsp_nccl_exchange *exchange, const hsp_nccl_messages *messages,
                            int i) {
    return (messages->starts[i + 1] - messages->starts[i]) * exchange->item_size;
}

/* NCCL keeps an error of a call inside the group for its end. */
static void call_exchange(void *pointer) {
    call *c = pointer;
    const hsp_nccl_messages *from = &c->exchange.receives;
    const hsp_nccl_messages *to = &c->exchange.sends;
    const size_t size = c->exchange.item_size;
    c->functions.ncclGroupStart();
    for (int i = 0; i < from->count; i++) {
        if (from->ranks[i] >= 0) {
            c->functions.ncclRecv(from->data + from->starts[i] * size,
                                  message_bytes(&c->exchange, from, i), ncclChar, from->ranks[i],
                                  c->comm, c->stream);
        }
    }
    for (int i = 0; i < to->count; i++) {
        if (to->ranks[i] >= 0) {
            c->functions.ncclSend(to->data + to->starts[i] * size,
                                  message_bytes(&c->exchange, to, i), ncclChar, to->ranks[i],
                                  c->comm, c->stream);
        }
    }
    c->result = c->functions.ncclGroupEnd();
}

static void exchange(hsp_device *device, const hsp_nccl_exchange *group) {
    queue_operation(device, call_exchange, &(call){.exchange = *group}, HSP_SIDE, group->connects);
}

static void call_sum(void *pointer) {
    call *c = pointer;
    c->result = c->functions.ncclAllReduce(c->sum.local, c->sum.total, c->sum.count, ncclDouble,
                                           ncclSum, c->comm, c->stream);
}

static void sum(hsp_device *device, const hsp_nccl_sum *asked) {
    queue_operation(device, call_sum, &(call){.sum = *asked}, asked->queue, asked->connects);
}

void hsp_nccl_add_version(const hsp_cuda *cuda, cJSON *versions) {
    int version;
    if (cuda->nccl != NULL && cuda->nccl->functions.ncclGetVersion(&version) == ncclSuccess) {
        hsp_add_version(versions, "nccl", version / 10000, version / 100 % 100, version % 100);
    }
}

const hsp_nccl_ops hsp_nccl_binding = {
    .load = load,
    .make_id = make_id,
    .connect = connect_ranks,
    .disconnect = disconnect,
    .poll = poll_errors,
    .exchange = exchange,
    .sum = sum,
};
