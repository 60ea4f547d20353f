/* Every public example file gives its manifest's values, or the right refusal. */
#include "io/files.h"

#include "base/arithmetic.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct {
    const char *in_name;
    const char *phrase;
} refusals[] = {
    {"complex", "the values are complex"},
    {"arpack_As_zero_based", "is not a size line"},
    {"r_wrong", "r_wrong.mtx:3: row index 0: the file looks 0-based"},
    {"vector_coordinate", "holds a vector, not a matrix"},
    {"tiny_system_x0", "holds a vector, not a matrix"},
    {"EVA_both", ":493: the file is symmetric, yet holds both (6, 471) and (471, 6)"},
    {"mgraph.part", ":1: the banner is missing"},
};

static double norm_of_product(const hsp_rows *rows) {
    const int64_t *offsets;
    const int64_t *columns;
    const double *values;
    hsp_rows_view(rows, &offsets, &columns, &values);
    long double squares = 0;
    for (int64_t row = 0; row < hsp_rows_local_size(rows, HSP_AXIS_ROWS); row++) {
        long double sum = 0;
        for (int64_t entry = offsets[row]; entry < offsets[row + 1]; entry++) {
            sum += values[entry] * (1 + (long double)(columns[entry] % 7) / 8);
        }
        squares += sum * sum;
    }
    MPI_Allreduce(MPI_IN_PLACE, &squares, 1, MPI_LONG_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    return (double)sqrtl(squares);
}

/* The fields are file, rows, columns, entries and norm. */
static void check_file(char *const fields[5]) {
    const char *path = data_path(text("files/%s", fields[0]));
    hsp_rows *rows;
    const hsp_status status = hsp_rows_load(world.context, path, &rows);
    for (int kind = 0; kind < HSP_COUNT(refusals); kind++) {
        if (strstr(fields[0], refusals[kind].in_name) != NULL) {
            assert_fails(status, HSP_ERROR_INPUT, refusals[kind].phrase);
            assert_fails(status, HSP_ERROR_INPUT, path);
            return;
        }
    }
    assert_ok(status);
    assert_int_equal(hsp_rows_global_size(rows, HSP_AXIS_ROWS), strtoll(fields[1], NULL, 10));
    assert_int_equal(hsp_rows_global_size(rows, HSP_AXIS_COLUMNS), strtoll(fields[2], NULL, 10));
    assert_int_equal(hsp_rows_global_entries(rows), strtoll(fields[3], NULL, 10));
    const double expected = strtod(fields[4], NULL);
    assert_true(fabs(norm_of_product(rows) - expected) <= 1e-12 * expected);
    hsp_rows_destroy(rows);
}

TEST(files_of_every_format) {
    FILE *manifest = fopen(data_path("files/MANIFEST.tsv"), "r");
    assert_non_null(manifest);
    char line[2048];
    int lines = 0;
    for (; fgets(line, sizeof line, manifest) != NULL; lines++) {
        char *fields[5];
        char *rest = line;
        for (int i = 0; i < HSP_COUNT(fields); i++) {
            fields[i] = strsep(&rest, "\t");
        }
        if (lines > 0) {
            check_file(fields);
        }
    }
    fclose(manifest);
    assert_true(lines > 1);
}

/* Checks the number of right-hand sides and the last value of the first. */
static void check_rhs(const char *name, int expected, double last) {
    hsp_rows *rows = load(data_path(text("files/%s", name)));
    int k;
    double *values;
    assert_ok(hsp_rows_stored_rhs(rows, &k, &values));
    assert_int_equal(k, expected);
    if (k > 0 && world.rank == world.ranks - 1) {
        assert_true(values[(hsp_rows_local_size(rows, HSP_AXIS_ROWS) - 1) * k] == last);
    }
    free(values);
    hsp_rows_destroy(rows);
}

TEST(right_hand_sides_come_along) {
    check_rhs("hb/lp_afiro.rra", 1, 300);
    check_rhs("petsc/spd-real-int64-float32", 1, 2);
    check_rhs("petsc/spd-real-int32-float64", 1, 2);
    check_rhs("tar/well1033.tar.gz", 1, -29.17049148);
    check_rhs("tar/1138_bus.tar.gz", 0, 0);
    check_rhs("tar/west0067_rb.tar.gz", 0, 0);
}

TEST(vector_files) {
    check_vectors(data_path("files/mm-nonconforming/vector_coordinate.mtx"), 4, 1,
                  (double[]){101, 202, 0, 404});
    check_vectors(data_path("files/petsc/tiny_system_x0"), 4, 1, (double[]){1, 1, 1, 1});
}

TEST_MAIN_WITH_DATA(cmocka_unit_test(files_of_every_format),
                    cmocka_unit_test(right_hand_sides_come_along), cmocka_unit_test(vector_files))
