/* How much memory loading takes on a rank. */
#include "io/pack.h"
#include "support/heap.h"

#include "base/arithmetic.h"

#include <omp.h>

static long peak_of_load(hsp_context *context, const char *path, hsp_rows **rows) {
    const long before = heap.bytes;
    heap.most_bytes = before;
    assert_ok(hsp_rows_load(context, path, rows));
    return heap.most_bytes - before;
}

TEST(no_rank_holds_the_whole_matrix) {
    static const char *const names[] = {"large.petsc", "large.mtx", "large.npz"};
    omp_set_num_threads(1); /* a batch grows with the threads */
    hsp_context *alone;
    assert_ok(hsp_context_create(MPI_COMM_SELF, "device=cpu", &alone));
    hsp_rows *made = load("diffusion27:32");
    long whole = 0;
    for (int i = 0; i < HSP_COUNT(names); i++) {
        const char *paths[2] = {scratch_path(names[i])};
        assert_ok(hsp_rows_write(made, paths[0]));
        paths[1] = compress_file(paths[0], "large.zst", "zstd");
        hsp_rows *rows;
        if (world.rank == 0 && i == 0) {
            whole = peak_of_load(alone, paths[0], &rows);
            hsp_rows_destroy(rows);
        }
        MPI_Bcast(&whole, 1, MPI_LONG, 0, MPI_COMM_WORLD);
        for (int packed = 0; packed < 2; packed++) {
            assert_in_range(peak_of_load(world.context, paths[packed], &rows), 1,
                            2 * whole / world.ranks);
            check_same_rows(rows, made);
            hsp_rows_destroy(rows);
        }
    }
    hsp_rows_destroy(made);
    hsp_context_destroy(alone);
}

TEST_MAIN(cmocka_unit_test(no_rank_holds_the_whole_matrix))
