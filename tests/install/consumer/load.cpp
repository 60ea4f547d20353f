// A user's C++ program. It includes mpi.h first, so HaloSparse's header has no say in what that
// declares.
#include <mpi.h>

#include <halosparse.h>
#include <iostream>

int main(int argc, char **argv) {
    int provided = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    hsp_context *context = nullptr;
    hsp_rows *rows = nullptr;
    const bool loaded = hsp_context_create(MPI_COMM_WORLD, "device=cpu", &context) == HSP_OK &&
                        hsp_rows_load(context, "poisson2d:8", &rows) == HSP_OK;
    std::cout << (loaded ? hsp_version() : hsp_last_error()) << '\n';
    hsp_rows_destroy(rows);
    hsp_context_destroy(context);
    MPI_Finalize();
    return loaded ? 0 : 1;
}
