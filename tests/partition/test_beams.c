/* Slender meshes with long rows, numbered so that blocks cut them lengthwise. Their halo is small
 * beside the entries, and yet many times what it need be. */
#include "partition/oracle.h"

enum {
    LENGTH = 160,
    SIDE = 6,
    UNKNOWNS = 3,
    SECTION = SIDE * SIDE * UNKNOWNS, /* the rows in a cross-section */
    SIZE = LENGTH * SECTION
};

static void need_metis(void) {
    if (!is_built("metis")) {
        skip();
    }
}

static void check_cut_across(const plan *made, int parts) {
    if (made->halo > 1.3 * 2 * SECTION * (parts - 1) || made->imbalance > 1.04) {
        fail_msg("%d parts: imbalance %.3f; %s", parts, made->imbalance, made->reason);
    }
}

/* Shuffles the nodes within each run of `run`, by a stride that shares no factor with it. */
static int64_t renumbered(int64_t index, int64_t run) {
    const int64_t node = index / UNKNOWNS;
    return (node - node % run + node * 367 % run) * UNKNOWNS + index % UNKNOWNS;
}

static hsp_rows *shuffled_beam(int64_t run) {
    hsp_arena arena = {0};
    hsp_rows *beam = load(text("elasticity:%d,%d,%d", LENGTH, SIDE, SIDE));
    const hsp_slab *slab = &beam->slab;
    const int64_t count = slab->offsets[slab->rows];
    int64_t *rows = HSP_ARRAY(&arena, int64_t, count);
    int64_t *columns = HSP_ARRAY(&arena, int64_t, count);
    for (int64_t row = 0; row < slab->rows; row++) {
        for (int64_t entry = slab->offsets[row]; entry < slab->offsets[row + 1]; entry++) {
            rows[entry] = renumbered(slab->first_row + row, run);
            columns[entry] = renumbered(slab->columns[entry], run);
        }
    }
    hsp_rows *made;
    assert_ok(hsp_rows_from_coo(world.context, slab->rows, slab->rows, count, rows, columns,
                                slab->values, &made));
    hsp_rows_destroy(beam);
    hsp_arena_release(&arena);
    return made;
}

TEST(a_beam_in_natural_order_goes_to_metis) {
    need_metis();
    const char *const sources[] = {"elasticity:160,6,6", "elasticity:6,160,6"};
    for (int i = 0; i < HSP_COUNT(sources); i++) {
        hsp_rows *rows = load(sources[i]);
        for (int parts = 2; parts <= 4; parts += 2) {
            const plan made = plan_rows(rows, parts, NULL, NULL);
            assert_string_equal(made.partitioner, "metis");
            check_cut_across(&made, parts);
        }
        hsp_rows_destroy(rows);
    }
}

TEST(so_does_one_that_is_no_grid) {
    need_metis();
    const struct {
        int run;
        int parts;
    } cases[] = {{LENGTH, 4}, {LENGTH * SIDE, 3}, {SIZE / UNKNOWNS, 2}};
    for (int i = 0; i < HSP_COUNT(cases); i++) {
        hsp_rows *rows = shuffled_beam(cases[i].run);
        const plan blocks = plan_rows(rows, cases[i].parts, "partitioner=block", NULL);
        assert_true(blocks.halo < rows->global_entries / 50);
        const plan made = plan_rows(rows, cases[i].parts, NULL, NULL);
        assert_string_equal(made.partitioner, "metis");
        check_cut_across(&made, cases[i].parts);
        hsp_rows_destroy(rows);
    }
}

TEST(so_does_one_that_boxes_cannot_divide_evenly) {
    need_metis();
    const plan made = plan_source("elasticity:161,6,6", 8, NULL);
    assert_string_equal(made.partitioner, "metis");
    check_cut_across(&made, 8);
}

TEST(a_large_one_gets_boxes_without_a_graph) {
    hsp_rows *rows = load("elasticity:160,6,6");
    hsp_partition_task task = hsp_describe_task(rows, 4, false);
    task.serial_edges = rows->global_entries;
    hsp_partition partition = {0};
    int64_t halo;
    assert_ok(hsp_choose_partition(&task, &partition));
    assert_ok(hsp_measure_halo(&task, &partition, &halo));
    assert_string_equal(partition.partitioner, "box");
    assert_null(strstr(partition.reason, "metis"));
    assert_int_equal(halo, 2 * 3 * SECTION);
    hsp_arena_release(&partition.arena);
    hsp_rows_destroy(rows);
}

/* The benchmarks' cubes, the stacks of them that weak scaling makes, and a well numbered beam. */
TEST(other_grids_keep_their_diagonals) {
    const struct {
        const char *source;
        int parts;
        const char *partitioner;
    } cases[] = {
        {"elasticity:16", 4, "block"},       {"elasticity:16", 8, "block"},
        {"elasticity:12,24,24", 4, "block"}, {"elasticity:6,6,160", 4, "block"},
        {"diffusion27:24", 4, "block"},      {"diffusion27:16", 16, "box"},
        {"diffusion7:32", 2, "block"},       {"diffusion7:32", 8, "box"},
        {"poisson2d:200", 4, "block"},       {"poisson2d:200", 64, "box"},
    };
    for (int i = 0; i < HSP_COUNT(cases); i++) {
        const plan made = plan_source(cases[i].source, cases[i].parts, NULL);
        assert_string_equal(made.partitioner, cases[i].partitioner);
        assert_null(strstr(made.reason, "metis"));
    }
}

TEST_MAIN(cmocka_unit_test(a_beam_in_natural_order_goes_to_metis),
          cmocka_unit_test(so_does_one_that_is_no_grid),
          cmocka_unit_test(so_does_one_that_boxes_cannot_divide_evenly),
          cmocka_unit_test(a_large_one_gets_boxes_without_a_graph),
          cmocka_unit_test(other_grids_keep_their_diagonals))
