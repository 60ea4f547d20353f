/* Running out of memory on one rank fails the call on all, and leaks nothing. */
#include "io/pack.h"
#include "support/heap.h"

#include "base/arithmetic.h"
#include "base/status.h"

#include <stdlib.h>

/* A step makes rows, and may make vectors. The caller releases both, whatever it returns. */
typedef hsp_status (*step)(const char *path, hsp_rows **rows, double **values);

static hsp_status just_load(const char *path, hsp_rows **rows, double **values) {
    int k;
    HSP_TRY(hsp_rows_load(world.context, path, rows));
    return hsp_rows_stored_rhs(*rows, &k, values);
}

static hsp_status load_move_and_write(const char *path, hsp_rows **rows, double **values) {
    int k;
    HSP_TRY(hsp_rows_load(world.context, path, rows));
    HSP_TRY(hsp_rows_partition(*rows, text("partition-file=%s/parts", world.scratch)));
    HSP_TRY(hsp_rows_read_vectors(*rows, HSP_AXIS_ROWS, path, &k, values));
    HSP_TRY(hsp_rows_write_vectors(*rows, HSP_AXIS_ROWS, text("%s/x", world.scratch), k, *values));
    return hsp_rows_write(*rows, text("%s/out.petsc", world.scratch));
}

/* With a path, from CSR, and without, from COO: one long row with its columns reversed. */
static hsp_status from_arrays(const char *path, hsp_rows **rows, double **values) {
    (void)values;
    int64_t zeros[100] = {0};
    int64_t columns[100];
    const double entries[100] = {1};
    for (int i = 0; i < 100; i++) {
        columns[i] = 99 - i;
    }
    return path ? hsp_rows_from_csr(world.context, 1, 100, (int64_t[]){0, 100}, columns, entries,
                                    rows)
                : hsp_rows_from_coo(world.context, 1, 100, 100, zeros, columns, entries, rows);
}

/* Rank 0 reads and writes for the others, so its allocations differ from theirs. */
static void fail_each_allocation(step action, const char *path) {
    for (int victim = 0; victim < HSP_MIN(world.ranks, 2); victim++) {
        for (int which = 0, failed = true; failed; which++) {
            const long before = heap.bytes;
            hsp_rows *rows = NULL;
            double *values = NULL;
            heap.countdown = world.rank == victim ? which : -1;
            const hsp_status status = action(path, &rows, &values);
            failed = heap.countdown < 0;
            heap.countdown = -1;
            MPI_Bcast(&failed, 1, MPI_INT, victim, MPI_COMM_WORLD);
            assert_fails(status, failed ? HSP_ERROR_MEMORY : HSP_OK, failed ? "memory" : "");
            free(values);
            hsp_rows_destroy(rows);
            assert_int_equal(heap.bytes, before);
        }
    }
}

#define MATRIX SYMMETRIC "3 3 3\n2 1 5\n1 3 6\n3 3 7\n"

TEST(any_allocation_may_fail) {
    put_text("parts", text("%d\n0\n0\n", world.ranks - 1));
    fail_each_allocation(load_move_and_write, put_text("a.mtx", MATRIX));
    fail_each_allocation(just_load, scratch_path("out.petsc"));
    fail_each_allocation(just_load, put_text("a.graph", "2 1\n2\n1\n"));
    fail_each_allocation(just_load,
                         put_text("a.hb", "t\n4 1 1 0 1\nPUA 2 1 1\n(2I2) (1I2) (2F4.1)\n"
                                          "F   1\n 1 2\n 2\n 1.5 2.5\n"));
    const member members[] = {{"m/m.mtx", MATRIX, 0}, {"m/m_b.mtx", "1\n2\n3\n", 0}, {0}};
    fail_each_allocation(just_load, pack("a.tar.gz", "ustar", "gzip", members));
    fail_each_allocation(just_load, put_text("a.txt", "1 1 2\n2 2 3\n"));
    fail_each_allocation(just_load, put_text("a.00000", "0 0 0 0\n0 0 2.0\n"));
    fail_each_allocation(just_load, put_text("b.txt", "# name: A\n# type: scalar\n2\n"));
    fail_each_allocation(just_load, put_text("b.mtx", GENERAL "1 1 1 1 1\n1 1 2\n1 3\n1 4\n"));
    hsp_rows *rows = load("poisson2d:2");
    assert_ok(hsp_rows_write(rows, scratch_path("a.npz")));
    hsp_rows_destroy(rows);
    fail_each_allocation(just_load, scratch_path("a.npz"));
    fail_each_allocation(from_arrays, "");
    fail_each_allocation(from_arrays, NULL);
}

TEST_MAIN(cmocka_unit_test(any_allocation_may_fail))
