/* The host's shared memory, as anonymous files that other processes open through /proc. Unlike
 * MPI's windows, they are made and freed by one process, so neither waits for a rank that is lost.
 * Each goes with its last user, however that ends. */
#include "device/sharing.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* In another container the same path means another file, so the name has its identity too. */
typedef struct host_name {
    char path[48];
    dev_t device;
    ino_t inode;
} host_name;

_Static_assert(sizeof(host_name) <= sizeof(hsp_shared_name), "the name travels as bytes");

/* Each file begins with this. */
typedef struct header {
    _Alignas(128) size_t length;
    int file; /* its maker's descriptor */
} header;

static header *map_file(int file, size_t length) {
    void *start = mmap(NULL, length, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    return start == MAP_FAILED ? NULL : start;
}

static hsp_status create(hsp_device *device, int64_t bytes, void **memory, hsp_shared_name *name) {
    (void)device;
    const header own = {sizeof(header) + bytes, memfd_create("halosparse", MFD_CLOEXEC)};
    struct stat about = {0};
    const bool sized = own.file >= 0 && ftruncate(own.file, (off_t)own.length) == 0 &&
                       fstat(own.file, &about) == 0;
    header *start = sized ? map_file(own.file, own.length) : NULL;
    if (start == NULL) {
        const int cause = errno;
        if (own.file >= 0) {
            close(own.file);
        }
        return hsp_fail(cause == ENOMEM ? HSP_ERROR_MEMORY : HSP_ERROR_UNAVAILABLE,
                        "%zu bytes of shared memory were refused (%s); transport=mpi needs none",
                        own.length, strerror(cause));
    }
    host_name made = {.device = about.st_dev, .inode = about.st_ino};
    snprintf(made.path, sizeof made.path, "/proc/%d/fd/%d", (int)getpid(), own.file);
    memcpy(name, &made, sizeof made);
    *start = own;
    *memory = start + 1;
    return HSP_OK;
}

static void unmap(hsp_device *device, void *memory) {
    (void)device;
    header *start = (header *)memory - 1;
    munmap(start, start->length);
}

static void destroy(hsp_device *device, void *memory) {
    close(((header *)memory - 1)->file);
    unmap(device, memory);
}

static hsp_status map(hsp_device *device, const hsp_shared_name *name, void **memory) {
    (void)device;
    host_name wanted;
    memcpy(&wanted, name, sizeof wanted);
    struct stat about;
    if (stat(wanted.path, &about) != 0 || about.st_dev != wanted.device ||
        about.st_ino != wanted.inode) {
        return hsp_fail(HSP_ERROR_UNAVAILABLE, "it does not see %s, as in another container",
                        wanted.path);
    }
    const int file = open(wanted.path, O_RDWR | O_CLOEXEC);
    header *start = file >= 0 ? map_file(file, about.st_size) : NULL;
    const int cause = errno;
    if (file >= 0) {
        close(file);
    }
    if (start == NULL) {
        return hsp_fail(HSP_ERROR_UNAVAILABLE, "%s: %s", wanted.path, strerror(cause));
    }
    *memory = start + 1;
    return HSP_OK;
}

const hsp_sharing_ops hsp_host_sharing = {
    .granule = 256 << 10, /* so that most halos fit the first buffer; unused pages are free */
    .create = create,
    .destroy = destroy,
    .map = map,
    .unmap = unmap,
};
