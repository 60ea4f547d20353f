/* Real matrices. */
#include "partition/oracle.h"

static hsp_rows *load_matrix(const char *name) {
    hsp_rows *rows = NULL;
    const hsp_status status =
        hsp_rows_load(world.context, data_path(text("matrices/%s.mtx.gz", name)), &rows);
    if (status == HSP_ERROR_UNAVAILABLE) {
        skip();
    }
    assert_ok(status);
    return rows;
}

/* The halos are the "communication volume" of gpmetis 5.1.0 in 16 parts: the smaller of two runs,
 * with and without the rows' entries as vertex weights. */
static void compare_with_gpmetis(const char *partitioner) {
    const struct {
        const char *name;
        double halo;
    } cases[] = {{"copter2", 12745}, {"G2_circuit", 6672}};
    if (!is_built(partitioner)) {
        skip();
    }
    for (int i = 0; i < HSP_COUNT(cases); i++) {
        hsp_rows *rows = load_matrix(cases[i].name);
        const plan made = plan_rows(rows, 16, text("partitioner=%s", partitioner), NULL);
        print_message("%s by %s: halo %d, imbalance %.3f\n", cases[i].name, partitioner,
                      (int)made.halo, made.imbalance);
        assert_true((double)made.halo <= 1.1 * cases[i].halo);
        assert_true(made.imbalance <= 1.05);
        hsp_rows_destroy(rows);
    }
}

TEST(metis_matches_gpmetis) {
    compare_with_gpmetis("metis");
}

TEST(ptscotch_matches_gpmetis) {
    compare_with_gpmetis("ptscotch");
}

TEST(box_finds_the_grids_of_files) {
    const char *const cases[][2] = {{"apache1", "101x8x100 grid with 1"},
                                    {"wang4", "30x30x29 grid with 1"},
                                    {"crystm03", "21x8x49 grid with 3"},
                                    {"sherman3", "35x11x13 grid with 1"}};
    for (int i = 0; i < HSP_COUNT(cases); i++) {
        hsp_rows *rows = load_matrix(cases[i][0]);
        const plan boxes = plan_rows(rows, 16, "partitioner=box", NULL);
        assert_non_null(strstr(boxes.reason, cases[i][1]));
        assert_true(boxes.imbalance < 1.05);
        assert_true(boxes.halo < plan_rows(rows, 16, "partitioner=block", NULL).halo);
        assert_non_null(strstr(plan_rows(rows, 16, NULL, NULL).reason, "grid's diagonals"));
        hsp_rows_destroy(rows);
    }
}

TEST(unstructured_files_go_to_metis) {
    const char *const names[] = {"bcsstk18", "1138_bus", "rajat01", "cavity14"};
    for (int i = 0; i < HSP_COUNT(names) && is_built("metis"); i++) {
        hsp_rows *rows = load_matrix(names[i]);
        assert_fails(hsp_rows_partition(rows, "partitioner=box"), HSP_ERROR_DECLINED, "no grid");
        assert_string_equal(plan_rows(rows, 16, NULL, NULL).partitioner, "metis");
        hsp_rows_destroy(rows);
    }
}

TEST_MAIN_WITH_DATA(cmocka_unit_test(metis_matches_gpmetis),
                    cmocka_unit_test(ptscotch_matches_gpmetis),
                    cmocka_unit_test(box_finds_the_grids_of_files),
                    cmocka_unit_test(unstructured_files_go_to_metis))
