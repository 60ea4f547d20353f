/* Seeded random matrices come back from every format with the same bits. */
#include "io/sample.h"

#include "base/arithmetic.h"

#include <stdlib.h>
#include <string.h>

enum {
    SEEDS = 60,
    WRITING_SEEDS = 10
};

static void check_reader(const char *name, sample_writer writer) {
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        sample matrix;
        make_sample(seed, writer == write_petsc, writer == write_graph, &matrix);
        check_matrix(put_sample(name, &matrix, writer), matrix.rows, matrix.columns, matrix.entries,
                     matrix.values);
    }
}

TEST(matrix_market) {
    check_reader("a.mtx", write_market);
}

TEST(harwell_boeing) {
    check_reader("a.hb", write_boeing);
}

TEST(metis_graph) {
    check_reader("a.graph", write_graph);
}

TEST(petsc_binary) {
    check_reader("a.dat", write_petsc);
}

TEST(plain_vectors) {
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        sample matrix;
        make_sample(seed, false, false, &matrix);
        check_vectors(put_sample("v.txt", &matrix, write_plain), matrix.rows, matrix.columns,
                      matrix.values);
    }
}

/* Reads the sample as vectors too, and writes both. */
static void check_writer(sample *matrix, const hsp_rows *rows, const char *name) {
    const char *path = scratch_path(name);
    assert_ok(hsp_rows_write(rows, path));
    check_matrix(path, matrix->rows, matrix->columns, matrix->entries, matrix->values);

    int k;
    double *values;
    int64_t original[LARGEST_SAMPLE];
    assert_ok(hsp_rows_read_vectors(rows, HSP_AXIS_ROWS, put_sample("v.txt", matrix, write_plain),
                                    &k, &values));
    hsp_rows_original_indices(rows, HSP_AXIS_ROWS, original);
    for (int64_t row = 0; row < hsp_rows_local_size(rows, HSP_AXIS_ROWS); row++) {
        assert_memory_equal(values + row * k, matrix->values + original[row] * k,
                            (size_t)k * sizeof *values);
    }
    assert_ok(hsp_rows_write_vectors(rows, HSP_AXIS_ROWS, path, k, values));
    check_vectors(path, matrix->rows, matrix->columns, matrix->values);
    free(values);
}

static void write_parts(sample *matrix, FILE *file) {
    for (int row = 0; row < matrix->rows; row++) {
        fprintf(file, "%d\n", draw(matrix, world.ranks));
    }
}

TEST(written_files_use_the_callers_numbering) {
    static const char *const names[] = {"w.mtx", "w.petsc", "w.petsc-int64", "w.petsc-float32",
                                        "w.petsc-int64-float32"};
    for (uint64_t seed = 0; seed < WRITING_SEEDS; seed++) {
        const char *name = names[seed % HSP_COUNT(names)];
        sample matrix;
        make_sample(seed, strstr(name, "float32") != NULL, false, &matrix);
        hsp_rows *rows = load(put_sample("a.mtx", &matrix, write_market));
        check_writer(&matrix, rows, name);
        const char *parts = put_sample("parts", &matrix, write_parts);
        assert_ok(hsp_rows_partition(rows, text("partition-file=%s", parts)));
        check_writer(&matrix, rows, name);
        hsp_rows_destroy(rows);
    }
}

TEST(a_petsc_file_keeps_the_right_hand_side) {
    hsp_rows *rows = load(put_text("a.hb", "t\n4 1 1 0 1\nPUA 3 3 1\n(4I2) (1I2) (3F4.1)\nF   1\n"
                                           " 1 2 2 2\n 3\n 1.5 2.5 3.5\n"));
    const char *parts = put_text("parts", text("%d\n0\n0\n", world.ranks - 1));
    assert_ok(hsp_rows_partition(rows, text("partition-file=%s", parts)));
    int k;
    double *values;
    int64_t original[3];
    assert_ok(hsp_rows_stored_rhs(rows, &k, &values));
    hsp_rows_original_indices(rows, HSP_AXIS_ROWS, original);
    for (int64_t row = 0; row < hsp_rows_local_size(rows, HSP_AXIS_ROWS); row++) {
        assert_true(values[row] == 1.5 + (double)original[row]);
    }
    assert_ok(hsp_rows_write(rows, scratch_path("a.petsc")));
    check_stored_rhs(scratch_path("a.petsc"), 1, (double[]){1.5, 2.5, 3.5});
    free(values);
    hsp_rows_destroy(rows);
}

/* The bytes that this process has read so far, as Linux counts them. */
static int64_t bytes_read(void) {
    char line[64] = "";
    FILE *file = fopen("/proc/self/io", "r");
    if (file == NULL) {
        return -1;
    }
    assert_non_null(fgets(line, sizeof line, file));
    fclose(file);
    return strtoll(line + strlen("rchar:"), NULL, 10);
}

TEST(each_rank_reads_only_its_share_of_a_large_file) {
    if (bytes_read() < 0) {
        skip();
    }
    static const char *const names[] = {"large.mtx", "large.petsc-int64"};
    hsp_rows *made = load("diffusion27:28");
    for (int i = 0; i < HSP_COUNT(names); i++) {
        const char *path = scratch_path(names[i]);
        assert_ok(hsp_rows_write(made, path));
        size_t size;
        free(get_bytes(path, &size));
        const int64_t before = bytes_read();
        hsp_rows *rows = load(path);
        const int64_t share = (int64_t)size / world.ranks;
        const int64_t heads = 1 << 20; /* each of up to three cursors looks for an archive */
        assert_in_range(bytes_read() - before, share * 3 / 4, share + heads);
        check_same_rows(rows, made);
        hsp_rows_destroy(rows);
    }
    hsp_rows_destroy(made);
}

TEST_MAIN(cmocka_unit_test(matrix_market), cmocka_unit_test(harwell_boeing),
          cmocka_unit_test(metis_graph), cmocka_unit_test(petsc_binary),
          cmocka_unit_test(plain_vectors),
          cmocka_unit_test(written_files_use_the_callers_numbering),
          cmocka_unit_test(a_petsc_file_keeps_the_right_hand_side),
          cmocka_unit_test(each_rank_reads_only_its_share_of_a_large_file))
