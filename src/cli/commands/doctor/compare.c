/* Tests and times the transport in use beside a rival, each in a context of its own. Multigrid is
 * the judge, since its many small exchanges are where they differ most. */
#include "cli/commands/doctor/doctor.h"

#include "cli/output/json.h"

#include <math.h>
#include <string.h>

enum {
    GPU_EDGE = 96, /* of a rank's share of the grid */
    CPU_EDGE = 16,
    SOLVES = 4,
    TIME_LIMIT = 60
};

/* A change is advised only if it wins by more than timings scatter. */
#define CLEAR_WIN 0.95

static bool is_on_gpu(const session *run) {
    return strcmp(json_text(run->result, "device"), "cuda") == 0;
}

static hsp_status set_up_multigrid(session *trial, int edge) {
    char source[64];
    snprintf(source, sizeof source, "poisson3d:%d", edge);
    TRY(hsp_rows_load(trial->context, source, &trial->rows));
    TRY(hsp_rows_partition(trial->rows, "partitioner:=box"));
    TRY(hsp_matrix_create(trial->rows, "precision:=f64 crsd-compile:=wait", &trial->matrix));
    return hsp_solver_create(trial->matrix, "method:=cg precond:=amg", &trial->solver);
}

/* The first solve includes set-up, and is not the best. */
static hsp_status time_multigrid(session *trial) {
    const int64_t rows = hsp_rows_local_size(trial->rows, HSP_AXIS_ROWS);
    double *ones = pool_host(&trial->memory, rows, sizeof *ones);
    void *b = pool_device(&trial->memory, rows, sizeof *ones);
    void *x = pool_device(&trial->memory, rows, sizeof *ones);
    TRY(agree(trial->memory.status));
    for (int64_t row = 0; row < rows; row++) {
        ones[row] = 1;
    }
    TRY(agree(hsp_copy(trial->context, b, ones, rows * sizeof *ones)));
    double best = INFINITY;
    for (int solve = 0; solve < SOLVES; solve++) {
        const double start = MPI_Wtime();
        TRY(agree(hsp_solve(trial->solver, b, x)));
        best = fmin(best, largest_of_ranks(MPI_Wtime() - start));
    }
    cJSON_AddNumberToObject(trial->result, "solve_ms", 1e3 * best);
    return HSP_OK;
}

static hsp_status examine(const session *run, session *trial, const char *transport, int ranks) {
    const size_t size = strlen(run->given->options) + 128;
    char *options = pool_host(&trial->memory, (int64_t)size, 1);
    TRY(agree(trial->memory.status));
    snprintf(options, size, "%s transport:=%s timeout:=%d phases:=off", run->given->options,
             transport, TIME_LIMIT);
    TRY(hsp_context_create(MPI_COMM_WORLD, options, &trial->context));
    trial->memory.context = trial->context;
    TRY(test_halo(trial, ranks));
    TRY(set_up_multigrid(trial, (int)((is_on_gpu(run) ? GPU_EDGE : CPU_EDGE) * cbrt(ranks))));
    return time_multigrid(trial);
}

/* A transport that fails here is a finding, and the doctor goes on. Returns its time, or NaN. */
static double try_transport(const session *run, const char *transport, int ranks, cJSON *trials) {
    session trial = {.rank = run->rank, .result = cJSON_AddObjectToObject(trials, transport)};
    const hsp_status status = agree(examine(run, &trial, transport, ranks));
    if (status != HSP_OK) {
        cJSON_AddStringToObject(trial.result,
                                status == HSP_ERROR_UNAVAILABLE ? "unavailable" : "failed",
                                failure_message());
        failure_clear();
    }
    const double time = json_number(trial.result, "solve_ms");
    trial.result = NULL; /* it stays in the list */
    session_close(&trial);
    return time;
}

/* peer, or if that is in use, what auto takes in its place. Only rank 0 knows what is missing. */
static const char *find_rival(const session *run, const char *in_use) {
    if (strcmp(in_use, "peer") != 0) {
        return "peer";
    }
    const bool suits_nccl = is_on_gpu(run) && !cJSON_IsTrue(json_item(run->result, "shared_gpu"));
    const bool lacks_nccl = json_item(json_item(run->result, "unavailable"), "transport=nccl");
    return largest_of_ranks(!suits_nccl || lacks_nccl) > 0 ? "mpi" : "nccl";
}

void compare_transports(session *run, int ranks) {
    const char *in_use = json_text(run->result, "transport");
    const char *rival = find_rival(run, in_use);
    cJSON *trials = cJSON_AddObjectToObject(run->result, "transport_trials");
    const double time = try_transport(run, in_use, ranks, trials);
    const double rival_time = try_transport(run, rival, ranks, trials);
    if (isfinite(time) || isfinite(rival_time)) {
        const bool changes = isnan(time) || rival_time < CLEAR_WIN * time;
        cJSON_AddStringToObject(run->result, "advised_transport", changes ? rival : in_use);
    }
}
