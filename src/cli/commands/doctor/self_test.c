/* Tests and times the halo exchange. The test matrix is a permutation that makes each rank's y the
 * x of the rank `distance` further on, with the last ranks wrapping round to the first. A product
 * is then one exchange round a ring, and every value that arrives can be checked exactly. */
#include "cli/commands/doctor/doctor.h"

#include "cli/output/json.h"

#include <inttypes.h>
#include <math.h>

enum {
    LONG_MESSAGE = 1 << 20, /* elements */
    CHECKS = 3,
    BATCHES = 5,
    NEAR_RANKS = 8 /* each is checked; beyond them, the distance doubles */
};

typedef struct ring {
    hsp_context *context;
    int rank;
    int source; /* the rank whose x arrives */
    int64_t length;
    hsp_matrix *matrix;
    pool memory;
    double *host;
    void *x;
    void *y;
} ring;

static hsp_status open_ring(ring *made) {
    const int64_t length = made->length;
    int64_t *offsets = pool_host(&made->memory, length + 1, sizeof *offsets);
    int64_t *columns = pool_host(&made->memory, length, sizeof *columns);
    made->host = pool_host(&made->memory, length, sizeof(double));
    made->x = pool_device(&made->memory, length, sizeof(double));
    made->y = pool_device(&made->memory, length, sizeof(double));
    TRY(agree(made->memory.status));
    offsets[0] = 0;
    for (int64_t row = 0; row < length; row++) {
        offsets[row + 1] = row + 1;
        columns[row] = made->source * length + row;
        made->host[row] = 1;
    }
    hsp_rows *rows;
    TRY(hsp_rows_from_csr(made->context, length, length, offsets, columns, made->host, &rows));
    const hsp_status status =
        hsp_matrix_create(rows, "format=csr-adaptive precision=f64", &made->matrix);
    hsp_rows_destroy(rows);
    return status;
}

/* A rank that has failed makes all its calls even so, or its neighbours would wait for it. */
static hsp_status multiply(const ring *test, int count) {
    hsp_status status = HSP_OK;
    for (int i = 0; i < count; i++) {
        const hsp_status queued = hsp_spmv(test->matrix, 1, test->x, 0, test->y);
        status = status == HSP_OK ? queued : status;
    }
    TRY(hsp_context_wait(test->context));
    return agree(status);
}

/* Differs for every element and turn, so that a stale or misplaced value shows. */
static double value_of(const ring *test, int owner, int64_t index, int turn) {
    return (double)((owner * test->length + index) * CHECKS + turn + 1);
}

static hsp_status compare(const ring *test, int turn) {
    for (int64_t i = 0; i < test->length; i++) {
        const double sent = value_of(test, test->source, i, turn);
        if (test->host[i] != sent) {
            return fail(HSP_ERROR_SYSTEM,
                        "the halo test failed: value %" PRId64 " of %" PRId64
                        " left rank %d as %.17g and reached rank %d as %.17g",
                        i + 1, test->length, test->source, sent, test->rank, test->host[i]);
        }
    }
    return HSP_OK;
}

static hsp_status check_ring(const ring *test) {
    const size_t bytes = test->length * sizeof(double);
    for (int turn = 0; turn < CHECKS; turn++) {
        for (int64_t i = 0; i < test->length; i++) {
            test->host[i] = value_of(test, test->rank, i, turn);
        }
        TRY(agree(hsp_copy(test->context, test->x, test->host, bytes)));
        TRY(multiply(test, 1));
        TRY(agree(hsp_copy(test->context, test->host, test->y, bytes)));
        TRY(agree(compare(test, turn)));
    }
    return HSP_OK;
}

/* The slowest rank's time per product, in the best batch. Batches grow until they take 10 ms. */
static hsp_status time_ring(const ring *test, double *seconds) {
    *seconds = INFINITY;
    for (int count = 1, batches = 0; batches < BATCHES;) {
        const double start = MPI_Wtime();
        TRY(multiply(test, count));
        const double elapsed = largest_of_ranks(MPI_Wtime() - start);
        *seconds = fmin(*seconds, elapsed / count);
        if (elapsed < 0.01) {
            count *= 2;
        } else {
            batches++;
        }
    }
    return HSP_OK;
}

/* Also times the ring, unless seconds is NULL. */
static hsp_status try_ring(const session *run, int source, int64_t length, double *seconds) {
    ring test = {.context = run->context,
                 .rank = run->rank,
                 .source = source,
                 .length = length,
                 .memory = {.context = run->context}};
    hsp_status status = open_ring(&test);
    if (status == HSP_OK) {
        status = check_ring(&test);
    }
    if (status == HSP_OK && seconds != NULL) {
        status = time_ring(&test, seconds);
    }
    failure_note(status);
    hsp_matrix_destroy(test.matrix);
    pool_release(&test.memory);
    return status;
}

static hsp_status measure_ring(const session *run, int ranks, int distance, cJSON *rings) {
    const int source = (run->rank + distance) % ranks;
    double short_time = 0;
    double long_time = 0;
    TRY(try_ring(run, source, 1, &short_time));
    TRY(try_ring(run, source, LONG_MESSAGE, &long_time));
    cJSON *entry = cJSON_CreateObject();
    cJSON_AddNumberToObject(entry, "distance", distance);
    cJSON_AddNumberToObject(entry, "latency_us", 1e6 * short_time);
    cJSON_AddNumberToObject(entry, "bytes_per_second", LONG_MESSAGE * sizeof(double) / long_time);
    if (!cJSON_AddItemToArray(rings, entry)) {
        cJSON_Delete(entry);
    }
    return HSP_OK;
}

hsp_status test_halo(session *run, int ranks) {
    cJSON *outcome = cJSON_AddObjectToObject(run->result, "halo_test");
    cJSON_AddFalseToObject(outcome, "passed");
    cJSON *rings = cJSON_AddArrayToObject(outcome, "rings");
    for (int distance = 0; distance < ranks; distance += distance < NEAR_RANKS ? 1 : distance) {
        TRY(try_ring(run, (run->rank + distance) % ranks, 1000, NULL));
    }
    /* Time two links. The next rank is usually on the same node. In a job of several nodes, the
     * rank half way round is on another. */
    if (ranks > 1) {
        TRY(measure_ring(run, ranks, 1, rings));
    }
    if (ranks > 3) {
        TRY(measure_ring(run, ranks, ranks / 2, rings));
    }
    cJSON_DeleteItemFromObjectCaseSensitive(outcome, "passed");
    cJSON_AddTrueToObject(outcome, "passed");
    return HSP_OK;
}
