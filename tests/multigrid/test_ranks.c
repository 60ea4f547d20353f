/* Multigrid on many ranks against itself on one. */
#include "multigrid/systems.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct result {
    int iterations;
    int second_level_rows;
    int second_level_ranks;
    int last_level_ranks;
} result;

/* Returns zeros if this build lacks the partitioner. */
static result solve_source(hsp_context *context, const char *source, const char *partitioner) {
    hsp_rows *rows;
    assert_ok(hsp_rows_load(context, source, &rows));
    const hsp_status status = hsp_rows_partition(rows, text("partitioner=%s", partitioner));
    if (status == HSP_ERROR_UNAVAILABLE) {
        hsp_rows_destroy(rows);
        return (result){0};
    }
    assert_ok(status);
    int k;
    int dimensions;
    int64_t nodes;
    double *b;
    double *coordinates;
    hsp_matrix *matrix;
    hsp_solver *solver;
    assert_ok(hsp_rows_stored_rhs(rows, &k, &b));
    assert_ok(hsp_rows_stored_coordinates(rows, &dimensions, &nodes, &coordinates));
    assert_ok(hsp_matrix_create(rows, NULL, &matrix));
    assert_ok(hsp_matrix_set_coordinates(matrix, dimensions, nodes, coordinates));
    const char *method = strstr(source, "upwind") ? "bicgstab" : "cg";
    assert_ok(hsp_solver_create(matrix, text("precond=amg method=%s", method), &solver));
    double *x = checked_array(hsp_rows_local_size(rows, HSP_AXIS_ROWS), sizeof *x);
    assert_ok(hsp_solve(solver, b, x));
    const result made = {(int)hsp_solver_iterations(solver), (int)level_number(solver, 1, "rows"),
                         (int)level_number(solver, 1, "ranks"),
                         (int)level_number(solver, level_count(solver) - 1, "ranks")};
    hsp_solver_destroy(solver);
    hsp_matrix_destroy(matrix);
    hsp_rows_destroy(rows);
    free(x);
    free(b);
    free(coordinates);
    return made;
}

static result solve_alone(const char *source) {
    result made = {0};
    if (world.rank == 0) {
        hsp_context *alone;
        assert_ok(hsp_context_create(MPI_COMM_SELF, "device=cpu", &alone));
        made = solve_source(alone, source, "block");
        hsp_context_destroy(alone);
    }
    MPI_Bcast(&made, sizeof made, MPI_BYTE, 0, MPI_COMM_WORLD);
    return made;
}

/* Blocks keep the numbering, and with it the very aggregates. */
static result compare_with_one_rank(const char *source) {
    static const char *const partitioners[] = {"metis", "box", "block"};
    const result alone = solve_alone(source);
    const int margin = (int)fmax(0.15 * alone.iterations, 2);
    result shared = {0};
    for (size_t i = 0; i < sizeof partitioners / sizeof *partitioners; i++) {
        shared = solve_source(world.context, source, partitioners[i]);
        if (shared.iterations > 0) {
            assert_in_range(shared.iterations, alone.iterations - margin,
                            alone.iterations + margin);
            assert_int_equal(shared.last_level_ranks, 1);
        }
    }
    assert_int_equal(shared.second_level_rows, alone.second_level_rows);
    return shared;
}

TEST(diffusion_keeps_its_count_while_levels_move_onto_fewer_ranks) {
    const result shared = compare_with_one_rank("jumps:32");
    const bool on_gpu = strstr(world.options, "device=cuda") != NULL;
    assert_in_range(shared.second_level_ranks, on_gpu ? 1 : 2, 3);
}

TEST(convection_keeps_its_count) {
    compare_with_one_rank("upwind:28");
}

TEST(a_solid_keeps_its_count) {
    compare_with_one_rank("solid:28,20,20");
}

TEST_MAIN(cmocka_unit_test(diffusion_keeps_its_count_while_levels_move_onto_fewer_ranks),
          cmocka_unit_test(convection_keeps_its_count), cmocka_unit_test(a_solid_keeps_its_count))
