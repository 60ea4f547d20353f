/* A rank's host memory while a matrix is loaded, partitioned and set up. The strict device maps its
 * memory, so the heap holds just what would be on the host beside a GPU. */
#include "support/heap.h"
#include "support/oracle.h"

#include "base/arithmetic.h"

#include <omp.h>

/* The fullest rank's peak, over a rank's share of CSR at 12 bytes per entry and 4 per row. */
static double peak_in_shares(const char *source, const char *partitioner, const char *format) {
    const long before = heap.bytes;
    heap.most_bytes = before;
    hsp_rows *rows;
    hsp_matrix *matrix;
    assert_ok(hsp_rows_load(world.context, source, &rows));
    assert_ok(hsp_rows_partition(rows, text("partitioner=%s", partitioner)));
    assert_ok(hsp_matrix_create(rows, text("format=%s", format), &matrix));
    const int64_t whole =
        12 * hsp_rows_global_entries(rows) + 4 * hsp_rows_global_size(rows, HSP_AXIS_ROWS);
    hsp_matrix_destroy(matrix);
    hsp_rows_destroy(rows);

    long peak = heap.most_bytes - before;
    MPI_Allreduce(MPI_IN_PLACE, &peak, 1, MPI_LONG, MPI_MAX, MPI_COMM_WORLD);
    return (double)peak * world.ranks / (double)whole;
}

TEST(the_peak_is_under_four_times_the_share_of_csr) {
    static const char *const cases[][3] = {
        {"poisson2d:400", "box", "auto"},   {"poisson2d:400", "box", "hyb"},
        {"diffusion7:48", "block", "auto"}, {"diffusion7:48", "box", "auto"},
        {"diffusion7:48", "box", "packed"}, {"diffusion7:48", "box", "cmrs"},
        {"elasticity:16", "box", "auto"},   {"cloud:32", "block", "auto"},
        {"rmat:15", "block", "auto"},       {"rmat:15", "block", "packed"}};
    omp_set_num_threads(1); /* the heap's counters are not atomic */
    double worst = 0;
    for (int i = 0; i < HSP_COUNT(cases); i++) {
        const double shares = peak_in_shares(cases[i][0], cases[i][1], cases[i][2]);
        print_message("%s, %s, %s: %.2f shares\n", cases[i][0], cases[i][1], cases[i][2], shares);
        assert_true(shares > 1);
        worst = HSP_MAX(worst, shares);
    }
    assert_true(worst < 4);
}

TEST_MAIN(cmocka_unit_test(the_peak_is_under_four_times_the_share_of_csr))
