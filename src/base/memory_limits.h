/* How much more host memory this process can fill. Linux grants far more than that, and kills the
 * process when it comes to use it, so a successful malloc says nothing. */
#ifndef HSP_BASE_MEMORY_LIMITS_H
#define HSP_BASE_MEMORY_LIMITS_H

#include <stdint.h>

typedef struct hsp_memory_limit {
    int64_t bytes;    /* still at hand; INT64_MAX if there is no limit, or it cannot be read */
    int64_t group;    /* tells the cgroups of a node apart */
    const char *name; /* for messages */
} hsp_memory_limit;

enum {
    HSP_LIMIT_NODE,
    HSP_LIMIT_CGROUP,
    HSP_LIMIT_PROCESS, /* on address space: malloc keeps to this one by itself */
    HSP_LIMITS
};

/* `root` is put before /proc and /sys, and is "" except in tests. HSP_HOST_MEMORY in the
 * environment takes the place of the node's and the cgroup's figures. */
void hsp_read_memory_limits(const char *root, hsp_memory_limit limits[HSP_LIMITS]);

#endif
