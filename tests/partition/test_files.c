#include "partition/oracle.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    ROWS = 60
};

static const char *const source = "convection7:5,4,3";

static int scattered(int row) {
    return row * 7 / 2 % world.ranks;
}

/* Writes a number per row as an integer, or in NumPy's default way. */
static const char *save_parts(const char *head, bool real, const char *separator, const char *tail,
                              int count, int base) {
    char content[ROWS * 40];
    int length = snprintf(content, sizeof content, "%s", head);
    for (int row = 0; row < count; row++) {
        length += snprintf(content + length, sizeof content - length, real ? "%.18e%s" : "%.0f%s",
                           (double)(scattered(row) + base), row + 1 < count ? separator : tail);
    }
    return text("partition-file=\"%s\"", save("my mesh.graph.part.3", content));
}

TEST(a_file_reads_the_same_however_it_was_saved) {
    const struct {
        const char *head;
        bool real;
        const char *separator, *tail;
    } styles[] = {
        {"", false, "\n", "\n"},          {"", false, "\n", ""},
        {"", false, "\r\n", "\r\n\r\n"},  {"\xEF\xBB\xBF", false, "\n", "\n"},
        {"  ", false, " \t\n  ", "\n\n"}, {"# parts\n", true, "\n", "\n"},
    };
    hsp_rows *whole = load_whole(source);
    for (int i = 0; i < HSP_COUNT(styles); i++) {
        hsp_rows *rows = load(source);
        assert_ok(
            hsp_rows_partition(rows, save_parts(styles[i].head, styles[i].real, styles[i].separator,
                                                styles[i].tail, ROWS, 0)));
        assert_string_equal(rows->partitioner, "file");
        check_permuted(rows, whole);
        int64_t original[ROWS];
        hsp_rows_original_indices(rows, HSP_AXIS_ROWS, original);
        for (int64_t row = 0; row < rows->slab.rows; row++) {
            assert_int_equal(scattered((int)original[row]), world.rank);
        }
        hsp_rows_destroy(rows);
    }
    hsp_rows_destroy(whole);
}

TEST(a_wrong_file_is_refused_with_its_cause) {
    const struct {
        const char *head;
        int count, base;
        const char *phrase;
    } cases[] = {
        {"", ROWS - 1, 0, "59"},
        {"0\n", ROWS, 0, "61"},
        {"", 0, 0, "empty"},
        {"", ROWS, 1, "must count from 0"},
        {"7\n", ROWS - 1, 0, "has 8 parts"},
        {"0\n-1\n", ROWS - 2, 0, "number 2 is not a part"},
        {"0.5\n", ROWS - 1, 0, "number 1 is not a part"},
        {"0\n0\nx\n", ROWS - 3, 0, ":3:"},
    };
    hsp_rows *rows = load(source);
    for (int i = 0; i < HSP_COUNT(cases); i++) {
        const char *options =
            save_parts(cases[i].head, false, "\n", "\n", cases[i].count, cases[i].base);
        assert_fails(hsp_rows_partition(rows, options), HSP_ERROR_INPUT, cases[i].phrase);
        assert_non_null(strstr(hsp_last_error(), "my mesh.graph.part.3"));
    }
    assert_fails(hsp_rows_partition(rows, save_parts("", false, " 0\n", " 0\n", ROWS, 0)),
                 HSP_ERROR_INPUT, "2 numbers per row");
    assert_fails(hsp_rows_partition(rows, text("partition-file=%s/none", world.scratch)),
                 HSP_ERROR_INPUT, "No such file");
    assert_null(rows->partitioner);
    hsp_rows_destroy(rows);
}

TEST(a_file_for_fewer_parts_is_refused) {
    hsp_rows *rows = load("poisson2d:10");
    const char *path = save("parts", "");
    plan_rows(rows, 2, "partitioner=block", path);
    const char *json;
    assert_fails(hsp_rows_plan_partition(rows, 4, text("partition-file=%s", path), NULL, &json),
                 HSP_ERROR_INPUT, "has 2 parts, not 4");
    hsp_rows_destroy(rows);
}

TEST(a_saved_plan_is_reused) {
    const char *const sources[] = {"cloud-shuffled:7", "random:90,200,0.03", "poisson2d:2,1"};
    for (int i = 0; i < HSP_COUNT(sources); i++) {
        hsp_arena arena = {0};
        hsp_rows *whole = load_whole(sources[i]);
        hsp_rows *rows = load(sources[i]);
        char *path = strdup(save("parts", ""));
        const plan made = plan_rows(rows, world.ranks, NULL, path);
        const int *saved = read_numbers(path, whole->slab.rows, &arena);
        assert_ok(hsp_rows_partition(rows, text("partition-file=%s", path)));
        check_permuted(rows, whole);

        /* After the move too, files are in the caller's numbering. */
        const plan again = plan_rows(rows, world.ranks, text("partition-file=%s", path), path);
        assert_true(again.halo <= made.halo);
        assert_true(again.imbalance == made.imbalance);
        assert_memory_equal(read_numbers(path, whole->slab.rows, &arena), saved,
                            whole->slab.rows * sizeof *saved);
        free(path);
        hsp_rows_destroy(rows);
        hsp_rows_destroy(whole);
        hsp_arena_release(&arena);
    }
}

TEST(a_failed_plan_leaves_an_earlier_file_whole) {
    hsp_arena arena = {0};
    hsp_rows *rows = load("rmat:8");
    const char *path = save("earlier", "42\n");
    const char *json;
    assert_fails(hsp_rows_plan_partition(rows, 2, "partitioner=box", path, &json),
                 HSP_ERROR_DECLINED, "no grid");
    assert_int_equal(*read_numbers(path, 1, &arena), 42);
    assert_fails(hsp_rows_plan_partition(rows, 2, NULL, text("%s/no/parts", world.scratch), &json),
                 HSP_ERROR_INPUT, "no/parts");
    hsp_rows_destroy(rows);
    hsp_arena_release(&arena);
}

TEST_MAIN(cmocka_unit_test(a_file_reads_the_same_however_it_was_saved),
          cmocka_unit_test(a_wrong_file_is_refused_with_its_cause),
          cmocka_unit_test(a_file_for_fewer_parts_is_refused),
          cmocka_unit_test(a_saved_plan_is_reused),
          cmocka_unit_test(a_failed_plan_leaves_an_earlier_file_whole))
