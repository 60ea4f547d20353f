/* The host's shared memory, as System V segments. Unlike MPI's windows, they are made and freed by
 * one process, so neither waits for a rank that is lost. Each is marked for removal at once: Linux
 * lets others attach it even so, and frees it with its last user, however that ends. */
#include "device/sharing.h"

#include "base/arithmetic.h"

#include <errno.h>
#include <string.h>
#include <sys/shm.h>
#include <unistd.h>

/* In another container the same id means another segment. So each begins with a random token. */
typedef struct host_name {
    int id;
    uint64_t token;
} host_name;

enum {
    HEADER_BYTES = 128
};

static char *attach(int id) {
    void *start = shmat(id, NULL, 0);
    return (intptr_t)start == -1 ? NULL : start;
}

static hsp_status create(hsp_device *device, int64_t bytes, void **memory, hsp_shared_name *name) {
    (void)device;
    const host_name made = {shmget(IPC_PRIVATE, HEADER_BYTES + bytes, 0600),
                            hsp_mix((uint64_t)(1e9 * hsp_clock())) ^ (uint64_t)getpid()};
    char *start = made.id >= 0 ? attach(made.id) : NULL;
    const int cause = errno;
    shmctl(made.id, IPC_RMID, NULL);
    if (start == NULL) {
        return hsp_fail(cause == ENOMEM ? HSP_ERROR_MEMORY : HSP_ERROR_UNAVAILABLE,
                        "%lld bytes of shared memory were refused (%s); transport=mpi needs none",
                        (long long)bytes, strerror(cause));
    }
    memcpy(start, &made.token, sizeof made.token);
    memcpy(name, &made, sizeof made);
    *memory = start + HEADER_BYTES;
    return HSP_OK;
}

static void detach(hsp_device *device, void *memory) {
    (void)device;
    shmdt((char *)memory - HEADER_BYTES);
}

static hsp_status map(hsp_device *device, const hsp_shared_name *name, void **memory) {
    (void)device;
    host_name wanted;
    memcpy(&wanted, name, sizeof wanted);
    char *start = attach(wanted.id);
    if (start == NULL) {
        return hsp_fail(HSP_ERROR_UNAVAILABLE, "it cannot be attached (%s)", strerror(errno));
    }
    if (memcmp(start, &wanted.token, sizeof wanted.token) != 0) {
        shmdt(start);
        return hsp_fail(HSP_ERROR_UNAVAILABLE, "they are in different IPC namespaces");
    }
    *memory = start + HEADER_BYTES;
    return HSP_OK;
}

const hsp_sharing_ops hsp_host_sharing = {
    .granule = 256 << 10, /* a machine has few segments, and unused pages cost nothing */
    .create = create,
    .destroy = detach,
    .map = map,
    .unmap = detach,
};
