/* The memory at hand, from made-up /proc and /sys folders, and the requests that it refuses. */
#include "io/files.h"

#include "base/arena.h"
#include "base/memory.h"
#include "base/memory_limits.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* Makes the folders too. */
static void put_deep(const char *name, const char *content) {
    for (const char *slash = strchr(name, '/'); slash != NULL; slash = strchr(slash + 1, '/')) {
        mkdir(text("%s/%.*s", world.scratch, (int)(slash - name), name), 0777);
    }
    put_text(name, content);
}

static int64_t at_hand(const char *root, int kind) {
    hsp_memory_limit limits[HSP_LIMITS];
    unsetenv("HSP_HOST_MEMORY");
    hsp_read_memory_limits(scratch_path(root), limits);
    return limits[kind].bytes;
}

TEST(what_cannot_be_read_is_no_limit) {
    assert_int_equal(at_hand("absent", HSP_LIMIT_NODE), INT64_MAX);
    assert_int_equal(at_hand("absent", HSP_LIMIT_CGROUP), INT64_MAX);
}

TEST(the_node_has_what_is_available) {
    put_deep("node/proc/meminfo", "MemTotal: 900 kB\nMemFree:  10 kB\nMemAvailable:  500 kB\n");
    assert_int_equal(at_hand("node", HSP_LIMIT_NODE), 500 * 1024);
}

TEST(the_tightest_cgroup_above_counts_and_its_cache_is_free) {
    put_deep("v2/proc/self/cgroup", "0::/job/step/task\n");
    put_deep("v2/sys/fs/cgroup/job/step/task/memory.max", "max\n");
    assert_int_equal(at_hand("v2", HSP_LIMIT_CGROUP), INT64_MAX);
    put_deep("v2/sys/fs/cgroup/job/step/memory.max", "9000\n");
    assert_int_equal(at_hand("v2", HSP_LIMIT_CGROUP), 9000);
    put_deep("v2/sys/fs/cgroup/job/memory.max", "10000\n");
    put_deep("v2/sys/fs/cgroup/job/memory.current", "8000\n");
    put_deep("v2/sys/fs/cgroup/job/memory.stat",
             "anon 5000\ninactive_file 2000\nactive_file 700\n");
    assert_int_equal(at_hand("v2", HSP_LIMIT_CGROUP), 4700);
}

TEST(a_container_under_version_1_sees_only_its_own_cgroup) {
    put_deep("v1/proc/self/cgroup", "5:cpu,cpuacct:/other\n4:memory:/docker/abc\n0::/\n");
    put_deep("v1/sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712\n");
    assert_int_equal(at_hand("v1", HSP_LIMIT_CGROUP), INT64_MAX);
    put_deep("v1/sys/fs/cgroup/memory/memory.limit_in_bytes", "10000\n");
    put_deep("v1/sys/fs/cgroup/memory/memory.usage_in_bytes", "8000\n");
    put_deep("v1/sys/fs/cgroup/memory/memory.stat", "inactive_file 1\ntotal_inactive_file 3000\n");
    assert_int_equal(at_hand("v1", HSP_LIMIT_CGROUP), 5000);
}

TEST(a_large_request_beyond_it_is_refused) {
    setenv("HSP_HOST_MEMORY", "50e6", 1);
    hsp_arena arena = {0};
    assert_null(HSP_ARRAY(&arena, char, 60000000));
    assert_fails(arena.status, HSP_ERROR_MEMORY, "60000000 more bytes");
    hsp_arena_release(&arena);
    assert_null(HSP_ZEROS(&arena, char, 60000000));
    hsp_arena_release(&arena);

    char *list = hsp_arena_resize(&arena, NULL, 40000000, 1);
    list[0] = 7;
    list = hsp_arena_resize(&arena, list, 80000000, 1); /* only the growth counts */
    assert_non_null(list);
    assert_null(hsp_arena_resize(&arena, list, 140000000, 1));
    assert_int_equal(list[0], 7);
    hsp_arena_release(&arena);

    void *memory;
    assert_fails(hsp_alloc_host(60000000, &memory), HSP_ERROR_MEMORY, "60000000 more bytes");
    assert_fails(hsp_alloc(world.context, 60000000, &memory), HSP_ERROR_MEMORY, "60000000 more");
}

TEST(a_small_request_is_not_checked) {
    setenv("HSP_HOST_MEMORY", "0", 1);
    void *memory;
    assert_ok(hsp_alloc_host(HSP_LARGE_REQUEST - 1, &memory));
    free(memory);
}

TEST(scarce_memory_is_taken_at_once_so_that_the_next_check_sees_it) {
    setenv("HSP_HOST_MEMORY", "50e6", 1);
    char *memory = hsp_host_calloc(HSP_LARGE_REQUEST);
    assert_non_null(memory);
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    for (size_t byte = 0; byte < HSP_LARGE_REQUEST; byte += HSP_LARGE_REQUEST / 100) {
        unsigned char resident;
        assert_int_equal(mincore(memory + byte - (uintptr_t)(memory + byte) % page, 1, &resident),
                         0);
        assert_true(resident & 1);
    }
    free(memory);
}

TEST_MAIN(cmocka_unit_test(what_cannot_be_read_is_no_limit),
          cmocka_unit_test(the_node_has_what_is_available),
          cmocka_unit_test(the_tightest_cgroup_above_counts_and_its_cache_is_free),
          cmocka_unit_test(a_container_under_version_1_sees_only_its_own_cgroup),
          cmocka_unit_test(a_large_request_beyond_it_is_refused),
          cmocka_unit_test(a_small_request_is_not_checked),
          cmocka_unit_test(scarce_memory_is_taken_at_once_so_that_the_next_check_sees_it))
