/* A rank's host memory while a matrix is loaded, partitioned and set up. The strict device maps its
 * memory, so the heap holds just what would be on the host beside a GPU. */
#include "support/heap.h"
#include "support/oracle.h"

#include "base/arithmetic.h"

#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Returns the bytes that are held already, which do not count. */
static long start_watching(void) {
    omp_set_num_threads(1); /* each thread has buffers of its own */
    heap.most_bytes = heap.bytes;
    return heap.bytes;
}

static long take_peak(long before) {
    long peak = heap.most_bytes - before;
    MPI_Allreduce(MPI_IN_PLACE, &peak, 1, MPI_LONG, MPI_MAX, MPI_COMM_WORLD);
    heap.most_bytes = heap.bytes;
    return peak;
}

/* Partitions the rows, sets up every format that takes them, and destroys them. Peaks are the
 * fullest rank's, over a rank's share of CSR at 12 bytes per entry and 4 per row. */
static void check_peaks(const char *name, hsp_rows *rows, long before, const char *partitioner) {
    const double share = (12.0 * (double)hsp_rows_global_entries(rows) +
                          4.0 * (double)hsp_rows_global_size(rows, HSP_AXIS_ROWS)) /
                         world.ranks;
    assert_ok(hsp_rows_partition(rows, text("partitioner=%s", partitioner)));
    const double loading = (double)take_peak(before) / share;
    double automatic = 0;
    double worst = 0;
    const char *largest = NULL;
    FOR_EACH_CHOICE(format) {
        hsp_matrix *matrix;
        const hsp_status status = hsp_matrix_create(rows, text("format=%s", format), &matrix);
        assert_true(status == HSP_OK || status == HSP_ERROR_DECLINED ||
                    status == HSP_ERROR_UNAVAILABLE);
        hsp_matrix_destroy(matrix);
        const double shares = (double)take_peak(before) / share;
        automatic = status == HSP_OK && strcmp(format, "auto") == 0 ? shares : automatic;
        largest = shares > worst ? format : largest;
        worst = HSP_MAX(worst, shares);
    }
    hsp_rows_destroy(rows);
    if (world.rank == 0) {
        print_message("%s, %s: rows %.2f, auto %.2f, %s %.2f\n", name, partitioner, loading,
                      automatic, largest, worst);
    }
    assert_true(loading > 1 && automatic > 1);
    assert_true(loading < 4 && worst < 4);
}

static void check_source(const char *name, const char *source, const char *partitioner) {
    const long before = start_watching();
    hsp_rows *rows;
    assert_ok(hsp_rows_load(world.context, source, &rows));
    check_peaks(name, rows, before, partitioner);
}

TEST(generators_peak_under_four_shares) {
    static const char *const cases[][2] = {{"poisson2d:400", "box"}, {"diffusion7:48", "block"},
                                           {"diffusion7:48", "box"}, {"elasticity:16", "box"},
                                           {"cloud:32", "block"},    {"rmat:15", "block"}};
    for (int i = 0; i < HSP_COUNT(cases); i++) {
        check_source(cases[i][0], cases[i][0], cases[i][1]);
    }
}

/* On many ranks, nearly every entry has a ghost of its own. */
TEST(a_scattered_matrix_peaks_under_four_shares) {
    check_source("cloud-shuffled:56", "cloud-shuffled:56", "block");
}

/* Large enough that the reader's buffers are a small part. */
TEST(files_peak_under_four_shares) {
    static const char *const cases[][3] = {{"diffusion7:64", "grid.mtx", "box"},
                                           {"diffusion7:64", "grid.petsc", "box"},
                                           {"rmat:17", "graph.mtx", "block"}};
    for (int i = 0; i < HSP_COUNT(cases); i++) {
        const char *path = text("%s/%s", world.scratch, cases[i][1]);
        hsp_rows *rows;
        assert_ok(hsp_rows_load(world.context, cases[i][0], &rows));
        assert_ok(hsp_rows_write(rows, path));
        hsp_rows_destroy(rows);
        check_source(cases[i][1], path, cases[i][2]);
    }
}

/* The first part of the file's bytes has most of its entries. */
TEST(a_file_of_uneven_lines_peaks_under_four_shares) {
    enum {
        ROWS = 200000,
        ENTRIES = 8 * ROWS
    };
    const char *path = text("%s/uneven.mtx", world.scratch);
    if (world.rank == 0) {
        FILE *file = fopen(path, "w");
        fprintf(file, "%%%%MatrixMarket matrix coordinate real general\n%d %d %d\n", ROWS, ROWS,
                ENTRIES);
        for (int i = 0; i < ENTRIES; i++) {
            fprintf(file, "%d %d %.*f\n", i / 8 + 1, (i / 8 + i % 8) % ROWS + 1,
                    i < ENTRIES / 2 ? 0 : 30, 1.0);
        }
        assert_int_equal(fclose(file), 0);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    check_source("uneven.mtx", path, "block");
}

/* The list is of the transpose, so some of its entries are for other ranks. */
TEST(arrays_peak_under_four_shares) {
    hsp_rows *given;
    assert_ok(hsp_rows_load(world.context, "poisson2d:400", &given));
    const int64_t size = hsp_rows_local_size(given, HSP_AXIS_ROWS);
    const int64_t *offsets;
    const int64_t *columns;
    const double *values;
    hsp_rows_view(given, &offsets, &columns, &values);
    int64_t *owners = checked_array(offsets[size], sizeof *owners);
    for (int64_t row = 0; row < size; row++) {
        for (int64_t entry = offsets[row]; entry < offsets[row + 1]; entry++) {
            owners[entry] = hsp_rows_first_index(given, HSP_AXIS_ROWS) + row;
        }
    }
    static const char *const partitioners[] = {"block", "box"};
    for (int i = 0; i < HSP_COUNT(partitioners); i++) {
        hsp_rows *rows;
        long before = start_watching();
        assert_ok(hsp_rows_from_csr(world.context, size, size, offsets, columns, values, &rows));
        check_peaks("CSR", rows, before, partitioners[i]);
        before = start_watching();
        assert_ok(hsp_rows_from_coo(world.context, size, size, offsets[size], columns, owners,
                                    values, &rows));
        check_peaks("COO", rows, before, partitioners[i]);
    }
    free(owners);
    hsp_rows_destroy(given);
}

/* The peak while a matrix is made from arrays on the context's device, over their size as CSR. */
static double peak_from_arrays(const char *device, const char *source, const char *options) {
    hsp_context *context;
    hsp_rows *rows;
    assert_ok(hsp_context_create(MPI_COMM_WORLD, device, &context));
    assert_ok(hsp_rows_load(context, source, &rows));
    const int64_t size = hsp_rows_local_size(rows, HSP_AXIS_ROWS);
    const int64_t *offsets;
    const int64_t *columns;
    const double *values;
    hsp_rows_view(rows, &offsets, &columns, &values);
    const void *given[] = {offsets, columns, values};
    void *arrays[3];
    for (int i = 0; i < 3; i++) {
        const size_t bytes = 8 * (i == 0 ? size + 1 : offsets[size]);
        assert_ok(hsp_alloc(context, bytes, &arrays[i]));
        assert_ok(hsp_copy(context, arrays[i], given[i], bytes));
    }
    double csr = 12.0 * (double)offsets[size] + 4.0 * (double)size;
    MPI_Allreduce(MPI_IN_PLACE, &csr, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    const long before = start_watching();
    hsp_matrix *matrix;
    assert_ok(hsp_matrix_from_csr(context, size, size, arrays[0], arrays[1], arrays[2],
                                  text("index-bits=64 %s", options), &matrix));
    const double peak = (double)take_peak(before) / csr;
    hsp_matrix_destroy(matrix);
    for (int i = 0; i < 3; i++) {
        hsp_free(context, arrays[i]);
    }
    hsp_rows_destroy(rows);
    hsp_context_destroy(context);
    return peak;
}

/* The CPU device's memory is the heap, so there the peak is the device's. */
TEST(device_arrays_stay_off_the_host_and_peak_under_two_and_a_half_shares) {
    static const char *const cases[][2] = {{"diffusion7:96", "format=crsd"},
                                           {"cloud:64", "format=packed"},
                                           {"cloud:64", "format=csr-adaptive"},
                                           {"elasticity:32", "format=csr-binned"}};
    for (int i = 0; i < HSP_COUNT(cases); i++) {
        const double on_host = peak_from_arrays("device=strict", cases[i][0], cases[i][1]);
        const double on_device = peak_from_arrays("device=cpu", cases[i][0], cases[i][1]);
        if (world.rank == 0) {
            print_message("%s, %s: host %.2f, device %.2f\n", cases[i][0], cases[i][1], on_host,
                          on_device);
        }
        assert_true(on_host < 0.25);
        assert_true(on_device > 0.5 && on_device < 2.5);
    }
}

TEST_MAIN(cmocka_unit_test(device_arrays_stay_off_the_host_and_peak_under_two_and_a_half_shares),
          cmocka_unit_test(generators_peak_under_four_shares),
          cmocka_unit_test(a_scattered_matrix_peaks_under_four_shares),
          cmocka_unit_test(files_peak_under_four_shares),
          cmocka_unit_test(a_file_of_uneven_lines_peaks_under_four_shares),
          cmocka_unit_test(arrays_peak_under_four_shares))
