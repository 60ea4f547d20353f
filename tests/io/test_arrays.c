/* Rows from the caller's CSR and COO arrays. */
#include "io/files.h"

#include "base/arithmetic.h"
#include "rows/rows.h"

#include <stdlib.h>

static bool is_last(void) {
    return world.rank == world.ranks - 1;
}

/* A 2 x 3 matrix that the last rank owns alone. */
static hsp_status from_csr(const int64_t *offsets, const int64_t *columns, const double *values,
                           hsp_rows **rows) {
    return is_last() ? hsp_rows_from_csr(world.context, 2, 3, offsets, columns, values, rows)
                     : hsp_rows_from_csr(world.context, 0, 0, NULL, NULL, NULL, rows);
}

static void check_route(const hsp_rows *rows, const double *values) {
    hsp_arena arena = {0};
    const double *moved;
    assert_ok(hsp_route_follow(&world.context->team, rows->route, values, &arena, &moved));
    assert_int_equal(rows->route->outputs, rows->slab.offsets[rows->slab.rows]);
    for (int64_t entry = 0; entry < rows->route->outputs; entry++) {
        assert_true(moved[entry] == 2 * rows->slab.values[entry]);
    }
    hsp_arena_release(&arena);
}

TEST(sorted_csr_needs_no_route) {
    hsp_rows *rows;
    assert_ok(from_csr((int64_t[]){0, 2, 3}, (int64_t[]){0, 2, 1}, (double[]){1, -0.0, 3}, &rows));
    check_dense(rows, 2, 3, (double[]){1, 0, -0.0, 0, 3, 0});
    assert_null(rows->route);
    hsp_rows_destroy(rows);
}

TEST(unsorted_csr_is_sorted_summed_and_routed) {
    hsp_rows *rows;
    assert_ok(from_csr((int64_t[]){0, 3, 5}, (int64_t[]){2, 0, 2, 1, 1}, (double[]){1, 2, 3, 4, 5},
                       &rows));
    check_dense(rows, 2, 3, (double[]){2, 0, 4, 0, 9, 0});
    assert_int_equal(hsp_rows_global_entries(rows), 3);
    assert_int_equal(hsp_route_inputs(rows->route), is_last() ? 5 : 0);
    check_route(rows, (double[]){2, 4, 6, 8, 10});
    hsp_rows_destroy(rows);
}

TEST(bad_csr_on_one_rank_is_refused_on_all) {
    const int64_t offsets[] = {0, 1, 2};
    const int64_t columns[] = {0, 1};
    const double values[] = {1, 2};
    const hsp_status input = HSP_ERROR_INPUT;
    hsp_rows *rows;
    assert_fails(from_csr(NULL, columns, values, &rows), input, "are NULL");
    assert_fails(from_csr((int64_t[]){1, 2, 3}, columns, values, &rows), input, "begin with 0");
    assert_fails(from_csr((int64_t[]){0, 2, 1}, columns, values, &rows), input, "at local row 1");
    assert_fails(from_csr((int64_t[]){0, 0, INT64_MAX}, columns, values, &rows), input, "takes");
    assert_fails(from_csr(offsets, NULL, values, &rows), input, "NULL array");
    assert_fails(from_csr(offsets, columns, NULL, &rows), input, "NULL array");
    assert_fails(from_csr(offsets, (int64_t[]){0, 3}, values, &rows), input, "entry (1, 3) lies");
    assert_fails(from_csr(offsets, (int64_t[]){-1, 0}, values, &rows), input, "entry (0, -1) lies");
    assert_null(rows);
}

TEST(bad_coo_on_one_rank_is_refused_on_all) {
    const int64_t good = 0;
    const int64_t bad = world.ranks;
    const double value = 1;
    const int64_t count = is_last();
    hsp_rows *rows;
    assert_fails(hsp_rows_from_coo(world.context, 1, 1, count, &bad, &good, &value, &rows),
                 HSP_ERROR_INPUT, "lies outside");
    assert_fails(hsp_rows_from_coo(world.context, 1, 1, count, &good, &bad, &value, &rows),
                 HSP_ERROR_INPUT, "lies outside");
    assert_fails(hsp_rows_from_coo(world.context, 1, 1, count, &good, &good, NULL, &rows),
                 HSP_ERROR_INPUT, "NULL array");
    assert_fails(hsp_rows_from_coo(world.context, 1, 1, -count, &good, &good, &value, &rows),
                 HSP_ERROR_INPUT, "gives -1 entries");
    assert_null(rows);
}

/* Enough entries for threads, in rows long enough to be merged, with values whose sums depend on
 * their order. Rank 0 of several owns no rows. */
TEST(coo_is_summed_in_the_order_given) {
    enum {
        HEIGHT = 30,
        WIDTH = 500,
        COUNT = 60000
    };
    static int64_t row_of[COUNT];
    static int64_t column_of[COUNT];
    static double values[COUNT];
    static double expected[HEIGHT * WIDTH];
    for (int i = 0; i < COUNT; i++) {
        const uint64_t bits = hsp_mix((uint64_t)i + 1);
        row_of[i] = (int64_t)(bits % HEIGHT * (bits / 7 % HEIGHT) / HEIGHT);
        column_of[i] = (int64_t)((bits >> 20) % WIDTH);
        values[i] = 1e6 / (double)(1 + (bits >> 44));
        expected[row_of[i] * WIDTH + column_of[i]] += values[i];
    }
    const int owners = HSP_MAX(world.ranks - 1, 1);
    const int owner = world.rank - (world.ranks - owners);
    const int64_t height = owner < 0 ? 0
                                     : hsp_even_start(HEIGHT, owners, owner + 1) -
                                           hsp_even_start(HEIGHT, owners, owner);
    const int64_t first = hsp_even_start(COUNT, world.ranks, world.rank);
    const int64_t count = hsp_even_start(COUNT, world.ranks, world.rank + 1) - first;
    hsp_rows *rows;
    assert_ok(hsp_rows_from_coo(world.context, height, is_last() ? WIDTH : 0, count, row_of + first,
                                column_of + first, values + first, &rows));
    check_dense(rows, HEIGHT, WIDTH, expected);
    for (int i = 0; i < COUNT; i++) {
        values[i] *= 2;
    }
    assert_int_equal(hsp_route_inputs(rows->route), count);
    check_route(rows, values + first);
    hsp_rows_destroy(rows);
}

TEST(generators_load_and_may_read_a_file) {
    const char *path = put_text("tile.mtx", SYMMETRIC "2 2 2\n1 1 2\n2 1 -1\n");
    hsp_rows *rows = load(text("tile:4:%s", path));
    assert_int_equal(hsp_rows_global_size(rows, HSP_AXIS_COLUMNS), 8);
    assert_int_equal(hsp_rows_global_entries(rows), 12);
    assert_null(rows->route);
    hsp_rows_destroy(rows);
    path = put_text("tile.mtx", SYMMETRIC "2 2 2\n1 1 2\n3 1 -1\n");
    assert_fails(hsp_rows_load(world.context, text("tile:4:%s", path), &rows), HSP_ERROR_INPUT,
                 "tile.mtx:4: row index 3");
    check_refused("poison3d:4", "the generators are ");
    assert_fails(hsp_rows_load(world.context, NULL, &rows), HSP_ERROR_INPUT, "NULL");
}

TEST_MAIN(cmocka_unit_test(sorted_csr_needs_no_route),
          cmocka_unit_test(unsorted_csr_is_sorted_summed_and_routed),
          cmocka_unit_test(bad_csr_on_one_rank_is_refused_on_all),
          cmocka_unit_test(bad_coo_on_one_rank_is_refused_on_all),
          cmocka_unit_test(coo_is_summed_in_the_order_given),
          cmocka_unit_test(generators_load_and_may_read_a_file))
