/* Matrix Market files as people save them, and as they break them. */
#include "io/files.h"

#include "base/arithmetic.h"

#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *put(const char *content) {
    return put_text("a.mtx", content);
}

TEST(every_spelling_gives_the_same_matrix) {
    static const char *const spellings[] = {
        GENERAL "2 3 3\n1 1 1.5\n2 3 -200\n1 2 0\n",
        GENERAL "2 3 3\n1 1 1.5\n2 3 -200\n1 2 0",
        "%%MatrixMarket matrix coordinate real general\r\n2 3 3\r\n1 1 1.5\r\n2 3 -200\r\n1 2 "
        "0\r\n",
        "\xef\xbb\xbf" GENERAL "2 3 3\n1 1 1.5\n2 3 -200\n1 2 0\n",
        "%%MATRIXMARKET Matrix COORDINATE Real GENERAL\n2 3 3\n1 1 1.5\n2 3 -2E2\n1 2 0\n",
        "%MatrixMarket matrix coordinate double general\n2 3 3\n1 1 1.5\n2 3 -200\n1 2 0\n",
        "\n% by hand\n  " GENERAL
        "\n % c\n\t2\t3\t3 \n\n 1\t1\t1.5\t\n% c\n2 3 -200 % c\n1 2 0\n\n",
        GENERAL "2 3 3\n+1 +1 +0.15D+01\n2 3 -2.d2\n1 2 .0\n",
        GENERAL "2.0 3.0 3.0\n1.000e+00 1.000e+00 1.5\n002 3 -200\n1 2 0\n",
        GENERAL "2 3 5\n1 1 1\n2 3 -200\n1 2 4\n1 1 0.5\n1 2 -4\n",
    };
    for (int i = 0; i < HSP_COUNT(spellings); i++) {
        check_matrix(put(spellings[i]), 2, 3, 3, (double[]){1.5, 0, 0, 0, 0, -200});
    }
}

TEST(symmetries_are_expanded) {
    const double laplace[] = {2, -1, -1, 2};
    check_matrix(put(SYMMETRIC "2 2 3\n1 1 2\n2 1 -1\n2 2 2\n"), 2, 2, 4, laplace);
    check_matrix(put(SYMMETRIC "2 2 3\n1 1 2\n1 2 -1\n2 2 2\n"), 2, 2, 4, laplace);
    check_matrix(put(SYMMETRIC "3 3 3\n2 1 1\n2 3 5\n2 1 3\n"), 3, 3, 4,
                 (double[]){0, 4, 0, 4, 0, 5, 0, 5, 0});
    check_matrix(put(SKEW "2 2 1\n2 1 3\n"), 2, 2, 2, (double[]){0, -3, 3, 0});
    check_matrix(put(SKEW "2 2 2\n1 2 -3\n1 1 0\n"), 2, 2, 3, (double[]){0, -3, 3, 0});
    check_matrix(put("%%MatrixMarket matrix coordinate pattern symmetric\n2 2 2\n2 1\n2 2\n"), 2, 2,
                 3, (double[]){0, 1, 1, 1});
}

TEST(arrays_run_down_their_columns) {
    check_matrix(put(ARRAY "2 3\n1\n2\n3\n0\n5\n6\n"), 2, 3, 6, (double[]){1, 3, 5, 2, 0, 6});
    check_matrix(put("%%MatrixMarket matrix array integer symmetric\n3 3\n1\n2\n3\n4\n5\n6\n"), 3,
                 3, 9, (double[]){1, 2, 3, 2, 4, 5, 3, 5, 6});
    check_matrix(put("%%MatrixMarket matrix array real skew-symmetric\n3 3\n1\n2\n3\n"), 3, 3, 6,
                 (double[]){0, -1, -2, 1, 0, -3, 2, 3, 0});
}

TEST(matrices_may_be_empty) {
    check_matrix(put(GENERAL "2 1 0\n"), 2, 1, 0, (double[]){0, 0});
    check_matrix(put(GENERAL "0 0 0"), 0, 0, 0, (double[]){0});
    check_matrix(put(ARRAY "0 3\n"), 0, 3, 0, (double[]){0});
}

TEST(faults_are_refused_with_line_cause_and_remedy) {
    static const char *const cases[][2] = {
        {"", "the file is empty"},
        {"2 2 1\n1 1 1\n", ":1: the banner is missing"},
        {"\xff\xfe%", ":1: the text is UTF-16"},
        {"%%MatrixMarket matrix array real general\r1 1\r1\r", ":1: lines end in a bare CR"},
        {"%%MatrixMarket matrix coordinate complex general\n", ":1: the values are complex"},
        {"%%MatrixMarket matrix coordinate real\n", ":1: the banner has \"\" where general"},
        {"%%MatrixMarket matrix sparse real general\n", ":1: the banner has \"sparse\""},
        {"%%MatrixMarket matrix array pattern general\n", ":1: an array or a skew"},
        {"%%MatrixMarket vector array real general\n1\n1\n", ":1: the file holds a vector"},
        {"%%MatrixMarket\xc2\xa0matrix array real general\n", ":1: the banner has \"\\xC2\\xA0m"},
        {GENERAL "% c\n", ":2: the file ends before its size line"},
        {GENERAL "2 2\n", ":2: \"2 2\" is not a size line"},
        {GENERAL "2 -2 0\n", ":2: \"2 -2 0\" is not a size line"},
        {SYMMETRIC "2 3 0\n", ":2: a 2 x 3 matrix is not square"},
        {GENERAL "2 2 2\n1 1 1\n\n0 1 1\n", ":5: row index 0: the file looks 0-based"},
        {GENERAL "2 2 2\n1 0 1\n3 1 1\n", ":3: column index 0: the file looks 0-based"},
        {GENERAL "2 2 2\n1 1 1\n1 3 1\n", ":4: column index 3 is out of the range 1 to 2"},
        {GENERAL "2 2 1\n-1 1 1\n", ":3: row index -1 is out of the range"},
        {GENERAL "2 2 1\n18446744073709551617 1 1\n", ":3: 18446744073709551617 is too large"},
        {GENERAL "2 2 1\n1 1.5 1\n", ":3: 1.5 stands where a whole number belongs"},
        {GENERAL "2 2 1\n1 2.5\n", ":3: the line holds 2 numbers, and should hold 3"},
        {GENERAL "2 2 1\n1 1 1 0\n", ":3: the line holds 4 numbers"},
        {ARRAY "2 2\n1 2\n3 4\n", ":3: the line holds 2 numbers, and should hold 1"},
        {GENERAL "2 2 2\n1 1 1\n2 2 1,5\n", ":4: \"1,5\" is not a number; write a decimal point"},
        {GENERAL "2 2 1\n1 1 1.5e\n", ":3: \"1.5e\" is not a number"},
        {GENERAL "2 2 1\n1 1 \xe2\x88\x92"
                 "1\n",
         "beyond ASCII"},
        {GENERAL "2 2 1\n1 1 1e999\n", ":3: 1e999 is beyond double precision"},
        {GENERAL "2 2 3\n1 1 1\n2 2 1\n", ":4: too few entries: the file holds 2, and line 2"},
        {GENERAL "2 2 1\n1 1 1\n\n2 2 1\n1 2 1\n", ":5: too many entries: the file holds 3"},
        {ARRAY "1 2\n1\n2\n3\n", ":5: too many entries"},
        {SKEW "2 2 1\n2 2 1\n", ":3: a skew-symmetric matrix has zeros on its diagonal"},
        {SYMMETRIC "3 3 4\n3 1 1\n2 2 1\n1 3 1\n3 3 1\n", ":5: the file is symmetric, yet holds "
                                                          "both (1, 3) and (3, 1)"},
    };
    for (int i = 0; i < HSP_COUNT(cases); i++) {
        check_refused(put(cases[i][0]), cases[i][1]);
    }
    check_refused(put_bytes("a.mtx", "\x7f\x45LF\2\1\1\0", 8), "neither UTF-8 text nor PETSc");
    check_refused(world.scratch, "this is a folder");
    hsp_rows *rows;
    assert_fails(hsp_rows_load(world.context, scratch_path("absent.mtx"), &rows), HSP_ERROR_INPUT,
                 "absent.mtx: cannot open: No such file");
}

TEST(absurd_sizes_are_refused_before_they_are_allocated) {
    check_refused(put(GENERAL "2000000000 2 1\n1 1 1\n"), ":2: a size of 2000000000 x 2 is too");
    check_refused(put(GENERAL "2 30000017 1\n1 1 1\n"), "too large for 1 entries");
    check_refused(put(GENERAL "9 9 21400000001\n1 1 1\n"), ":2: 21400000001 entries need at least "
                                                           "11 ranks");
    check_refused(put("%%MatrixMarket matrix coordinate real symmetric\n"
                      "1000000000 1000000000 5000000000\n1 1 1\n"),
                  ":2: 9000000000 entries and mirror images need at least 5 ranks");
    check_refused(put(GENERAL "2000000000 2000000000 2000000000\n1 1 1\n"), ":3: too few entries");
    check_refused(put(ARRAY "4000000000000 4000000000000\n1\n"), ":2: ");
}

/* Several batches, threads and ranks all count lines, and the first of two faults is named. */
TEST(lines_are_counted_through_a_long_file) {
    enum {
        LINES = 400000,
        LINE_BYTES = 8
    };
    char *content = malloc((size_t)LINES * LINE_BYTES + 100);
    char *body = content + sprintf(content, "%s2 2 %d\n", SYMMETRIC, LINES);
    char(*lines)[LINE_BYTES] = (char(*)[LINE_BYTES])body;
    for (int line = 0; line < LINES; line++) {
        memcpy(body + (size_t)line * LINE_BYTES, "2 1 0.5\n", LINE_BYTES + 1);
    }
    check_matrix(put(content), 2, 2, 2, (double[]){0, LINES * 0.5, LINES * 0.5, 0});
    lines[300000][0] = '1';
    lines[300000][2] = '2';
    check_refused(put(content), ":300003: the file is symmetric, yet");
    body[-7] = '3'; /* the size line now promises 300000 */
    check_refused(put(content), ":300003: too many entries");
    lines[390000][5] = ',';
    lines[150000][5] = ',';
    check_refused(put(content), ":150003: \"0,5\"");
    free(content);
}

/* Each rank's part takes several rounds, and the sums depend on the order of their terms. */
TEST(duplicates_are_summed_in_the_order_of_the_file) {
    enum {
        SIZE = 5,
        LINES = 400000
    };
    char *content = malloc((size_t)LINES * 32 + 100);
    char *end = content + sprintf(content, "%s%d %d %d\n", GENERAL, SIZE, SIZE, LINES);
    double expected[SIZE * SIZE] = {0};
    for (int line = 0; line < LINES; line++) {
        const int place = (int)(hsp_mix(line + 1) % HSP_COUNT(expected));
        const double value = 1e6 / (1 + line % 977);
        expected[place] += value;
        end += sprintf(end, "%d %d %.17g\n", place / SIZE + 1, place % SIZE + 1, value);
    }
    const int threads = omp_get_max_threads();
    omp_set_num_threads(1); /* a round grows with the threads */
    check_matrix(put(content), SIZE, SIZE, HSP_COUNT(expected), expected);
    omp_set_num_threads(threads);
    free(content);
}

TEST_MAIN(cmocka_unit_test(every_spelling_gives_the_same_matrix),
          cmocka_unit_test(symmetries_are_expanded),
          cmocka_unit_test(arrays_run_down_their_columns), cmocka_unit_test(matrices_may_be_empty),
          cmocka_unit_test(faults_are_refused_with_line_cause_and_remedy),
          cmocka_unit_test(absurd_sizes_are_refused_before_they_are_allocated),
          cmocka_unit_test(lines_are_counted_through_a_long_file),
          cmocka_unit_test(duplicates_are_summed_in_the_order_of_the_file))
