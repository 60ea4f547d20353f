#include "generators/whole.h"

#include "io/generators/chance.h"

#include <math.h>
#include <omp.h>

static const char *const samples[] = {"poisson2d:7,5",
                                      "poisson3d:4,5,3",
                                      "diffusion7:5",
                                      "diffusion27:3,1,6",
                                      "convection7:1,4,5",
                                      "elasticity:3,4,2",
                                      "cloud:6,5,4",
                                      "cloud-shuffled:7",
                                      "rmat:10",
                                      "random:31,90,0.2",
                                      "two-four:17,33",
                                      "tile:5:random:6,9,0.4",
                                      "jumps:9,10,3",
                                      "layers:4",
                                      "tets:3,5,4",
                                      "upwind:5,2,3",
                                      "solid:4,2,3",
                                      "solid:1,2,2",
                                      "poisson2d:1",
                                      "rmat:1",
                                      "tile:3:ones:cloud:3"};

static void check_share(const hsp_slab *whole, const hsp_slab *share) {
    const int64_t *offsets = whole->offsets + share->first_row;
    assert_int_equal(share->global_rows, whole->global_rows);
    assert_int_equal(share->global_columns, whole->global_columns);
    for (int64_t row = 0; row <= share->rows; row++) {
        assert_int_equal(share->offsets[row], offsets[row] - offsets[0]);
    }
    assert_memory_equal(share->columns, whole->columns + offsets[0], count_entries(share) * 8);
    assert_memory_equal(share->values, whole->values + offsets[0], count_entries(share) * 8);
}

TEST(ranks_and_threads_make_no_difference) {
    for (int i = 0; i < HSP_COUNT(samples); i++) {
        assert_true(!hsp_generator_name(i) || strstr(samples[i], hsp_generator_name(i)));
        hsp_arena arena = {0};
        omp_set_num_threads(1);
        const hsp_slab whole = generate_whole(samples[i], &arena);
        omp_set_num_threads(3);
        for (int ranks = 1; ranks <= 7; ranks += 3) {
            int64_t next = 0;
            for (int rank = 0; rank < ranks; rank++) {
                hsp_slab share;
                const hsp_client client = {rank, ranks, .read_file = read_generated};
                assert_ok(hsp_generate(samples[i], &client, &arena, &share, NULL));
                assert_int_equal(share.first_row, next);
                check_share(&whole, &share);
                next += share.rows;
            }
            assert_int_equal(next, whole.rows);
        }
        hsp_arena_release(&arena);
    }
}

TEST(columns_ascend_and_stay_in_range) {
    for (int i = 0; i < HSP_COUNT(samples); i++) {
        hsp_arena arena = {0};
        const hsp_slab slab = generate_whole(samples[i], &arena);
        for (int64_t row = 0; row < slab.rows; row++) {
            int64_t least = 0;
            for (int64_t entry = slab.offsets[row]; entry < slab.offsets[row + 1]; entry++) {
                assert_true(slab.columns[entry] >= least);
                least = slab.columns[entry] + 1;
            }
            assert_true(least <= slab.global_columns);
        }
        hsp_arena_release(&arena);
    }
}

TEST(entry_counts) {
    /* A ball of radius sqrt(2.5) holds 16.56 points; 1.78 / N of them fall outside the grid. */
    const struct {
        const char *source;
        double rows, entries, tolerance;
    } cases[] = {
        {"poisson2d:10", 100, 5 * 100 - 4 * 10, 0},
        {"poisson3d:10", 1000, 7 * 1000 - 6 * 100, 0},
        {"convection7: 2, 3, 4", 24, 7 * 24 - 2 * (6 + 8 + 12), 0},
        {"diffusion27:10", 1000, 28 * 28 * 28, 0},
        {"elasticity:5", 375, 9 * 13 * 13 * 13, 0},
        {"jumps:10", 1000, 7 * 1000 - 6 * 100, 0},
        {"tets:10", 1000, 1000 + 6 * 900 + 6 * 810 + 2 * 729, 0},
        {"solid:5,2,3", 90, 9 * 13 * 4 * 7, 0},
        {"cloud:30", 27000, 27000 * 16.56 * (1 - 1.78 / 30), 0.01},
        {"rmat:14", 16384, 0.87 * 16 * 16384, 0.02},
        {"random:500,2e3,0.1", 500, 100000, 0.01},
        {"random:5,7,1", 5, 35, 0},
        {"random:5,7,0", 5, 0, 0},
        {"two-four:3,15", 3, 3 * 8, 0},
        {"tile:7:poisson2d:10", 700, 7 * 460, 0},
    };
    for (int i = 0; i < HSP_COUNT(cases); i++) {
        hsp_arena arena = {0};
        const hsp_slab slab = generate_whole(cases[i].source, &arena);
        assert_int_equal(slab.global_rows, cases[i].rows);
        assert_in_range(count_entries(&slab), cases[i].entries * (1 - cases[i].tolerance),
                        cases[i].entries * (1 + cases[i].tolerance));
        hsp_arena_release(&arena);
    }
}

TEST(two_four_has_two_in_every_group) {
    hsp_arena arena = {0};
    const hsp_slab slab = generate_whole("two-four:9,63", &arena);
    int pairs_seen = 0;
    for (int64_t entry = 0; entry < count_entries(&slab); entry += 2) {
        assert_int_equal(slab.columns[entry] / 4, entry % 32 / 2);
        assert_int_equal(slab.columns[entry + 1] / 4, entry % 32 / 2);
        pairs_seen |= 1 << (slab.columns[entry] % 4 * 4 + slab.columns[entry + 1] % 4);
    }
    assert_int_equal(__builtin_popcount(pairs_seen), 6);
    hsp_arena_release(&arena);
}

TEST(a_shuffled_cloud_is_the_same_matrix_with_no_locality) {
    hsp_arena arena = {0};
    const hsp_slab plain = generate_whole("cloud:11", &arena);
    const hsp_slab shuffled = generate_whole("cloud-shuffled:11", &arena);
    const hsp_shuffle shuffle = hsp_shuffle_of(plain.rows);
    assert_int_equal(count_entries(&plain), count_entries(&shuffled));
    double distance = 0;
    for (int64_t row = 0; row < plain.rows; row++) {
        const int64_t new_row = hsp_shuffled(&shuffle, row);
        for (int64_t entry = plain.offsets[row]; entry < plain.offsets[row + 1]; entry++) {
            const int64_t new_column = hsp_shuffled(&shuffle, plain.columns[entry]);
            assert_true(value_at(&shuffled, new_row, new_column) == plain.values[entry]);
            distance += fabs((double)(new_row - new_column));
        }
    }
    /* Two random indices lie a third of the range apart. */
    assert_in_range(distance / (double)(count_entries(&plain) - plain.rows), 420, 470);
    hsp_arena_release(&arena);
}

TEST(bad_descriptions_are_refused) {
    const char *const cases[][2] = {
        {"poisson3d:", "'' is not a number (poisson3d takes N or NX,NY,NZ)"},
        {"poisson3d:8x8x8", "'8x8x8' is not a number"},
        {"poisson3d:8,8", "a size is missing"},
        {"poisson2d:8,8,8", "too many numbers"},
        {"cloud:0", "'0' is not a whole number"},
        {"cloud:-4", "'-4' is not a whole number"},
        {"elasticity:2.5", "'2.5' is not a whole number"},
        {"diffusion7:nan", "'nan' is not a whole number"},
        {"solid:4,1,4", "at least 2 nodes along y and z"},
        {"solid:9e15", "entries need at least"},
        {"random:5,5", "a number is missing"},
        {"random:5,5,10", "from 0 to 1"},
        {"rmat:64", "at most 56"},
        {"tile:3", "the file is missing"},
        {"tile:0:poisson2d:3", "'0' is not a whole number"},
        {"poisson3d:1000", "6994000000 entries need at least 4 ranks"},
        {"poisson3d:9e15", "entries need at least"},
        {"cloud:1000", "need at least 8 ranks"},
        {"rmat:30", "need at least 9 ranks"},
        {"random:5,1e10,0", "10000000000 columns need at least 5 ranks"},
        {"tile:1e9:poisson2d:2", "12000000000 entries need at least 6 ranks"},
    };
    for (int i = 0; i < HSP_COUNT(cases); i++) {
        hsp_arena arena = {0};
        hsp_slab slab;
        const hsp_client client = {.ranks = 2, .read_file = read_generated};
        assert_fails(hsp_generate(cases[i][0], &client, &arena, &slab, NULL), HSP_ERROR_INPUT,
                     cases[i][1]);
        assert_null(arena.newest);
    }
    assert_false(hsp_is_generator("cloud.mtx"));
    assert_false(hsp_is_generator("clouds:3"));
}

TEST(indices_pass_32_bits) {
    hsp_arena arena = {0};
    hsp_slab slab;
    const hsp_client client = {.rank = 7999999, .ranks = 8000000};
    assert_ok(hsp_generate("poisson3d:2000", &client, &arena, &slab, NULL));
    assert_int_equal(slab.rows, 1000);
    assert_int_equal(slab.columns[count_entries(&slab) - 1], 7999999999);
    assert_int_equal(slab.columns[count_entries(&slab) - 4], 7999999999 - 4000000);
    hsp_arena_release(&arena);
}

TEST_MAIN(cmocka_unit_test(ranks_and_threads_make_no_difference),
          cmocka_unit_test(columns_ascend_and_stay_in_range), cmocka_unit_test(entry_counts),
          cmocka_unit_test(two_four_has_two_in_every_group),
          cmocka_unit_test(a_shuffled_cloud_is_the_same_matrix_with_no_locality),
          cmocka_unit_test(bad_descriptions_are_refused), cmocka_unit_test(indices_pass_32_bits))
