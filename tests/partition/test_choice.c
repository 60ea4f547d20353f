/* Boxes, and what auto makes of a matrix. */
#include "partition/oracle.h"

#include "base/sort.h"

static void check_phrase(const char *reason, const char *phrase) {
    if (strstr(reason, phrase) == NULL) {
        fail_msg("\"%s\" lacks \"%s\"", reason, phrase);
    }
}

TEST(box_finds_the_grid) {
    const struct {
        const char *source;
        int parts;
        const char *phrase;
    } cases[] = {
        {"poisson3d:16", 8, "2x2x2 boxes of a 16x16x16 grid with 1 unknown "},
        {"poisson3d:4", 8, "2x2x2 boxes of a 4x4x4 grid"},
        {"diffusion27:40,10,12", 2, "2x1x1 boxes of a 40x10x12 grid"},
        {"diffusion27:16", 4, "1x2x2 boxes of a 16x16x16 grid"},
        {"convection7:9,10,50", 7, "1x1x7 boxes of a 9x10x50 grid"},
        {"elasticity:8,12,10", 8, "2x2x2 boxes of a 8x12x10 grid with 3 unknowns"},
        {"elasticity:20,1,20", 4, "2x1x2 boxes of a 20x1x20 grid with 3 unknowns"},
        {"poisson2d:60,40", 6, "3x1x2 boxes of a 60x1x40 grid"},
        {"poisson2d:500,1", 5, "1x1x5 boxes of a 1x1x500 grid"},
    };
    for (int i = 0; i < HSP_COUNT(cases); i++) {
        const plan made = plan_source(cases[i].source, cases[i].parts, "partitioner=box");
        check_phrase(made.reason, cases[i].phrase);
        assert_true(made.imbalance < 1.05);
    }
    /* Three planes of 16 x 16, seen from both sides. */
    assert_int_equal(plan_source("poisson3d:16", 8, "partitioner=box").halo, 6 * 16 * 16);
}

TEST(box_declines_what_is_no_grid) {
    const char *const cases[][2] = {{"cloud-shuffled:10", "no grid"},
                                    {"rmat:10", "no grid"},
                                    {"random:100,100,0.3", "no grid"},
                                    {"random:9,9,0", "no grid"},
                                    {"two-four:8,16", "not square"}};
    for (int i = 0; i < HSP_COUNT(cases); i++) {
        hsp_rows *rows = load(cases[i][0]);
        assert_fails(hsp_rows_partition(rows, "partitioner=box"), HSP_ERROR_DECLINED, cases[i][1]);
        hsp_rows_destroy(rows);
    }
}

static int64_t count_local_diagonals(const hsp_slab *slab) {
    hsp_arena arena = {0};
    int64_t *offsets = HSP_ARRAY(&arena, int64_t, 2 * slab->offsets[slab->rows]);
    int64_t count = 0;
    for (int64_t row = 0; row < slab->rows; row++) {
        for (int64_t entry = slab->offsets[row]; entry < slab->offsets[row + 1]; entry++) {
            const int64_t column = slab->columns[entry] - slab->first_row;
            offsets[count] = column - row + slab->rows;
            count += column >= 0 && column < slab->rows;
        }
    }
    count = hsp_sort_distinct(offsets, offsets + count, count);
    hsp_arena_release(&arena);
    return count;
}

TEST(a_box_keeps_the_diagonals) {
    const struct {
        const char *source;
        int diagonals;
    } cases[] = {{"diffusion7:30,7,9", 7},
                 {"diffusion27:7,30,9", 27},
                 {"diffusion27:7,9,31", 27},
                 {"elasticity:20,5,6", 9 * 11}};
    for (int i = 0; i < HSP_COUNT(cases); i++) {
        hsp_rows *rows = load(cases[i].source);
        assert_ok(hsp_rows_partition(rows, "partitioner=box"));
        assert_int_equal(count_local_diagonals(&rows->slab), cases[i].diagonals);
        hsp_rows_destroy(rows);
    }
}

TEST(auto_says_why) {
    const struct {
        const char *source;
        int parts;
        const char *partitioner;
        const char *phrase;
    } cases[] = {
        {"rmat:8", 1, "block", "one part"},
        {"cloud:8,8,60", 2, "block", "already small"},
        {"poisson3d:16", 16, "box", "grid's diagonals"},
        {"poisson3d:8,8,40", 5, "block", "grid's diagonals"},
        {"cloud-shuffled:12", 4, "metis", "no diagonals to keep"},
    };
    for (int i = 0; i < HSP_COUNT(cases); i++) {
        if (is_built(cases[i].partitioner)) {
            const plan made = plan_source(cases[i].source, cases[i].parts, NULL);
            assert_string_equal(made.partitioner, cases[i].partitioner);
            check_phrase(made.reason, cases[i].phrase);
        }
    }
}

TEST(auto_takes_boxes_sooner_for_a_halo_that_is_staged) {
    hsp_rows *rows = load("diffusion27:24");
    for (int staged = 0; staged < 2; staged++) {
        hsp_partition_task task = hsp_describe_task(rows, 4, false);
        task.staged = staged;
        hsp_partition partition = {0};
        assert_ok(hsp_choose_partition(&task, &partition));
        assert_string_equal(partition.partitioner, staged ? "box" : "block");
        hsp_arena_release(&partition.arena);
    }
    hsp_rows_destroy(rows);
}

TEST(auto_keeps_diagonals_that_are_no_grid) {
    enum {
        SIZE = 2000
    };
    const int64_t offsets[] = {0, 1, 137, 301, 733};
    static int64_t row_indices[5 * SIZE];
    static int64_t column_indices[5 * SIZE];
    static double values[5 * SIZE];
    int64_t count = 0;
    for (int entry = 0; world.rank == 0 && entry < 5 * SIZE; entry++) {
        row_indices[count] = entry / 5;
        column_indices[count] = entry / 5 + offsets[entry % 5];
        count += column_indices[count] < SIZE;
    }
    hsp_rows *rows;
    assert_ok(hsp_rows_from_coo(world.context, SIZE / world.ranks, SIZE / world.ranks, count,
                                row_indices, column_indices, values, &rows));
    const plan made = plan_rows(rows, 8, NULL, NULL);
    assert_string_equal(made.partitioner, "block");
    check_phrase(made.reason, "a few diagonals");
    hsp_rows_destroy(rows);
}

TEST(auto_takes_ptscotch_for_a_graph_too_large_for_one_rank) {
    if (!is_built("ptscotch")) {
        skip();
    }
    hsp_rows *rows = load("cloud-shuffled:10");
    hsp_partition_task task = hsp_describe_task(rows, 4, false);
    task.serial_edges = 10000;
    hsp_partition partition = {0};
    assert_ok(hsp_choose_partition(&task, &partition));
    assert_string_equal(partition.partitioner, "ptscotch");
    check_phrase(partition.reason, "too large for one rank");
    hsp_arena_release(&partition.arena);
    hsp_rows_destroy(rows);
}

TEST_MAIN(cmocka_unit_test(box_finds_the_grid), cmocka_unit_test(box_declines_what_is_no_grid),
          cmocka_unit_test(a_box_keeps_the_diagonals), cmocka_unit_test(auto_says_why),
          cmocka_unit_test(auto_takes_boxes_sooner_for_a_halo_that_is_staged),
          cmocka_unit_test(auto_keeps_diagonals_that_are_no_grid),
          cmocka_unit_test(auto_takes_ptscotch_for_a_graph_too_large_for_one_rank))
