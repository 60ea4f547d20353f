/* The binding to NCCL. */
#include "kernels/cuda/state.h"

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

typedef struct hsp_nccl {
    FUNCTIONS(HSP_POINTER)
    ncclComm_t comm; /* NULL before connecting and after a failure: calls then do nothing */
} hsp_nccl;

_Static_assert(sizeof(ncclUniqueId) == sizeof(hsp_nccl_id), "the id travels as bytes");

static hsp_status load(hsp_device *device) {
#define SYMBOL(name) {#name, offsetof(hsp_nccl, name)},
    static const hsp_symbol symbols[] = { FUNCTIONS(SYMBOL){0} };
    hsp_cuda *cuda = device->state;
    if (cuda->nccl == NULL) {
        hsp_nccl nccl = {0};
        HSP_TRY(hsp_open_library("libnccl.so.2", symbols, &nccl));
        cuda->nccl = hsp_arena_copy(&device->arena, &nccl, sizeof nccl);
    }
    return device->arena.status;
}

static hsp_status status_of(const hsp_nccl *nccl, ncclResult_t result) {
    if (result == ncclSuccess) {
        return HSP_OK;
    }
    return hsp_fail(HSP_ERROR_SYSTEM, "NCCL: %s. %s", nccl->ncclGetErrorString(result),
                    nccl->ncclGetLastError(NULL));
}

static hsp_status make_id(hsp_device *device, hsp_nccl_id *id) {
    const hsp_nccl *nccl = hsp_cuda_enter(device)->nccl;
    ncclUniqueId made;
    HSP_TRY(status_of(nccl, nccl->ncclGetUniqueId(&made)));
    memcpy(id, &made, sizeof made);
    return HSP_OK;
}

static hsp_status connect_ranks(hsp_device *device, const hsp_nccl_id *id, int rank, int ranks) {
    hsp_nccl *nccl = hsp_cuda_enter(device)->nccl;
    ncclUniqueId shared;
    memcpy(&shared, id, sizeof shared);
    ncclComm_t comm = NULL;
    HSP_TRY(status_of(nccl, nccl->ncclCommInitRank(&comm, ranks, shared, rank)));
    nccl->comm = comm;
    return HSP_OK;
}

static void disconnect(hsp_device *device) {
    hsp_nccl *nccl = hsp_cuda_enter(device)->nccl;
    if (nccl != NULL && nccl->comm != NULL) {
        (device->status == HSP_OK ? nccl->ncclCommDestroy : nccl->ncclCommAbort)(nccl->comm);
        nccl->comm = NULL;
    }
}

/* Makes a call on a live communicator; `cuda` and `nccl` are in scope for its arguments. */
#define CALL(device, function, ...)                                                                \
    do {                                                                                           \
        const hsp_cuda *cuda = hsp_cuda_enter(device);                                             \
        const hsp_nccl *nccl = cuda->nccl;                                                         \
        if (nccl->comm != NULL) {                                                                  \
            hsp_device_fail(device, status_of(nccl, nccl->function(__VA_ARGS__)));                 \
        }                                                                                          \
    } while (0)

static void poll_errors(hsp_device *device) {
    ncclResult_t result = ncclSuccess;
    CALL(device, ncclCommGetAsyncError, nccl->comm, &result);
    hsp_device_fail(device, status_of(hsp_cuda_enter(device)->nccl, result));
}

static void begin_group(hsp_device *device) {
    CALL(device, ncclGroupStart, );
}

static void end_group(hsp_device *device) {
    CALL(device, ncclGroupEnd, );
}

static void send_bytes(hsp_device *device, const void *data, size_t bytes, int rank) {
    CALL(device, ncclSend, data, bytes, ncclChar, rank, nccl->comm, cuda->queues[HSP_SIDE].stream);
}

static void receive_bytes(hsp_device *device, void *data, size_t bytes, int rank) {
    CALL(device, ncclRecv, data, bytes, ncclChar, rank, nccl->comm, cuda->queues[HSP_SIDE].stream);
}

static void sum(hsp_device *device, hsp_queue queue, const double *local, double *total,
                int count) {
    CALL(device, ncclAllReduce, local, total, count, ncclDouble, ncclSum, nccl->comm,
         cuda->queues[queue].stream);
}

void hsp_nccl_add_version(const hsp_cuda *cuda, cJSON *versions) {
    int version;
    if (cuda->nccl != NULL && cuda->nccl->ncclGetVersion(&version) == ncclSuccess) {
        hsp_add_version(versions, "nccl", version / 10000, version / 100 % 100, version % 100);
    }
}

const hsp_nccl_ops hsp_nccl_binding = {
    .load = load,
    .make_id = make_id,
    .connect = connect_ranks,
    .disconnect = disconnect,
    .poll = poll_errors,
    .begin_group = begin_group,
    .send = send_bytes,
    .receive = receive_bytes,
    .end_group = end_group,
    .sum = sum,
};
