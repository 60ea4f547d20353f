/* The problems for solvers have the physics that they claim, and their vectors follow the rows. */
#include "generators/whole.h"

#include "io/generators/problems/problem.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static double row_times(const hsp_slab *slab, int64_t row, const double *x) {
    double sum = 0;
    for (int64_t entry = slab->offsets[row]; entry < slab->offsets[row + 1]; entry++) {
        sum += slab->values[entry] * (x ? x[slab->columns[entry]] : 1);
    }
    return sum;
}

static bool is_inner(int64_t point, const int64_t sizes[3]) {
    bool inner = true;
    for (int axis = 0; axis < 3; point /= sizes[axis], axis++) {
        inner &= point % sizes[axis] > 0 && point % sizes[axis] < sizes[axis] - 1;
    }
    return inner;
}

TEST(heat_leaves_only_through_the_first_wall) {
    const char *const sources[] = {"jumps:17,9,10", "layers:17,3,4"};
    for (int i = 0; i < HSP_COUNT(sources); i++) {
        hsp_arena arena = {0};
        const hsp_slab slab = generate_whole(sources[i], &arena);
        for (int64_t row = 0; row < slab.rows; row++) {
            const double loss = row_times(&slab, row, NULL);
            assert_true(row % 17 == 0 ? loss >= 2 : fabs(loss) < 1e-10);
        }
        hsp_arena_release(&arena);
    }
}

TEST(jumps_are_between_blocks_with_harmonic_means) {
    hsp_arena arena = {0};
    const hsp_slab slab = generate_whole("jumps:800,1,1", &arena);
    double least = INFINITY;
    double most = 0;
    for (int64_t cell = 8; cell < slab.rows; cell += 8) {
        const double before = -value_at(&slab, cell - 1, cell - 2);
        const double own = -value_at(&slab, cell, cell + 1);
        assert_true(own == -value_at(&slab, cell + 6, cell + 7));
        const double resistance = -1 / value_at(&slab, cell, cell - 1);
        assert_true(fabs(resistance - (1 / before + 1 / own) / 2) < 1e-14);
        least = fmin(least, own);
        most = fmax(most, own);
    }
    assert_true(least >= 1 && least < 2 && most > 5e3 && most <= 1e4);
    hsp_arena_release(&arena);
}

TEST(layers_couple_most_along_z) {
    hsp_arena arena = {0};
    const hsp_slab slab = generate_whole("layers:5,4,3", &arena);
    for (int64_t row = 0; row < slab.rows; row++) {
        for (int64_t entry = slab.offsets[row]; slab.columns[entry] < row; entry++) {
            const double factor = row - slab.columns[entry] == 20 ? 100 : 1;
            assert_true(-slab.values[entry] >= factor && -slab.values[entry] <= 2 * factor);
        }
    }
    hsp_arena_release(&arena);
}

/* Only the neighbour from which the flow comes gets its strength. */
TEST(upwind_follows_the_flow) {
    hsp_arena arena = {0};
    const hsp_slab slab = generate_whole("upwind:7,7,3", &arena);
    const int64_t row = 5 + 7 * (1 + 7 * 1); /* at (0.5, -0.5, 0) */
    const int64_t strides[3] = {1, 7, 49};
    const double flow[3] = {-3.75, -3.75, -1.25};
    for (int axis = 0; axis < 3; axis++) {
        assert_true(value_at(&slab, row, row - strides[axis]) == -1);
        assert_true(value_at(&slab, row, row + strides[axis]) == -1 + flow[axis]);
    }
    assert_true(row_times(&slab, row, NULL) == 0);
    hsp_arena_release(&arena);
}

/* The patch test: linear elements reproduce a linear function on any mesh. */
TEST(tets_are_exact_for_linear_functions) {
    const int64_t sizes[3] = {6, 4, 5};
    const int64_t with_walls[3] = {8, 6, 7};
    hsp_arena arena = {0};
    const hsp_slab slab = generate_whole("tets:6,4,5", &arena);
    double *linear = HSP_ARRAY(&arena, double, slab.rows);
    for (int64_t row = 0; row < slab.rows; row++) {
        const int64_t point[3] = {row % 6 + 1, row / 6 % 4 + 1, row / 24 + 1};
        for (int axis = 0; axis < 3; axis++) {
            const double chance = hsp_chance(3 * hsp_point_number(with_walls, point) + axis);
            linear[row] += (axis + 1) * ((double)point[axis] + 0.3 * chance);
        }
    }
    for (int64_t row = 0; row < slab.rows; row++) {
        assert_true(!is_inner(row, sizes) || fabs(row_times(&slab, row, linear)) < 1e-12);
    }
    int64_t positive = 0;
    for (int64_t entry = 0; entry < count_entries(&slab); entry++) {
        positive += slab.values[entry] > 0;
    }
    assert_true(positive - slab.rows > count_entries(&slab) / 10);
    hsp_arena_release(&arena);
}

/* A rigid motion takes force only where the solid is clamped. */
TEST(a_solid_moves_rigidly_without_force) {
    hsp_arena arena = {0};
    hsp_slab slab;
    hsp_generated_vectors vectors = {0};
    assert_ok(hsp_generate("solid:4,3,5", &(hsp_client){.ranks = 1}, &arena, &slab, &vectors));
    const double shift[3] = {1, 2, 3};
    const double spin[3] = {0.5, -0.25, 0.125};
    double *motion = HSP_ARRAY(&arena, double, slab.rows);
    for (int64_t row = 0; row < slab.rows; row++) {
        const double *place = vectors.coordinates + row / 3 * 3;
        const int64_t next = (row + 1) % 3;
        const int64_t last = (row + 2) % 3;
        motion[row] = shift[row % 3] + spin[next] * place[last] - spin[last] * place[next];
    }
    for (int64_t row = 0; row < slab.rows; row++) {
        assert_true((fabs(row_times(&slab, row, motion)) < 1e-12) == (row / 3 % 4 > 0));
    }
    hsp_arena_release(&arena);
}

static void check_solid_vectors(const hsp_rows *rows, const int64_t sizes[3]) {
    int k;
    int dimensions;
    int64_t nodes;
    double *b;
    double *coordinates;
    assert_ok(hsp_rows_stored_rhs(rows, &k, &b));
    assert_ok(hsp_rows_stored_coordinates(rows, &dimensions, &nodes, &coordinates));
    assert_int_equal(k, 1);
    assert_int_equal(dimensions, 3);
    assert_int_equal(3 * nodes, hsp_rows_local_size(rows, HSP_AXIS_ROWS));
    int64_t *original = calloc(3 * nodes + 1, sizeof *original);
    hsp_rows_original_indices(rows, HSP_AXIS_ROWS, original);
    for (int64_t row = 0; row < 3 * nodes; row++) {
        const int64_t node = original[row] / 3;
        const int64_t point[3] = {node % sizes[0], node / sizes[0] % sizes[1],
                                  node / sizes[0] / sizes[1]};
        assert_int_equal(original[row] % 3, row % 3);
        assert_true(coordinates[row] == (double)point[row % 3]);
        assert_true(b[row] == (row % 3 == 2));
    }
    free(original);
    free(coordinates);
    free(b);
}

TEST(vectors_follow_every_partitioner) {
    const int64_t grids[][3] = {{1, 2, 2}, {7, 2, 2}, {19, 5, 4}};
    const char *const partitioners[] = {"auto", "block", "box", "metis", "ptscotch"};
    for (int grid = 0; grid < HSP_COUNT(grids); grid++) {
        const int64_t *sizes = grids[grid];
        for (int i = 0; i < HSP_COUNT(partitioners); i++) {
            hsp_rows *rows;
            const char *source =
                text("solid:%d,%d,%d", (int)sizes[0], (int)sizes[1], (int)sizes[2]);
            assert_ok(hsp_rows_load(world.context, source, &rows));
            check_solid_vectors(rows, sizes);
            const hsp_status status =
                hsp_rows_partition(rows, text("partitioner=%s", partitioners[i]));
            if (i < 2 || (status != HSP_ERROR_UNAVAILABLE && status != HSP_ERROR_DECLINED)) {
                assert_ok(status);
            }
            check_solid_vectors(rows, sizes);
            hsp_rows_destroy(rows);
        }
    }
}

/* Deals runs of rows to the ranks in turn. */
static hsp_rows *deal_solid(int run) {
    const char *path = text("%s/parts-%d", world.scratch, run);
    if (world.rank == 0) {
        FILE *file = fopen(path, "w");
        assert_non_null(file);
        for (int row = 0; row < 3 * 27; row++) {
            fprintf(file, "%d\n", row / run % world.ranks);
        }
        fclose(file);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    hsp_rows *rows;
    assert_ok(hsp_rows_load(world.context, "solid:3", &rows));
    assert_ok(hsp_rows_partition(rows, text("partition-file=\"%s\"", path)));
    return rows;
}

TEST(coordinates_follow_a_file_that_keeps_nodes_whole) {
    hsp_rows *rows = deal_solid(3);
    check_solid_vectors(rows, (int64_t[]){3, 3, 3});
    hsp_rows_destroy(rows);

    rows = deal_solid(2);
    int dimensions;
    int64_t nodes;
    double *coordinates;
    const bool divided = world.ranks > 1;
    assert_fails(hsp_rows_stored_coordinates(rows, &dimensions, &nodes, &coordinates),
                 divided ? HSP_ERROR_DECLINED : HSP_OK, divided ? "divides node 0" : "");
    assert_int_equal(dimensions, divided ? 0 : 3);
    free(coordinates);
    hsp_rows_destroy(rows);
}

TEST(scalar_problems_give_ones_and_no_coordinates) {
    const char *const sources[] = {"jumps:3", "layers:3", "tets:3", "upwind:1", "poisson3d:3"};
    for (int i = 0; i < HSP_COUNT(sources); i++) {
        hsp_rows *rows;
        int k;
        int dimensions;
        int64_t nodes;
        double *b;
        double *coordinates;
        assert_ok(hsp_rows_load(world.context, sources[i], &rows));
        assert_ok(hsp_rows_stored_rhs(rows, &k, &b));
        assert_int_equal(k, i < 4);
        for (int64_t row = 0; row < k * hsp_rows_local_size(rows, HSP_AXIS_ROWS); row++) {
            assert_true(b[row] == 1);
        }
        assert_ok(hsp_rows_stored_coordinates(rows, &dimensions, &nodes, &coordinates));
        assert_true(dimensions == 0 && nodes == 0 && coordinates == NULL);
        free(b);
        hsp_rows_destroy(rows);
    }
}

TEST_MAIN(cmocka_unit_test(heat_leaves_only_through_the_first_wall),
          cmocka_unit_test(jumps_are_between_blocks_with_harmonic_means),
          cmocka_unit_test(layers_couple_most_along_z), cmocka_unit_test(upwind_follows_the_flow),
          cmocka_unit_test(tets_are_exact_for_linear_functions),
          cmocka_unit_test(a_solid_moves_rigidly_without_force),
          cmocka_unit_test(vectors_follow_every_partitioner),
          cmocka_unit_test(coordinates_follow_a_file_that_keeps_nodes_whole),
          cmocka_unit_test(scalar_problems_give_ones_and_no_coordinates))
