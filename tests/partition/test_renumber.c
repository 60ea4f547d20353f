#include "partition/oracle.h"

#include "rows/common.h"

static void check_vectors(const hsp_rows *rows, hsp_axis axis, int k) {
    const int64_t *range = hsp_original_starts(rows, axis) + world.rank;
    const int64_t before = (range[1] - range[0]) * k;
    const int64_t after = hsp_rows_local_size(rows, axis) * k;
    hsp_arena arena = {0};
    double *original = HSP_ARRAY(&arena, double, before);
    double *moved = HSP_ZEROS(&arena, double, HSP_MAX(before, after));
    int64_t *indices = HSP_ARRAY(&arena, int64_t, after);
    for (int64_t i = 0; i < before; i++) {
        original[i] = (double)(range[0] * k + i + 1);
    }
    assert_ok(hsp_rows_to_partition(rows, axis, k, original, moved));
    hsp_rows_original_indices(rows, axis, indices);
    for (int64_t i = 0; i < after; i++) {
        assert_int_equal(moved[i], indices[i / k] * k + i % k + 1);
    }
    assert_ok(hsp_rows_from_partition(rows, axis, k, moved, moved));
    assert_memory_equal(moved, original, before * sizeof *moved);
    hsp_arena_release(&arena);
}

/* Takes the rows over. */
static void check_partition(hsp_rows *rows, const hsp_rows *whole, const char *partitioner) {
    hsp_arena arena = {0};
    const int64_t entries = rows->slab.offsets[rows->slab.rows];
    double *doubled = HSP_ARRAY(&arena, double, entries);
    for (int64_t entry = 0; entry < entries; entry++) {
        doubled[entry] = 2 * rows->slab.values[entry];
    }
    assert_ok(hsp_rows_partition(rows, text("partitioner=%s", partitioner)));
    check_permuted(rows, whole);
    check_vectors(rows, HSP_AXIS_ROWS, 1);
    check_vectors(rows, HSP_AXIS_COLUMNS, 3);

    const double *followed;
    assert_ok(hsp_route_follow(&world.context->team, rows->route, doubled, &arena, &followed));
    for (int64_t entry = 0; entry < rows->slab.offsets[rows->slab.rows]; entry++) {
        assert_true(followed[entry] == 2 * rows->slab.values[entry]);
    }
    hsp_arena_release(&arena);
    hsp_rows_destroy(rows);
}

/* The caller's own ranges: nothing on rank 0, and the columns all on the last rank. */
static hsp_rows *deal_oddly(const hsp_slab *whole) {
    const int holders = HSP_MAX(world.ranks - 1, 1);
    const int holder = world.rank - (world.ranks > 1);
    const int64_t first = holder < 0 ? 0 : hsp_even_start(whole->rows, holders, holder);
    const int64_t count = hsp_even_start(whole->rows, holders, holder + 1) - first;
    hsp_arena arena = {0};
    int64_t *offsets = HSP_ARRAY(&arena, int64_t, count + 1);
    for (int64_t row = 0; row <= count; row++) {
        offsets[row] = whole->offsets[first + row] - whole->offsets[first];
    }
    hsp_rows *rows;
    assert_ok(hsp_rows_from_csr(
        world.context, count, world.rank == world.ranks - 1 ? whole->global_columns : 0, offsets,
        whole->columns + whole->offsets[first], whole->values + whole->offsets[first], &rows));
    hsp_arena_release(&arena);
    return rows;
}

static void check_sources(const char *partitioner) {
    const char *const sources[] = {"poisson2d:3,1",    "elasticity:7,6,7",   "convection7:1,20,9",
                                   "diffusion7:9,8,7", "cloud-shuffled:7",   "rmat:9",
                                   "random:300,7,0.1", "random:90,400,0.02", "random:50,50,0",
                                   "two-four:2,200"};
    const int grids = 4;
    if (!is_built(partitioner)) {
        hsp_rows *rows = load(sources[0]);
        assert_fails(hsp_rows_partition(rows, text("partitioner=%s", partitioner)),
                     HSP_ERROR_UNAVAILABLE, "this build has no");
        hsp_rows_destroy(rows);
        skip();
    }
    const int count = strcmp(partitioner, "box") == 0 ? grids : HSP_COUNT(sources);
    /* Many ranks are slow on few cores, so they take a third of the matrices, and the tiny. */
    for (int i = 0; i<count; i += world.ranks> 4 ? 3 : 1) {
        hsp_rows *whole = load_whole(sources[i]);
        check_partition(load(sources[i]), whole, partitioner);
        if (i % 3 == 1 || i == 0) {
            check_partition(deal_oddly(&whole->slab), whole, partitioner);
        }
        hsp_rows_destroy(whole);
    }
}

TEST(by_metis) {
    check_sources("metis");
}

TEST(by_ptscotch) {
    check_sources("ptscotch");
}

TEST(by_block) {
    check_sources("block");
}

TEST(by_box) {
    check_sources("box");
}

TEST(by_auto) {
    check_sources("auto");
}

TEST(and_then_for_locality) {
    const char *const sources[] = {"poisson2d:3,1", "elasticity:7,6,7", "cloud-shuffled:9",
                                   "rmat:9", "random:50,50,0"};
    for (int i = 0; i < HSP_COUNT(sources); i++) {
        hsp_rows *whole = load_whole(sources[i]);
        check_partition(load(sources[i]), whole, "auto order=locality");
        check_partition(deal_oddly(&whole->slab), whole, "block order=locality");
        hsp_rows_destroy(whole);
    }
    hsp_rows *wide = load("random:90,400,0.02");
    assert_fails(hsp_rows_partition(wide, "order=locality"), HSP_ERROR_INPUT, "square");
    assert_ok(hsp_rows_partition(wide, NULL));
    hsp_rows_destroy(wide);
}

TEST(balanced_rows_stay_and_need_no_route) {
    hsp_rows *rows = load("poisson2d:16,480");
    const double *values = rows->slab.values;
    assert_ok(hsp_rows_partition(rows, NULL));
    assert_string_equal(rows->partitioner, "block");
    assert_null(rows->route);
    assert_null(rows->axes[HSP_AXIS_ROWS].original);
    assert_ptr_equal(rows->slab.values, values);
    assert_fails(hsp_rows_partition(rows, NULL), HSP_ERROR_INPUT, "already partitioned");
    hsp_rows_destroy(rows);
}

static void check_route(const hsp_route *route, const double *given, const hsp_slab *expected) {
    hsp_arena arena = {0};
    const double *followed;
    assert_ok(hsp_route_follow(&world.context->team, route, given, &arena, &followed));
    assert_memory_equal(followed, expected->values,
                        expected->offsets[expected->rows] * sizeof *followed);
    hsp_arena_release(&arena);
}

/* Each entry is listed twice, from the end, by a rank that may not own it. A matrix that was made
 * before the partition holds on to the assembly's route, which must then stay as it is. */
TEST(values_follow_an_assembly_and_a_partition) {
    hsp_rows *whole = load_whole("diffusion7:12");
    hsp_rows *even = load("diffusion7:12");
    const hsp_slab *all = &whole->slab;
    const int64_t entries = all->offsets[all->rows];
    hsp_arena arena = {0};
    int64_t *row_of = HSP_ARRAY(&arena, int64_t, 2 * entries);
    int64_t *column_of = HSP_ARRAY(&arena, int64_t, 2 * entries);
    double *halves = HSP_ARRAY(&arena, double, 2 * entries);
    int64_t count = 0;
    for (int64_t i = 2 * entries - 1 - world.rank; i >= 0; i -= world.ranks, count++) {
        row_of[count] = hsp_owner(all->offsets, (int)all->rows, i / 2);
        column_of[count] = all->columns[i / 2];
        halves[count] = all->values[i / 2] / 2;
    }
    for (int held = 0; held < 2; held++) {
        hsp_rows *rows;
        assert_ok(hsp_rows_from_coo(world.context, even->slab.rows, even->slab.rows, count, row_of,
                                    column_of, halves, &rows));
        hsp_route *assembly = held ? hsp_route_retain(rows->route) : NULL;
        assert_ok(hsp_rows_partition(rows, "partitioner=box"));
        check_permuted(rows, whole);
        check_route(rows->route, halves, &rows->slab);
        if (held) {
            check_route(assembly, halves, &even->slab);
        }
        hsp_route_release(assembly);
        hsp_rows_destroy(rows);
    }
    hsp_arena_release(&arena);
    hsp_rows_destroy(even);
    hsp_rows_destroy(whole);
}

TEST(a_refusal_leaves_the_rows_usable) {
    hsp_rows *whole = load_whole("rmat:8");
    hsp_rows *rows = load("rmat:8");
    assert_fails(hsp_rows_partition(rows, "partitioner=box"), HSP_ERROR_DECLINED, "no grid");
    assert_fails(hsp_rows_partition(rows, "format=auto"), HSP_ERROR_INPUT, "matrix option");
    double vector[256] = {0};
    assert_fails(hsp_rows_to_partition(rows, HSP_AXIS_ROWS, -1, vector, vector), HSP_ERROR_INPUT,
                 "k is -1");
    assert_fails(
        hsp_rows_from_partition(rows, HSP_AXIS_ROWS, 1, vector, world.rank ? vector : NULL),
        HSP_ERROR_INPUT, "NULL on rank 0");
    if (world.ranks > 1) {
        assert_fails(hsp_rows_to_partition(rows, HSP_AXIS_ROWS, world.rank == 0, vector, vector),
                     HSP_ERROR_INPUT, "ranks differ");
    }
    check_partition(rows, whole, "block");
    hsp_rows_destroy(whole);
}

TEST_MAIN(cmocka_unit_test(by_metis), cmocka_unit_test(by_ptscotch), cmocka_unit_test(by_block),
          cmocka_unit_test(by_box), cmocka_unit_test(by_auto),
          cmocka_unit_test(and_then_for_locality),
          cmocka_unit_test(balanced_rows_stay_and_need_no_route),
          cmocka_unit_test(values_follow_an_assembly_and_a_partition),
          cmocka_unit_test(a_refusal_leaves_the_rows_usable))
