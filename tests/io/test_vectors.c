/* Vector files, and what writing does to the files that were there. */
#include "io/files.h"

#include "base/arithmetic.h"

#include <dirent.h>
#include <fcntl.h>
#include <locale.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *put(const char *content) {
    return put_text("v.txt", content);
}

TEST(every_kind_of_vector_file_is_read) {
    static const char *const single[] = {
        ARRAY "3 1\n1\n0\n-2.5\n",
        ARRAY "1 3\n1\n0\n-2.5\n",
        GENERAL "3 1 3\n3 1 -2\n1 1 1\n3 1 -0.5\n",
        "%%MatrixMarket vector coordinate real general\n3 2\n1 1\n3 -2.5\n",
        "%%MatrixMarket vector array real general\n3\n1\n0\n-2.5\n",
        "1\n0\n-2.5",
        "\xef\xbb\xbf# b\r\n\r\n  +1 % one\r\n0\r\n-0.25D1\r\n\r\n",
    };
    for (int i = 0; i < HSP_COUNT(single); i++) {
        check_vectors(put(single[i]), 3, 1, (double[]){1, 0, -2.5});
    }
    check_vectors(put("1 2\n3\t4\n5 -0\n"), 3, 2, (double[]){1, 2, 3, 4, 5, -0.0});
    check_vectors(put(ARRAY "3 2\n1\n3\n5\n2\n4\n6\n"), 3, 2, (double[]){1, 2, 3, 4, 5, 6});
    check_vectors(put("7"), 1, 1, (double[]){7});
}

TEST(vector_faults_are_refused) {
    static const char *const cases[][2] = {
        {ARRAY "2 1\n1\n2\n", ":2: the vector has length 2, and the matrix needs 3"},
        {"1\n2\n", ":2: the vector has length 2, and the matrix needs 3"},
        {"1\n2\n3\n\n4\n5\n", ":5: the vector has length 5, and the matrix needs 3"},
        {"1 2\n", ":1: the vector has length 2, and the matrix needs 3"},
        {"1,5\n2\n3\n", ":1: \"1,5\" is not a number; write a decimal point"},
        {"1\nb\n2\n3\n", ":2: \"b\" is not a number"},
        {"3 1\n1\n2\n3\n", ":2: the line holds 1 number, and should hold 2"},
        {"# nothing\n", "the file holds no numbers"},
        {ARRAY "3 0\n", ":2: the file holds 0 vectors"},
        {GENERAL "3 20000000 1\n1 1 1\n", ":2: a size of 3 x 20000000 is too large"},
    };
    for (int i = 0; i < HSP_COUNT(cases); i++) {
        check_vectors_refused(put(cases[i][0]), 3, cases[i][1]);
    }
}

static void check_content(const char *path, const char *expected) {
    size_t count;
    char *content = get_bytes(path, &count);
    assert_string_equal(content, expected);
    free(content);
}

/* Writes 0.1, 1.1 and 2.1. */
static hsp_status write_three(const char *path) {
    hsp_rows *rows = empty_rows(3);
    const double values[] = {0.1, 1.1, 2.1};
    const hsp_status status = hsp_rows_write_vectors(
        rows, HSP_AXIS_ROWS, path, 1, values + hsp_rows_first_index(rows, HSP_AXIS_ROWS));
    hsp_rows_destroy(rows);
    return status;
}

#define THREE ARRAY "3 1\n0.10000000000000001\n1.1000000000000001\n2.1000000000000001\n"

static int count_hidden_files(void) {
    DIR *folder = opendir(world.scratch);
    int count = -2; /* for . and .. */
    for (const struct dirent *entry; (entry = readdir(folder)) != NULL;) {
        count += entry->d_name[0] == '.';
    }
    closedir(folder);
    MPI_Barrier(MPI_COMM_WORLD);
    return count;
}

TEST(writing_follows_a_link_and_keeps_the_mode) {
    const char *path = put_text("x.out", "old");
    const char *link = scratch_path("link");
    if (world.rank == 0) {
        assert_int_equal(chmod(path, 0640), 0);
        assert_int_equal(symlink(path, link), 0);
    }
    assert_ok(write_three(link));
    check_content(path, THREE);
    struct stat about;
    assert_int_equal(stat(path, &about), 0);
    assert_int_equal(about.st_mode & 0777, 0640);
}

TEST(a_log_behind_standard_output_is_added_to) {
    const char *path = put_text("job.log", "started\n");
    fflush(stdout);
    const int usual = dup(STDOUT_FILENO);
    const int log = open(path, O_WRONLY | O_APPEND);
    dup2(log, STDOUT_FILENO);
    const hsp_status status = write_three(text("/proc/self/fd/%d", STDOUT_FILENO));
    dup2(usual, STDOUT_FILENO);
    close(usual);
    close(log);
    assert_ok(status);
    check_content(path, "started\n" THREE);
}

TEST(an_unwritable_path_is_found_and_nothing_changes) {
    const char *path = put_text("x.mtx", "old");
    assert_ok(hsp_check_output(world.context, path));
    check_content(path, "old");
    assert_ok(hsp_check_output(world.context, scratch_path("new.mtx")));
    assert_int_equal(access(scratch_path("new.mtx"), F_OK), -1);
    const char *const bad[] = {scratch_path("absent/x"), scratch_path("x.mtx/x"), world.scratch,
                               ""};
    for (int i = 0; i < HSP_COUNT(bad); i++) {
        assert_fails(hsp_check_output(world.context, bad[i]), HSP_ERROR_INPUT, "cannot write");
        assert_fails(write_three(bad[i]), HSP_ERROR_INPUT, "cannot write");
    }
    hsp_rows *rows = empty_rows(3);
    assert_fails(hsp_rows_write(rows, scratch_path("a.h5")), HSP_ERROR_INPUT, "use .mtx,");
    assert_fails(hsp_rows_write_vectors(rows, HSP_AXIS_ROWS, path, 0, NULL), HSP_ERROR_INPUT, "k ");
    hsp_rows_destroy(rows);
    assert_int_equal(count_hidden_files(), 0);
}

TEST(a_failed_write_leaves_the_earlier_file_whole) {
    const char *path = put_text("x.mtx", "old");
    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){50, usual.rlim_max});
    const hsp_status status = write_three(path);
    setrlimit(RLIMIT_FSIZE, &usual);
    assert_fails(status, HSP_ERROR_SYSTEM, "x.mtx: cannot write: File too large");
    check_content(path, "old");
    assert_int_equal(count_hidden_files(), 0);
}

TEST(a_locale_with_a_decimal_comma_changes_nothing) {
    if (!use_decimal_comma()) {
        skip();
    }
    assert_string_equal(text("%.1f", 0.5), "0,5");
    assert_ok(write_three(scratch_path("x.mtx")));
    check_content(scratch_path("x.mtx"), THREE);
    check_vectors(put("0.1\n1.1D0\n+2.1\n"), 3, 1, (double[]){0.1, 1.1, 2.1});
    setlocale(LC_NUMERIC, "C");
}

TEST_MAIN(cmocka_unit_test(every_kind_of_vector_file_is_read),
          cmocka_unit_test(vector_faults_are_refused),
          cmocka_unit_test(writing_follows_a_link_and_keeps_the_mode),
          cmocka_unit_test(a_log_behind_standard_output_is_added_to),
          cmocka_unit_test(an_unwritable_path_is_found_and_nothing_changes),
          cmocka_unit_test(a_failed_write_leaves_the_earlier_file_whole),
          cmocka_unit_test(a_locale_with_a_decimal_comma_changes_nothing))
