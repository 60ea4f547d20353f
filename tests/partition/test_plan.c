#include "partition/oracle.h"

#include <math.h>
#include <stdlib.h>

static const char *const partitioners[] = {"metis", "ptscotch", "block", "box", "auto"};

/* The figures of a square matrix's plan, recounted from its file. */
static void check_figures(const hsp_slab *whole, int parts, const plan *made, const char *path) {
    hsp_arena arena = {0};
    const int64_t size = whole->rows;
    const int *part_of = read_numbers(path, size, &arena);
    bool *joined = HSP_ZEROS(&arena, bool, (size * size));
    bool *ghost = HSP_ZEROS(&arena, bool, (parts * size));
    int64_t *entries = HSP_ZEROS(&arena, int64_t, parts);
    int64_t edge_cut = 0;
    int64_t halo = 0;
    int64_t most = 0;
    for (int64_t row = 0; row < size; row++) {
        const int part = part_of[row];
        assert_in_range(part, 0, parts - 1);
        entries[part] += hsp_slab_length(whole, row);
        most = HSP_MAX(most, entries[part]);
        for (int64_t entry = whole->offsets[row]; entry < whole->offsets[row + 1]; entry++) {
            const int64_t column = whole->columns[entry];
            if (part_of[column] != part) {
                edge_cut += !joined[column * size + row];
                halo += !ghost[part * size + column];
                joined[row * size + column] = true;
                ghost[part * size + column] = true;
            }
        }
    }
    assert_int_equal(made->edge_cut, edge_cut);
    assert_int_equal(made->halo, halo);
    assert_true(fabs(made->imbalance - (double)most * parts / (double)whole->offsets[size]) <
                1e-12);
    hsp_arena_release(&arena);
}

TEST(figures_match_the_file) {
    const char *const sources[] = {"diffusion27:8,9,7", "poisson2d:3,1", "rmat:9"};
    for (int i = 0; i < HSP_COUNT(sources); i++) {
        hsp_rows *whole = load_whole(sources[i]);
        hsp_rows *rows = load(sources[i]);
        for (int j = 0; j < HSP_COUNT(partitioners); j++) {
            if (!is_built(partitioners[j]) || (i == 2 && strcmp(partitioners[j], "box") == 0)) {
                continue;
            }
            for (int parts = 1; parts <= 11; parts += 5) {
                char *path = strdup(save("parts", ""));
                const plan made =
                    plan_rows(rows, parts, text("partitioner=%s", partitioners[j]), path);
                check_figures(&whole->slab, parts, &made, path);
                free(path);
            }
        }
        hsp_rows_destroy(rows);
        hsp_rows_destroy(whole);
    }
}

TEST(a_plan_depends_on_the_ranks_only_with_ptscotch) {
    const char *const cases[][2] = {{"cloud-shuffled:9", "metis"},   {"elasticity:7", "metis"},
                                    {"random:70,200,0.02", "metis"}, {"rmat:10", "block"},
                                    {"elasticity:7", "block"},       {"diffusion27:20", "box"}};
    for (int i = 0; i < HSP_COUNT(cases); i++) {
        if (is_built(cases[i][1])) {
            const char *options = text("partitioner=%s", cases[i][1]);
            hsp_rows *whole = load_whole(cases[i][0]);
            const plan alone = plan_rows(whole, 8, options, NULL);
            const plan shared = plan_source(cases[i][0], 8, options);
            assert_int_equal(alone.edge_cut, shared.edge_cut);
            assert_int_equal(alone.halo, shared.halo);
            assert_true(alone.imbalance == shared.imbalance);
            hsp_rows_destroy(whole);
        }
    }
}

TEST(the_halo_of_a_rectangular_matrix_is_the_one_planned) {
    for (int i = 0; i < 3; i++) {
        if (!is_built(partitioners[i])) {
            continue;
        }
        const char *options = text("partitioner=%s", partitioners[i]);
        hsp_rows *rows = load("random:200,500,0.01");
        const plan made = plan_rows(rows, world.ranks, options, NULL);
        assert_ok(hsp_rows_partition(rows, options));
        const int64_t *range = rows->axes[HSP_AXIS_COLUMNS].starts + world.rank;
        bool seen[500] = {0};
        int64_t ghosts = 0;
        int64_t remote = 0;
        for (int64_t entry = 0; entry < rows->slab.offsets[rows->slab.rows]; entry++) {
            const int64_t column = rows->slab.columns[entry];
            const bool foreign = column < range[0] || column >= range[1];
            remote += foreign;
            ghosts += foreign && !seen[column];
            seen[column] = true;
        }
        assert_int_equal(made.halo, hsp_team_sum(&world.context->team, ghosts));
        assert_int_equal(made.edge_cut, hsp_team_sum(&world.context->team, remote));
        assert_true(i == 2 ? made.halo > 400 : made.halo < 200);
        hsp_rows_destroy(rows);
    }
}

TEST(blocks_balance_entries_and_not_rows) {
    assert_true(plan_source("rmat:13", 8, "partitioner=block").imbalance < 1.05);
    assert_true(plan_source("diffusion27:4,4,4", 4, "partitioner=block").imbalance < 1.05);
}

TEST(a_node_stays_whole) {
    for (int i = 0; i < HSP_COUNT(partitioners); i++) {
        if (is_built(partitioners[i])) {
            hsp_arena arena = {0};
            hsp_rows *rows = load("elasticity:7,8,8");
            const char *path = save("parts", "");
            plan_rows(rows, 5, text("partitioner=%s", partitioners[i]), path);
            const int *part_of = read_numbers(path, rows->slab.global_rows, &arena);
            for (int64_t row = 0; row < rows->slab.global_rows; row++) {
                assert_int_equal(part_of[row], part_of[row - row % 3]);
            }
            hsp_rows_destroy(rows);
            hsp_arena_release(&arena);
        }
    }
}

TEST(the_number_of_parts_is_checked) {
    hsp_rows *rows = load("poisson2d:4");
    const char *json;
    assert_fails(hsp_rows_plan_partition(rows, 0, NULL, NULL, &json), HSP_ERROR_INPUT,
                 "cannot be 0");
    assert_fails(hsp_rows_plan_partition(rows, INT32_MAX, NULL, NULL, &json), HSP_ERROR_INPUT,
                 "from 1 to 16777216");
    assert_fails(hsp_rows_plan_partition(rows, 2 + world.rank, NULL, NULL, &json), HSP_ERROR_INPUT,
                 "ranks differ");
    hsp_rows_destroy(rows);
}

TEST_MAIN(cmocka_unit_test(figures_match_the_file),
          cmocka_unit_test(a_plan_depends_on_the_ranks_only_with_ptscotch),
          cmocka_unit_test(the_halo_of_a_rectangular_matrix_is_the_one_planned),
          cmocka_unit_test(blocks_balance_entries_and_not_rows),
          cmocka_unit_test(a_node_stays_whole), cmocka_unit_test(the_number_of_parts_is_checked))
