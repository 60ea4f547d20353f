/* The ways in which graph partitioners go wrong. */
#include "partition/oracle.h"

#include "partition/graph.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static const char *const libraries[] = {"metis", "ptscotch"};

static void need_both_libraries(void) {
    if (!is_built("metis") || !is_built("ptscotch")) {
        skip();
    }
}

/* A diagonal, and `hubs` full rows and columns. */
static hsp_rows *make_arrow(int64_t size, int64_t hubs) {
    hsp_arena arena = {0};
    const int64_t room = size * (2 * hubs + 1);
    int64_t *rows = HSP_ARRAY(&arena, int64_t, room);
    int64_t *columns = HSP_ARRAY(&arena, int64_t, room);
    int64_t count = 0;
    for (int64_t place = 0; world.rank == 0 && place < size * size; place++) {
        if (place / size < hubs || place % size < hubs || place / size == place % size) {
            rows[count] = place / size;
            columns[count++] = place % size;
        }
    }
    const int64_t own = world.rank == 0 ? size : 0;
    hsp_rows *arrow;
    assert_ok(hsp_rows_from_coo(world.context, own, own, count, rows, columns,
                                HSP_ZEROS(&arena, double, room), &arrow));
    hsp_arena_release(&arena);
    return arrow;
}

TEST(awkward_graphs_are_cut_in_silence) {
    need_both_libraries();
    FILE *capture = tmpfile();
    fflush(stdout);
    const int saved = dup(STDOUT_FILENO);
    dup2(fileno(capture), STDOUT_FILENO);
    hsp_rows *cases[] = {make_arrow(200, 1),           make_arrow(70, 5),       load("rmat:7"),
                         load("random:100,100,0.002"), load("random:80,3,0.5"), NULL};
    for (int i = 0; cases[i] != NULL; i++) {
        for (int parts = 2; parts < 300; parts += parts / 2) {
            plan_rows(cases[i], parts, "partitioner=metis", NULL);
        }
        plan_rows(cases[i], 16, "partitioner=ptscotch", NULL);
        hsp_rows_destroy(cases[i]);
    }
    fflush(stdout);
    const off_t printed = lseek(STDOUT_FILENO, 0, SEEK_END);
    dup2(saved, STDOUT_FILENO);
    close(saved);
    fclose(capture);
    assert_int_equal(printed, 0);
}

TEST(a_row_heavier_than_a_part_gets_one_to_itself) {
    need_both_libraries();
    hsp_rows *rows = make_arrow(600, 1);
    for (int i = 0; i < HSP_COUNT(libraries); i++) {
        const plan made = plan_rows(rows, 8, text("partitioner=%s", libraries[i]), NULL);
        assert_true(made.imbalance < 1.05 * 600 * 8 / (3 * 600 - 2));
    }
    hsp_rows_destroy(rows);
}

TEST(the_leaves_of_a_star_are_balanced) {
    need_both_libraries();
    hsp_rows *rows = make_arrow(600, 1);
    assert_true(plan_rows(rows, 2, "partitioner=metis", NULL).imbalance < 1.05);
    hsp_rows_destroy(rows);
}

TEST(parts_are_balanced_by_entries_and_repeatable) {
    need_both_libraries();
    const char *const sources[] = {"rmat:11", "cloud-shuffled:12", "random:900,300,0.01",
                                   "random:3000,3000,0.0002"};
    for (int i = 0; i < HSP_COUNT(libraries) * HSP_COUNT(sources); i++) {
        const char *options = text("partitioner=%s", libraries[i % 2]);
        const plan first = plan_source(sources[i / 2], 6, options);
        const plan second = plan_source(sources[i / 2], 6, options);
        assert_true(first.imbalance < 1.05);
        assert_int_equal(first.edge_cut, second.edge_cut);
        assert_true(first.halo < plan_source(sources[i / 2], 6, "partitioner=block").halo);
    }
}

TEST(the_programs_random_numbers_go_on) {
    need_both_libraries();
    srand(7);
    const int expected[] = {rand(), rand()};
    srand(7);
    assert_int_equal(rand(), expected[0]);
    plan_source("cloud-shuffled:6", 3, "partitioner=metis");
    plan_source("cloud-shuffled:6", 3, "partitioner=ptscotch");
    assert_int_equal(rand(), expected[1]);
}

static hsp_status return_wild_parts(const hsp_team *team, hsp_adjacency *graph, int parts) {
    (void)team;
    graph->parts[0] = parts;
    return HSP_OK;
}

TEST(a_librarys_limit_and_answer_are_checked) {
    hsp_rows *rows = load("rmat:6");
    const hsp_partition_task task = hsp_describe_task(rows, 2, false);
    int64_t row_parts[64] = {0};
    hsp_partition partition = {.row_parts = row_parts};
    /* The entries fit the first limit; those of A + A^T do not. */
    hsp_graph_library library = {"Fake", true, task.entries, return_wild_parts};
    assert_fails(hsp_split_graph(&task, &library, &partition), HSP_ERROR_DECLINED, "64-bit");
    library.largest_index = 2 * task.entries;
    assert_fails(hsp_split_graph(&task, &library, &partition), HSP_ERROR_SYSTEM, "part 2 of 2");
    hsp_rows_destroy(rows);
}

TEST_MAIN(cmocka_unit_test(awkward_graphs_are_cut_in_silence),
          cmocka_unit_test(a_row_heavier_than_a_part_gets_one_to_itself),
          cmocka_unit_test(the_leaves_of_a_star_are_balanced),
          cmocka_unit_test(parts_are_balanced_by_entries_and_repeatable),
          cmocka_unit_test(the_programs_random_numbers_go_on),
          cmocka_unit_test(a_librarys_limit_and_answer_are_checked))
