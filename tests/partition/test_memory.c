/* Counts the library's allocations, and makes them fail. */
#include "partition/oracle.h"
#include "support/heap.h"

TEST(the_peak_is_under_four_times_the_share_of_csr) {
    const char *const cases[][2] = {{"poisson3d:48", "box"},
                                    {"poisson2d:400", "box"},
                                    {"poisson3d:48", "auto"},
                                    {"elasticity:16", "box"},
                                    {"rmat:15", "block"},
                                    {"diffusion27:64,64,8", "block"},
                                    {"random:40000,90000,1e-4", "block"}};
    for (int i = 0; i < HSP_COUNT(cases); i++) {
        const int64_t before = heap.bytes;
        heap.most_bytes = before;
        hsp_rows *rows = load(cases[i][0]);
        assert_ok(hsp_rows_partition(rows, text("partitioner=%s", cases[i][1])));
        const int64_t share =
            (12 * rows->global_entries + 4 * rows->slab.global_rows) / world.ranks;
        const int64_t peak = hsp_team_max(&world.context->team, heap.most_bytes - before);
        print_message("%s by %s: %.2f shares\n", cases[i][0], cases[i][1],
                      (double)peak / (double)share);
        assert_true(peak < 4 * share);
        hsp_rows_destroy(rows);
    }
}

/* With so few entries, an array of 4 bytes per global row would be the largest. */
TEST(nothing_is_as_long_as_the_matrix) {
    const char *const partitioners[] = {"block", "ptscotch"};
    for (int i = 0; i < HSP_COUNT(partitioners) && is_built(partitioners[i]); i++) {
        hsp_rows *rows = load("random:20000,20000,2e-5");
        heap.largest_block = 0;
        assert_ok(hsp_rows_partition(rows, text("partitioner=%s", partitioners[i])));
        assert_in_range(heap.largest_block, 1, 4 * 20000 - 1);
        hsp_rows_destroy(rows);
    }
}

static void fail_each_allocation(const char *source, const char *options, bool plan_only) {
    const int64_t before = heap.bytes;
    hsp_rows *whole = load_whole(source);
    hsp_rows *rows = load(source);
    const hsp_team *team = &world.context->team;
    for (int turn = 0;; turn++) {
        const char *json;
        heap.countdown = world.rank == 0 ? turn : -1;
        const hsp_status status = plan_only ? hsp_rows_plan_partition(rows, 3, options, NULL, &json)
                                            : hsp_rows_partition(rows, options);
        const bool failed = hsp_team_max(team, world.rank == 0 && heap.countdown < 0);
        heap.countdown = -1;
        assert_fails(status, failed ? HSP_ERROR_MEMORY : HSP_OK, failed ? "rank 0" : "");
        if (!failed) {
            assert_true(turn >= 20);
            break;
        }
    }
    check_permuted(rows, whole);
    hsp_rows_destroy(rows);
    hsp_rows_destroy(whole);
    assert_int_equal(heap.bytes, before);
}

TEST(any_allocation_may_fail) {
    fail_each_allocation("diffusion7:8,6,4", NULL, false);
    fail_each_allocation("random:30,50,0.05", NULL, false);
    fail_each_allocation("random:30,50,0.05", "partitioner=block", true);
    if (is_built("ptscotch")) {
        fail_each_allocation("rmat:5", "partitioner=ptscotch", false);
    }
}

TEST_MAIN(cmocka_unit_test(the_peak_is_under_four_times_the_share_of_csr),
          cmocka_unit_test(nothing_is_as_long_as_the_matrix),
          cmocka_unit_test(any_allocation_may_fail))
