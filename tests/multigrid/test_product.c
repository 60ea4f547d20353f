/* The sparse matrix product, against a dense one. */
#include "comm/context.h"
#include "sparse/multiply.h"
#include "support/oracle.h"

#include <stdlib.h>
#include <string.h>

/* Whole numbers, so that every order of summation gives the same bits. */
static double element(int seed, int64_t row, int64_t column) {
    return (int)(7 * noise(seed + 8 * row, column)) - 3;
}

typedef struct shape {
    int seed;
    int rows; /* of blocks */
    int width;
    int height;
    int breadth;
    double density;
} shape;

/* Some rows are empty, and some are full. */
static bool has_block(shape of, int row, int column) {
    return of.density == 1 || row % 11 == 3 ||
           (row % 7 != 2 && noise(of.seed + 4 + 8 * (uint64_t)row, column) < of.density);
}

static hsp_bsr upload(hsp_pool *pool, shape of) {
    const size_t area = (size_t)of.height * of.breadth;
    int32_t *offsets = checked_array(of.rows + 1, sizeof *offsets);
    int32_t *columns = checked_array((size_t)of.rows * of.width, sizeof *columns);
    double *values = checked_array(area * of.rows * of.width, sizeof *values);
    int32_t entries = 0;
    for (int row = 0; row < of.rows; offsets[++row] = entries) {
        for (int column = 0; column < of.width; column++) {
            for (size_t i = 0; i < area; i++) {
                values[entries * area + i] =
                    element(of.seed, (int64_t)row * of.height + (int)i / of.breadth,
                            (int64_t)column * of.breadth + (int)i % of.breadth);
            }
            columns[entries] = column;
            entries += has_block(of, row, column);
        }
    }
    const hsp_bsr made = {{of.rows, of.width, entries, HSP_UPLOAD(pool, offsets, of.rows + 1),
                           HSP_UPLOAD(pool, columns, entries),
                           HSP_UPLOAD(pool, values, (int64_t)(entries * area))},
                          .height = of.height,
                          .breadth = of.breadth};
    assert_ok(pool->status);
    free(offsets);
    free(columns);
    free(values);
    return made;
}

static void check_row(shape a, shape b, const hsp_csr *c, int row) {
    const int area = a.height * b.breadth;
    int32_t entry = c->offsets[row];
    for (int column = 0; column < b.width; column++) {
        double block[64] = {0};
        bool present = false;
        for (int inner = 0; inner < a.width; inner++) {
            const bool meets = has_block(a, row, inner) && has_block(b, inner, column);
            present |= meets;
            for (int i = 0; meets && i < area * a.breadth; i++) {
                const int64_t k = (int64_t)inner * a.breadth + i / area;
                block[i % area] +=
                    element(a.seed, (int64_t)row * a.height + i % area / b.breadth, k) *
                    element(b.seed, k, (int64_t)column * b.breadth + i % b.breadth);
            }
        }
        for (int i = 0; present && i < area; i++) {
            assert_int_equal(c->columns[entry], column);
            assert_true(c->values[(int64_t)entry * area + i] == block[i]);
        }
        entry += present;
    }
    assert_int_equal(entry, c->offsets[row + 1]);
}

static hsp_bsr cut_slab(const hsp_bsr *whole, int number, int slabs) {
    hsp_cut cuts[2];
    for (int i = 0; i < 2; i++) {
        cuts[i].row = whole->csr.rows * (number + i) / slabs;
        assert_ok(
            HSP_READ(world.context->device, &cuts[i].entry, whole->csr.offsets + cuts[i].row));
    }
    return hsp_slab_of(whole, cuts[0], cuts[1]);
}

/* Checks every `stride`-th row, and returns the most memory in use, over that of the matrices. */
static double check_product(shape of_a, shape of_b, int slabs, int stride) {
    hsp_device *device = world.context->device;
    HSP_SCRATCH_POOL(pool, device);
    hsp_arena arena = {0};
    const hsp_bsr a = upload(&pool, of_a);
    const hsp_bsr b = upload(&pool, of_b);
    device->peak_bytes = 0;
    hsp_csr c;
    assert_ok(hsp_multiply_pattern(&pool, &a.csr, &b.csr, HSP_FOR_ANYTHING, &c));
    const int64_t count = (int64_t)c.entries * a.height * b.breadth;
    const double *values = c.values = HSP_TAKE(&pool, double, count);
    const hsp_bsr whole = {c, .height = a.height, .breadth = b.breadth};
    if (slabs == 1) {
        assert_ok(hsp_multiply_values(device, &a, &b, &whole, false));
    } else {
        device->ops->clear(device, (double *)values, count * sizeof *values);
        for (int i = 0; i < slabs * slabs; i++) {
            const hsp_bsr inner = cut_slab(&b, i % slabs, slabs);
            const hsp_bsr rows = cut_slab(&whole, i / slabs, slabs);
            assert_ok(hsp_multiply_values(device, &a, &inner, &rows, true));
        }
    }
    assert_ok(HSP_FETCH(device, &arena, c.offsets, c.rows + 1, &c.offsets));
    assert_ok(HSP_FETCH(device, &arena, c.columns, c.entries, &c.columns));
    assert_ok(HSP_FETCH(device, &arena, values, count, &c.values));
    for (int row = 0; row < c.rows; row += stride) {
        check_row(of_a, of_b, &c, row);
    }
    hsp_arena_release(&arena);
    return (double)device->peak_bytes / (double)pool.bytes;
}

TEST(scalars_and_blocks_give_the_dense_product) {
    static const int blocks[][3] = {{1, 1, 1}, {3, 3, 6}, {6, 3, 6}, {6, 6, 6},
                                    {3, 3, 3}, {1, 1, 4}, {2, 5, 3}, {1, 3, 1}};
    for (size_t i = 0; i < sizeof blocks / sizeof *blocks; i++) {
        for (int slabs = 1; slabs <= 3; slabs += 2) {
            check_product((shape){0, 40, 30, blocks[i][0], blocks[i][1], 0.1},
                          (shape){1, 30, 200, blocks[i][1], blocks[i][2], 0.03}, slabs, 1);
        }
    }
    check_product((shape){0, 0, 5, 1, 1, 1}, (shape){1, 5, 5, 1, 1, 1}, 1, 1);
    check_product((shape){0, 5, 0, 1, 1, 1}, (shape){1, 0, 0, 1, 1, 1}, 1, 1);
}

TEST(over_two_to_the_31_multiplications_need_little_memory) {
    enum {
        SIZE = 1300
    };
#ifdef __SANITIZE_ADDRESS__
    skip();
#endif
    if (strstr(world.options, "strict") != NULL) {
        skip();
    }
    const double peak =
        check_product((shape){0, SIZE, SIZE, 1, 1, 1}, (shape){1, SIZE, SIZE, 1, 1, 1}, 1, 433);
    assert_true(peak >= 1 && peak < 1.5);
}

TEST_MAIN(cmocka_unit_test(scalars_and_blocks_give_the_dense_product),
          cmocka_unit_test(over_two_to_the_31_multiplications_need_little_memory))
