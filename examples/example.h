/* What the examples share. They end the job at the first error. */
#ifndef EXAMPLE_H
#define EXAMPLE_H

#include <halosparse.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static inline void check(hsp_status status) {
    if (status != HSP_OK) {
        fprintf(stderr, "%s\n", hsp_last_error());
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
}

static inline void *allocate(int64_t count, size_t size) {
    void *memory = calloc(count + 1, size);
    if (memory == NULL) {
        perror("calloc");
        abort();
    }
    return memory;
}

/* A copy of a host array in the device's memory. hsp_free releases it. */
static inline double *to_device(hsp_context *context, const double *host, int64_t count) {
    void *memory;
    check(hsp_alloc(context, count * sizeof *host, &memory));
    check(hsp_copy(context, memory, host, count * sizeof *host));
    return memory;
}

static inline double sum_over_ranks(double part) {
    MPI_Allreduce(MPI_IN_PLACE, &part, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    return part;
}

static inline int world_rank(void) {
    int rank;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    return rank;
}

/* Where a rank's share of the rows begins. */
static inline int64_t first_row(int64_t rows, int rank) {
    int ranks;
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    return rows * rank / ranks;
}

#endif
