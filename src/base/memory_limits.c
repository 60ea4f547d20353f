#include "base/memory_limits.h"

#include "base/arithmetic.h"
#include "base/number.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>

#define NO_LIMIT INT64_MAX

/* Where one version of cgroups keeps its figures. */
typedef struct cgroup_files {
    const char *controller; /* as /proc/self/cgroup lists it */
    const char *mount;
    const char *limit;
    const char *usage;
    const char *caches[3]; /* keys in memory.stat, of what the kernel can take back */
} cgroup_files;

static const cgroup_files versions[] = {
    {"memory",
     "/sys/fs/cgroup/memory",
     "memory.limit_in_bytes",
     "memory.usage_in_bytes",
     {"total_inactive_file ", "total_active_file "}},
    {"",
     "/sys/fs/cgroup",
     "memory.max",
     "memory.current",
     {"inactive_file ", "active_file ", "slab_reclaimable "}},
};

static FILE *open_in(const char *folder, const char *name) {
    char path[2 * PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    return fopen(path, "re");
}

/* The bytes on the first line of a file that begins with the key, or `otherwise`. */
static int64_t read_bytes(const char *folder, const char *name, const char *key,
                          int64_t otherwise) {
    FILE *file = open_in(folder, name);
    if (file == NULL) {
        return otherwise;
    }
    int64_t bytes = otherwise;
    for (char line[256]; fgets(line, sizeof line, file) != NULL;) {
        if (strncmp(line, key, strlen(key)) == 0) {
            char *end;
            const int64_t number = strtoll(line + strlen(key), &end, 10);
            const int64_t unit = strncmp(end, " kB", 3) == 0 ? 1024 : 1;
            bytes = end > line + strlen(key) ? number * unit : otherwise;
            break;
        }
    }
    fclose(file);
    return bytes;
}

static void tighten(hsp_memory_limit *limit, int64_t bytes, int64_t group, const char *name) {
    if (bytes < limit->bytes) {
        *limit = (hsp_memory_limit){HSP_MAX(bytes, 0), group, name};
    }
}

static void read_cgroup(const char *folder, const cgroup_files *files, hsp_memory_limit *limit) {
    const int64_t most = read_bytes(folder, files->limit, "", NO_LIMIT);
    struct stat about;
    if (most > NO_LIMIT / 2 || stat(folder, &about) != 0) { /* version 1 has no word for none */
        return;
    }
    int64_t used = read_bytes(folder, files->usage, "", 0);
    for (int i = 0; i < HSP_COUNT(files->caches) && files->caches[i] != NULL; i++) {
        used -= read_bytes(folder, "memory.stat", files->caches[i], 0);
    }
    tighten(limit, most - HSP_MAX(used, 0), (int64_t)about.st_ino, "the cgroup's limit");
}

/* A limit on any cgroup above ours binds too. In a container, only the topmost may be visible. */
static void read_ancestors(const char *root, const cgroup_files *files, char *path,
                           hsp_memory_limit *limit) {
    for (char *end = path + strlen(path); end != NULL; end = strrchr(path, '/')) {
        *end = '\0';
        char folder[PATH_MAX];
        snprintf(folder, sizeof folder, "%s%s%s", root, files->mount, path);
        read_cgroup(folder, files, limit);
    }
}

/* Each line is NUMBER:CONTROLLER:PATH. */
static void read_cgroups(const char *root, hsp_memory_limit *limit) {
    FILE *file = open_in(root, "proc/self/cgroup");
    if (file == NULL) {
        return;
    }
    for (char line[PATH_MAX / 2]; fgets(line, sizeof line, file) != NULL;) {
        line[strcspn(line, "\n")] = '\0';
        char *path = line;
        strsep(&path, ":");
        const char *controller = strsep(&path, ":");
        for (int i = 0; path != NULL && i < HSP_COUNT(versions); i++) {
            if (strcmp(controller, versions[i].controller) == 0) {
                read_ancestors(root, &versions[i], path, limit);
            }
        }
    }
    fclose(file);
}

/* `key` names the line of the process's status that counts against the resource. */
static void read_resource(const char *root, int resource, const char *key, const char *name,
                          hsp_memory_limit *limit) {
    struct rlimit most;
    if (getrlimit(resource, &most) == 0 && most.rlim_cur < (rlim_t)NO_LIMIT) {
        const int64_t used = read_bytes(root, "proc/self/status", key, 0);
        tighten(limit, (int64_t)most.rlim_cur - used, 0, name);
    }
}

static void read_setting(const char *text, hsp_memory_limit *limit) {
    const char *end = text + strlen(text);
    double bytes = 0;
    if (hsp_parse_real(text, end, &bytes) != end || isnan(bytes)) {
        tighten(limit, 0, 0, "HSP_HOST_MEMORY, which must be a number of bytes such as 64e9,");
    } else if (bytes < 0x1p62) {
        tighten(limit, (int64_t)fmax(bytes, 0), 0, "HSP_HOST_MEMORY");
    }
}

void hsp_read_memory_limits(const char *root, hsp_memory_limit limits[HSP_LIMITS]) {
    for (int i = 0; i < HSP_LIMITS; i++) {
        limits[i] = (hsp_memory_limit){NO_LIMIT, 0, ""};
    }
    const char *setting = getenv("HSP_HOST_MEMORY");
    if (setting != NULL && *setting != '\0') {
        read_setting(setting, &limits[HSP_LIMIT_NODE]);
    } else {
        const int64_t available = read_bytes(root, "proc/meminfo", "MemAvailable:", NO_LIMIT);
        tighten(&limits[HSP_LIMIT_NODE], available, 0, "the node");
        read_cgroups(root, &limits[HSP_LIMIT_CGROUP]);
    }
    read_resource(root, RLIMIT_AS, "VmSize:", "ulimit -v", &limits[HSP_LIMIT_PROCESS]);
    read_resource(root, RLIMIT_DATA, "VmData:", "ulimit -d", &limits[HSP_LIMIT_PROCESS]);
}
