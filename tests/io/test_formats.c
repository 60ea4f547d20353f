/* Harwell-Boeing, METIS and PETSc files: their oddities and their faults. */
#include "io/files.h"

#include "base/arithmetic.h"

#include <stdlib.h>

/* [[1, 0], [2, 3]], up to its values. */
#define BOEING(format) "t\n3 1 1 1\nRUA 2 2 3 0\n(3I2) (3I1) " format "\n 1 3 4\n122\n"

TEST(fortran_fields_are_read_as_fortran_reads_them) {
    static const struct {
        const char *file;
        double values[4];
    } cases[] = {
        {BOEING("(3E8.1)") "-1.0E+00-2.0D+00-3.0e-01\n", {-1, 0, -2, -0.3}},
        {BOEING("(3E8.1)") " 1.0-100 2.0+100 3.0E 01\n", {1e-100, 0, 2e100, 30}},
        {BOEING("(3F5.2)") "  150  2.5 -300\n", {1.5, 0, 2.5, -3}},
        {BOEING("(1P,3E8.1)") "    10.0 2.0E+00     30.\n", {1, 0, 2, 3}},
        {BOEING("(1p2d25.16)") "1.0d0 2.0d0\n\n3.0d0\n", {1, 0, 2, 3}},
        {BOEING("(3(1X, ES9.1E3))") "  1.0E+000  2.0E+000  3.0E+000", {1, 0, 2, 3}},
        {BOEING("(2E9.1)") " 1.0E+00 2.0E+00\n 3.0E+00", {1, 0, 2, 3}},
        {BOEING("(3I2)") "1020-3   label\r\n", {10, 0, 20, -3}},
    };
    for (int i = 0; i < HSP_COUNT(cases); i++) {
        check_matrix(put_text("a.hb", cases[i].file), 2, 2, 3, cases[i].values);
    }
    check_matrix(put_text("a.hb", "\n3 1 1 1\nrza 2 2 1\n(3I2) (1I2) (1F4.1)\n 1 2 2\n 2\n 3.0\n"),
                 2, 2, 2, (double[]){0, -3, 3, 0});
}

TEST(boeing_right_hand_sides_are_full_or_sparse) {
    check_stored_rhs(put_text("a.hb", "t\n6 1 1 1 3\nRUA 2 1 1 0\n(2I2) (1I2) (1F4.1) (3F4.1)\n"
                                      "FGN 2 0\n 1 2\n 2\n 9.0\n 1.0 2.0 3.0\n 4.0\n 7.0 7.0\n"),
                     2, (double[]){1, 3, 2, 4});
    check_stored_rhs(put_text("a.hb", "t\n6 1 1 0 3\nPUA 2 1 1 0\n(3I2) (2I2)      (3F4.1)\n"
                                      "M   2 2\n 1 2\n 2\n 1 2 3\n 2 1\n 5.0 6.0\n"),
                     2, (double[]){0, 6, 5, 0});
}

TEST(boeing_faults_are_refused) {
    static const char *const cases[][2] = {
        {"t\n3 1 1 1\nCUA 2 2 3 0\n(3I2) (3I1) (3F4.1)\n", ":3: the values are complex"},
        {"t\n3 1 1 1\nRSE 2 2 3 4\n(3I2) (3I1) (3F4.1)\n", ":3: the matrix is elemental"},
        {"t\n3 1 1 1\nRUA 2 999999999 3 0\n(3I2) (3I1) (3F4.1)\n", ":3: a size of"},
        {BOEING("(3A4)"), ":4: \"(3a4)\" is not a Fortran format"},
        {BOEING("(2F4.1)") " 1.0 2.0\n", ":7: too few entries: the file ends"},
        {BOEING("(3F4.1)") " 1.0 2.0\n", ":7: too few entries: the line ends"},
        {BOEING("(3E8.1)") " 1.0E+00 2.0E+00 3.0E+0", ":7: too few entries: the file ends"},
        {BOEING("(3F4.1)") " 1.0 2,0 3.0\n", ":7: \"2,0\" is not a number"},
        {"t\n2 1 1 0\nPUA 2 2 3\n(3I2) (3I1)\n 1 3 5\n122\n", ":5: column pointer 5 is out of"},
        {"t\n2 1 1 0\nPUA 2 2 3\n(3I2) (3I1)\n 1 3 3\n122\n", ":5: column pointer 3 is out of"},
        {"t\n2 1 1 0\nPUA 2 2 3\n(3I2) (3I1)\n 0 2 3\n011\n",
         ":5: pointer index 0: the file looks"},
        {"t\n2 1 1 0\nPUA 2 2 3\n(3I2) (3I1)\n 1 3 4\n123\n", ":6: row index 3 is out of"},
        {"t\n2 1 1 0\nPSA 2 2 3\n(3I2) (3I1)\n 1 3 4\n121\n", ":6: the file is symmetric, yet"},
    };
    for (int i = 0; i < HSP_COUNT(cases); i++) {
        check_refused(put_text("a.hb", cases[i][0]), cases[i][1]);
    }
}

TEST(metis_graphs_become_adjacency_matrices) {
    const double edge[] = {0, 0, 1, 0, 0, 0, 1, 0, 0};
    check_matrix(put_text("a.graph", "% c\n3 1\n3\n\n% c\n1\n\n"), 3, 3, 2, edge);
    check_matrix(put_text("A.MGRAPH", "3 1 110 2\r\n9 8 7 3\r\n9 8 7\r\n9 8 7 1"), 3, 3, 2, edge);
    check_matrix(put_text("a.metis", "3 1 011\n9 2 5\n9 1 5\n9\n"), 3, 3, 2,
                 (double[]){0, 5, 0, 5, 0, 0, 0, 0, 0});
    static const char *const cases[][2] = {
        {"2\n", ":1: \"2\" is not a size line"},
        {"2 1 2\n", ":1: 2 is not a METIS format"},
        {"2 1\n1\n0\n", ":3: vertex index 0: the file looks 0-based"},
        {"2 1\n3\n1\n", ":2: vertex index 3 is out of the range"},
        {"2 1 1\n2 5\n1\n", ":3: a weight is missing"},
        {"2 1\n2\n", ":2: too few entries"},
        {"2 0\n2\n1\n", ":3: too many entries"},
        {"2 1\n\n2\n1\n", ":4: the file has more than the 2 vertices"},
    };
    for (int i = 0; i < HSP_COUNT(cases); i++) {
        check_refused(put_text("a.graph", cases[i][0]), cases[i][1]);
    }
    check_refused(put_text("a.txt", "2 1\n2\n1\n"), "name a METIS graph NAME.graph");
}

/* Writes 32-bit big-endian words, given in hexadecimal. */
static const char *put_words(const char *words) {
    unsigned char bytes[256];
    size_t count = 0;
    for (char *end; *words != '\0'; words = end) {
        const unsigned long word = strtoul(words, &end, 16);
        for (int shift = 24; shift >= 0; shift -= 8) {
            bytes[count++] = (unsigned char)(word >> shift);
        }
    }
    return put_bytes("a.dat", bytes, count);
}

#define MAT "127b50 "
#define VEC " 127b4e "
#define ONE " 3f800000"
#define TWO " 40000000"

TEST(petsc_objects_are_told_apart) {
    check_matrix(put_words(MAT "2 2 ffffffff" ONE TWO " 0" ONE), 2, 2, 4, (double[]){1, 2, 0, 1});
    check_stored_rhs(put_words(MAT "2 2 1 0 1 0" ONE VEC "2" ONE TWO VEC "2 0 0"), 1,
                     (double[]){1, 2});
    check_stored_rhs(put_words(MAT "2 2 1 0 1 0" ONE VEC "1" ONE), 0, (double[]){0});
    check_vectors(put_words(MAT "2 2 1 0 1 0" ONE VEC "2" ONE TWO), 2, 1, (double[]){1, 2});
    check_vectors(put_words(MAT "2 2 1 0 1 0" ONE), 2, 2, (double[]){0, 0, 1, 0});
    check_vectors(put_words(VEC "2" ONE TWO VEC "2 0" ONE VEC "1 0"), 2, 2, (double[]){1, 0, 2, 1});
    check_vectors_refused(put_words(VEC "2" ONE TWO), 3, "has length 2, and the matrix needs 3");
}

TEST(petsc_faults_are_refused) {
    static const char *const cases[][2] = {
        {MAT "2", "truncated in its header"},
        {MAT "2 2 1 0 1 0", "the file's length does not fit"},
        {MAT "2 2 1 0 1 0 0 0 0", "the file's length does not fit"},
        {MAT "7fffffff 7fffffff 7fffffff 0", "the file's length does not fit"},
        {MAT "fffffffe 2 0", "are impossible"},
        {MAT "2 2 1 0 1 0 3ff00000 0 3ff00000 0", "the values are complex"},
        {MAT "2 2 1 0 0 0" ONE, "the row lengths do not add up"},
        {MAT "2 2 1 1 1 0" ONE, "the row lengths do not add up"},
        {MAT "2 2 1 2 ffffffff 0" ONE, "the row lengths do not add up"},
        {MAT "2 2 1 0 1 2" ONE, "at byte 24, column index 2 is out of the range 0 to 1"},
        {VEC "1" ONE, "the file holds a vector"},
        {"127b52 1 0", "neither a Mat nor a Vec"},
    };
    for (int i = 0; i < HSP_COUNT(cases); i++) {
        check_refused(put_words(cases[i][0]), cases[i][1]);
    }
}

TEST_MAIN(cmocka_unit_test(fortran_fields_are_read_as_fortran_reads_them),
          cmocka_unit_test(boeing_right_hand_sides_are_full_or_sparse),
          cmocka_unit_test(boeing_faults_are_refused),
          cmocka_unit_test(metis_graphs_become_adjacency_matrices),
          cmocka_unit_test(petsc_objects_are_told_apart),
          cmocka_unit_test(petsc_faults_are_refused))
