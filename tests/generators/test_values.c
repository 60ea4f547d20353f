#include "generators/whole.h"

#include "base/sort.h"

#include <math.h>

static const char *const definite[] = {"poisson2d:9,7",    "poisson3d:5",      "diffusion7:5,4,6",
                                       "diffusion27:5",    "elasticity:4",     "cloud:6",
                                       "cloud-shuffled:6", "elasticity:1,1,2", "jumps:10,3,9",
                                       "layers:4,5,3",     "tets:5,4,6",       "solid:3,4,5"};

static bool is_symmetric(const char *source) {
    hsp_arena arena = {0};
    const hsp_slab slab = generate_whole(source, &arena);
    bool symmetric = true;
    for (int64_t row = 0; row < slab.rows; row++) {
        for (int64_t entry = slab.offsets[row]; entry < slab.offsets[row + 1]; entry++) {
            const double mirror = value_at(&slab, slab.columns[entry], row);
            symmetric &= hsp_bits(mirror) == hsp_bits(slab.values[entry]);
        }
    }
    hsp_arena_release(&arena);
    return symmetric;
}

TEST(symmetry_is_exact) {
    for (int i = 0; i < HSP_COUNT(definite); i++) {
        assert_true(is_symmetric(definite[i]));
    }
    assert_true(is_symmetric("tile:3:cloud:4"));
    assert_true(is_symmetric("tile:3:ones:cloud:4"));
    assert_false(is_symmetric("convection7:4"));
    assert_false(is_symmetric("upwind:4"));
    assert_false(is_symmetric("rmat:6"));
}

TEST(symmetric_ones_are_positive_definite) {
    for (int i = 0; i < HSP_COUNT(definite); i++) {
        hsp_arena arena = {0};
        const hsp_slab slab = generate_whole(definite[i], &arena);
        const int64_t size = slab.rows;
        double *dense = HSP_ARRAY(&arena, double, (size * size));
        for (int64_t place = 0; place < size * size; place++) {
            dense[place] = value_at(&slab, place / size, place % size);
        }
        for (int64_t pivot = 0; pivot < size; pivot++) {
            assert_true(dense[pivot * size + pivot] > 0.01);
            for (int64_t row = pivot + 1; row < size; row++) {
                const double factor = dense[row * size + pivot] / dense[pivot * size + pivot];
                for (int64_t column = pivot; column < size; column++) {
                    dense[row * size + column] -= factor * dense[pivot * size + column];
                }
            }
        }
        hsp_arena_release(&arena);
    }
}

/* Strong dominance would make every solve trivially short. */
TEST(only_boundary_rows_are_strictly_dominant) {
    const struct {
        const char *source;
        int fewest, most; /* rows that sum to 0 */
    } cases[] = {{"poisson3d:8", 216, 216},   {"diffusion7:8", 216, 216},
                 {"diffusion27:8", 216, 216}, {"convection7:8", 216, 216},
                 {"elasticity:8", 648, 648},  {"cloud:8", 64, 216}};
    for (int i = 0; i < HSP_COUNT(cases); i++) {
        hsp_arena arena = {0};
        const hsp_slab slab = generate_whole(cases[i].source, &arena);
        int balanced = 0;
        for (int64_t row = 0; row < slab.rows; row++) {
            double sum = 0;
            for (int64_t entry = slab.offsets[row]; entry < slab.offsets[row + 1]; entry++) {
                assert_true((slab.values[entry] > 0) == (slab.columns[entry] == row));
                sum += slab.values[entry];
            }
            assert_true(sum > -1e-12);
            balanced += sum < 1e-12;
        }
        assert_in_range(balanced, cases[i].fewest, cases[i].most);
        hsp_arena_release(&arena);
    }
}

/* The entries, less one of each symmetric pair, whose magnitude another one has too. */
static int64_t repeated_values(const char *source, bool symmetric) {
    hsp_arena arena = {0};
    const hsp_slab slab = generate_whole(source, &arena);
    int64_t *keys = HSP_ARRAY(&arena, int64_t, 2 * count_entries(&slab));
    int64_t count = 0;
    for (int64_t row = 0; row < slab.rows; row++) {
        for (int64_t entry = slab.offsets[row]; entry < slab.offsets[row + 1]; entry++) {
            keys[count] = (int64_t)hsp_bits(fabs(slab.values[entry]));
            count += !symmetric || slab.columns[entry] >= row;
        }
    }
    const int64_t distinct = hsp_sort_distinct(keys, keys + count, count);
    hsp_arena_release(&arena);
    return count - distinct;
}

TEST(random_values_never_repeat) {
    const char *const symmetric[] = {"diffusion7:6", "diffusion27:5",  "elasticity:4",
                                     "cloud:6",      "tile:4:cloud:3", "tile:4:ones:cloud:3"};
    const char *const general[] = {"convection7:6", "rmat:8", "random:40,50,0.3", "two-four:20,40",
                                   "tile:4:ones:rmat:5"};
    for (int i = 0; i < HSP_COUNT(symmetric); i++) {
        assert_int_equal(repeated_values(symmetric[i], true), 0);
    }
    for (int i = 0; i < HSP_COUNT(general); i++) {
        assert_int_equal(repeated_values(general[i], false), 0);
    }
    assert_int_equal(repeated_values("poisson3d:4", false), 7 * 64 - 6 * 16 - 2);
}

TEST(a_tile_is_the_file_times_one_factor) {
    hsp_arena arena = {0};
    const hsp_slab file = generate_whole("random:6,9,0.5", &arena);
    const hsp_slab tiles = generate_whole("tile:3:random:6,9,0.5", &arena);
    const int64_t count = count_entries(&file);
    assert_int_equal(tiles.global_columns, 27);
    for (int64_t entry = 0; entry < 3 * count; entry++) {
        const double factor = tiles.values[entry / count * count] / file.values[0];
        assert_int_equal(tiles.columns[entry], entry / count * 9 + file.columns[entry % count]);
        assert_true(fabs(tiles.values[entry] - factor * file.values[entry % count]) < 1e-14);
    }
    hsp_arena_release(&arena);
}

TEST_MAIN(cmocka_unit_test(symmetry_is_exact),
          cmocka_unit_test(symmetric_ones_are_positive_definite),
          cmocka_unit_test(only_boundary_rows_are_strictly_dominant),
          cmocka_unit_test(random_values_never_repeat),
          cmocka_unit_test(a_tile_is_the_file_times_one_factor))
