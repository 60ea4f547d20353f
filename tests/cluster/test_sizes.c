/* Indices past 2^31, in arrays of which only a few pages are touched; and a rank's limits. */
#include "support/oracle.h"

#define TWO_TO_31 (INT64_C(1) << 31)

enum {
    ROWS = 129, /* at the largest row-major stride, the last starts at 2^31 */
    K = 3
};

/* Skips the test where some rank's device will not promise so much. */
static float *reserve(int64_t count) {
    void *memory = NULL;
    int got = hsp_alloc(world.context, count * sizeof(float), &memory) == HSP_OK;
    MPI_Allreduce(MPI_IN_PLACE, &got, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
    if (!got) {
        hsp_free(world.context, memory);
        skip();
    }
    return memory;
}

static void put(float *place, int64_t value) {
    assert_ok(hsp_copy(world.context, place, &(float){(float)value}, sizeof *place));
}

static void expect(const float *place, int64_t value) {
    float found;
    assert_ok(hsp_copy(world.context, &found, place, sizeof found));
    assert_true(found == (float)value);
}

/* Row i has a 1 in this rank's column width - ROWS + i, and a 100 in the next rank's. */
static hsp_matrix *make_ring(int64_t width) {
    int64_t offsets[ROWS + 1] = {0};
    int64_t columns[2 * ROWS];
    double values[2 * ROWS];
    for (int entry = 0; entry < 2 * ROWS; entry++) {
        const int owner = (world.rank + entry % 2) % world.ranks;
        offsets[entry / 2 + 1] = entry + 1;
        columns[entry] = (owner + 1) * width - ROWS + entry / 2;
        values[entry] = entry % 2 ? 100 : 1;
    }
    hsp_rows *rows;
    hsp_matrix *matrix;
    assert_ok(hsp_rows_from_csr(world.context, ROWS, width, offsets, columns, values, &rows));
    assert_ok(hsp_matrix_create(rows, "format=csr-adaptive precision=f32", &matrix));
    hsp_rows_destroy(rows);
    return matrix;
}

static int64_t x_of(int rank, int row, int column) {
    return (rank % world.ranks * ROWS + row) * K + column + 1;
}

static int64_t y_of(int row, int column) {
    return x_of(world.rank, row, column) + 100 * x_of(world.rank + 1, row, column);
}

TEST(global_columns_pass_two_to_the_31) {
    const int64_t width = TWO_TO_31 / world.ranks + 1000;
    float *x = reserve(width + ROWS);
    float *y = x + width;
    hsp_matrix *matrix = make_ring(width);
    for (int row = 0; row < ROWS; row++) {
        put(&x[width - ROWS + row], x_of(world.rank, row, 0));
    }
    assert_ok(hsp_spmv(matrix, 1, x, 0, y));
    for (int row = 0; row < ROWS; row++) {
        expect(&y[row], y_of(row, 0));
    }
    hsp_matrix_destroy(matrix);
    hsp_free(world.context, x);
}

TEST(offsets_into_dense_matrices_pass_two_to_the_31) {
    const int64_t count = TWO_TO_31 + 1000;
    float *x = reserve(count);
    float *y = reserve(count);
    hsp_matrix *matrix = make_ring(ROWS);
    for (hsp_layout layout = HSP_ROW_MAJOR; layout <= HSP_COLUMN_MAJOR; layout++) {
        const bool by_rows = layout == HSP_ROW_MAJOR;
        const int64_t ld = TWO_TO_31 / (by_rows ? ROWS - 1 : K - 1);
        const int64_t by_row = by_rows ? ld : 1;
        const int64_t by_column = by_rows ? 1 : ld;
        for (int i = 0; i < ROWS * K; i++) {
            put(&x[i / K * by_row + i % K * by_column], x_of(world.rank, i / K, i % K));
        }
        assert_ok(hsp_spmm(matrix, layout, K, 1, x, ld, 0, y, ld));
        for (int i = 0; i < ROWS * K; i++) {
            expect(&y[i / K * by_row + i % K * by_column], y_of(i / K, i % K));
        }
    }
    hsp_matrix_destroy(matrix);
    hsp_free(world.context, x);
    hsp_free(world.context, y);
}

/* The arrays are far too short for these counts: a refusal must come before they are read. */
TEST(past_a_ranks_limit_the_error_says_how_many_ranks_are_needed) {
    const int64_t many = world.rank == world.ranks - 1 ? INT64_C(10000000000) : 0;
    const int64_t offsets[] = {0, many};
    const int64_t index = 0;
    const double value = 1;
    const char *phrase = "need at least 5 ranks";
    hsp_context *context = world.context;
    hsp_rows *rows;
    assert_fails(hsp_rows_from_csr(context, many, 1, offsets, &index, &value, &rows),
                 HSP_ERROR_INPUT, phrase);
    assert_fails(hsp_rows_from_csr(context, 1, many, offsets, &index, &value, &rows),
                 HSP_ERROR_INPUT, phrase);
    assert_fails(hsp_rows_from_csr(context, 1, 1, offsets, &index, &value, &rows), HSP_ERROR_INPUT,
                 phrase);
    assert_fails(hsp_rows_from_coo(context, 1, 1, many, &index, &index, &value, &rows),
                 HSP_ERROR_INPUT, phrase);
    assert_fails(hsp_rows_load(context, "poisson3d:1100", &rows), HSP_ERROR_INPUT, phrase);
    assert_null(rows);
}

TEST_MAIN(cmocka_unit_test(global_columns_pass_two_to_the_31),
          cmocka_unit_test(offsets_into_dense_matrices_pass_two_to_the_31),
          cmocka_unit_test(past_a_ranks_limit_the_error_says_how_many_ranks_are_needed))
