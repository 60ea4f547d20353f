/* The exact inverse as a preconditioner. Rank 0 gathers the matrix and factorises it, and each
 * application takes r there and brings z back. The method around it refines that solution.
 *
 * Small pivots are raised at first, which a few iterations mostly make up for. If they do not, the
 * matrix is factorised again with those pivots delayed. */
#include "base/memory_limits.h"
#include "operator/traits.h"
#include "precond/lu/gather.h"
#include "precond/precond.h"

/* A factorisation is cheap if it takes seconds at most, or no longer than a few thousand products.
 * A matrix with more entries than the last figure is not even analysed to find out. */
#define CHEAP_OPERATIONS 1e10
#define CHEAP_OPERATIONS_PER_ENTRY 2e4
#define CHEAP_ENTRIES 20000000

/* Delayed pivots can gather in one dense block, whose cost is the cube of their number. */
#define MOST_DELAYED_PIVOTS 2000

typedef struct lu {
    hsp_arena arena; /* holds the triplets and MUMPS's instance */
    hsp_triplets whole;
    hsp_factors factors;
    hsp_pivoting pivoting;

    /* For k columns of doubles. */
    hsp_arena vector_arena;
    hsp_exchange_plan plans[2]; /* to rank 0, and back */
    hsp_staging stagings[2];
    void *pinned; /* this rank's rows in the matrix's precision */
    double *own;
    double *by_rows; /* all rows, on rank 0 */
    double *by_columns;
} lu;

static const hsp_team *team_of(const hsp_precond *precond) {
    return &precond->matrix->context->team;
}

static hsp_status refuse(hsp_status status) {
    return status ? hsp_fail(status, "precond=lu cannot be used: %s", hsp_last_error()) : HSP_OK;
}

static hsp_status analyse(hsp_precond *precond) {
    const hsp_split *split = &precond->matrix->split;
    const hsp_team *team = team_of(precond);
    const int64_t entries =
        hsp_team_sum(team, (int64_t)split->local.entries + split->remote.csr.entries);
    if (split->global_rows >= INT32_MAX) {
        return refuse(hsp_fail(HSP_ERROR_DECLINED, "the matrix has too many rows for one rank"));
    }
    if (precond->ops == &hsp_cheap_lu_precond && entries > CHEAP_ENTRIES) {
        return hsp_fail(HSP_ERROR_DECLINED, "the matrix is too large to factorise cheaply");
    }
    return refuse(hsp_agree(team, team->rank == 0 ? hsp_mumps_load() : HSP_OK));
}

static void release_vectors(hsp_precond *precond) {
    lu *state = precond->state;
    hsp_team_release(team_of(precond), &state->stagings[0].arena);
    hsp_team_release(team_of(precond), &state->stagings[1].arena);
    hsp_team_release(team_of(precond), &state->vector_arena);
}

static hsp_status reserve(hsp_precond *precond) {
    lu *state = precond->state;
    const hsp_team *team = team_of(precond);
    const int32_t rows = precond->matrix->split.local.rows;
    const size_t row_bytes = precond->k * sizeof(double);
    hsp_arena *arena = &state->vector_arena;
    release_vectors(precond);
    HSP_TRY(hsp_plan_gather(team, rows, arena, &state->plans[0]));
    state->plans[1] = hsp_plan_of_replies(&state->plans[0]);
    const int64_t gathered = hsp_peers_total(&state->plans[0].receive);
    state->own = hsp_arena_take(arena, rows, row_bytes);
    state->by_rows = hsp_arena_take(arena, gathered, row_bytes);
    state->by_columns = hsp_arena_take(arena, gathered, row_bytes);
    state->pinned = hsp_pool_take_pinned(&precond->vectors, rows, row_bytes);
    hsp_status status = arena->status ? arena->status : precond->vectors.status;
    for (int way = 0; way < 2 && status == HSP_OK; way++) {
        status = hsp_staging_reserve(team, &state->plans[way], row_bytes, &state->stagings[way]);
    }
    return hsp_agree(team, status);
}

static hsp_status check_cost(const hsp_precond *precond) {
    const lu *state = precond->state;
    const hsp_factors *factors = &state->factors;
    const double cheap =
        fmax(CHEAP_OPERATIONS, CHEAP_OPERATIONS_PER_ENTRY * (double)state->whole.count);
    if (precond->ops == &hsp_cheap_lu_precond && factors->operations > cheap) {
        return hsp_fail(HSP_ERROR_DECLINED, "factorising would take %.1e operations",
                        factors->operations);
    }
    hsp_memory_limit limits[HSP_LIMITS];
    hsp_read_memory_limits("", limits);
    for (int i = 0; i < HSP_LIMITS; i++) {
        if (factors->bytes > limits[i].bytes) {
            return refuse(hsp_fail(HSP_ERROR_MEMORY,
                                   "its factors need %.3g GB on one rank, and %.3g GB are at hand",
                                   (double)factors->bytes / 1e9, (double)limits[i].bytes / 1e9));
        }
    }
    return HSP_OK;
}

/* On rank 0. New values keep the order that the first ones were given. */
static hsp_status factorise(hsp_precond *precond) {
    lu *state = precond->state;
    if (state->whole.count == 0) {
        return refuse(hsp_fail(HSP_ERROR_INPUT, "the matrix has no entries"));
    }
    if (state->factors.instance == NULL) {
        HSP_TRY(refuse(hsp_mumps_analyse(&state->factors, &state->arena, &state->whole)));
        HSP_TRY(check_cost(precond));
    }
    return refuse(hsp_mumps_factorise(&state->factors, state->pivoting));
}

static void release_factors(lu *state) {
    hsp_mumps_release(&state->factors);
    hsp_arena_release(&state->arena);
    state->whole = (hsp_triplets){0};
}

static hsp_status update(hsp_precond *precond, const hsp_diagonal_survey *survey) {
    (void)survey;
    lu *state = precond->state;
    const hsp_team *team = team_of(precond);
    hsp_traits traits;
    HSP_TRY(hsp_measure_traits(precond->matrix, &traits));
    if (!traits.finite) {
        return refuse(hsp_fail(HSP_ERROR_INPUT, "the matrix holds a NaN or an Inf"));
    }
    const bool symmetric = traits.symmetric && !traits.lone_rows_differ;
    if (symmetric != state->whole.symmetric) {
        release_factors(state);
        state->whole.symmetric = symmetric;
    }
    HSP_TRY(hsp_gather_triplets(precond->matrix, &state->arena, &state->whole));
    HSP_TRY(hsp_agree(team, team->rank == 0 ? HSP_LONG_WORK(team, factorise(precond)) : HSP_OK));
    hsp_factors *factors = &state->factors;
    HSP_TRY(hsp_team_broadcast(team, &factors->entries, sizeof(int64_t), 0));
    HSP_TRY(hsp_team_broadcast(team, &factors->replaced_pivots, sizeof(int64_t), 0));
    const bool raises = state->pivoting == HSP_RAISE_PIVOTS;
    precond->raised_pivots = raises && factors->replaced_pivots > 0;
    precond->found_singular = !raises && factors->replaced_pivots > 0;
    precond->can_strengthen = raises && factors->replaced_pivots <= MOST_DELAYED_PIVOTS;
    return HSP_OK;
}

static void strengthen(hsp_precond *precond) {
    lu *state = precond->state;
    state->pivoting = HSP_DELAY_PIVOTS;
    precond->version = -1;
}

/* On rank 0. A failure turns z into NaN, which stops every rank at the next sum. */
static void solve(hsp_precond *precond) {
    const lu *state = precond->state;
    const int64_t rows = state->whole.size;
    const int k = precond->k;
    for (int64_t i = 0; i < rows * k; i++) {
        state->by_columns[i % k * rows + i / k] = state->by_rows[i];
    }
    const hsp_status status =
        HSP_LONG_WORK(team_of(precond), hsp_mumps_solve(&state->factors, k, state->by_columns));
    if (status != HSP_OK) {
        hsp_context_postpone(precond->matrix->context, status);
    }
    for (int64_t i = 0; i < rows * k; i++) {
        state->by_rows[i] = status ? NAN : state->by_columns[i % k * rows + i / k];
    }
}

static void apply(hsp_precond *precond, const void *r, void *z, const int *stop) {
    const lu *state = precond->state;
    const hsp_team *team = team_of(precond);
    hsp_device *device = precond->pool.device;
    const bool single = hsp_is_single(precond->matrix);
    const int64_t count = (int64_t)precond->matrix->split.local.rows * precond->k;
    const size_t bytes = count * hsp_operator_element_size(precond->matrix);
    if (hsp_precond_await_stop(precond, stop)) {
        return;
    }
    hsp_device_transfer(device, state->pinned, r, bytes);
    for (int64_t i = 0; i < count; i++) {
        state->own[i] = load_element(state->pinned, i, single);
    }
    if (hsp_staging_deliver(team, &state->stagings[0], state->own, state->by_rows) == HSP_OK &&
        team->rank == 0) {
        solve(precond);
    }
    hsp_staging_deliver(team, &state->stagings[1], state->by_rows, state->own);
    for (int64_t i = 0; i < count; i++) {
        store_element(state->pinned, i, single, state->own[i]);
    }
    hsp_device_transfer(device, z, state->pinned, bytes);
}

static void report(const hsp_precond *precond, cJSON *object) {
    const lu *state = precond->state;
    cJSON *factors = cJSON_AddObjectToObject(object, "lu");
    cJSON_AddBoolToObject(factors, "symmetric", state->whole.symmetric);
    cJSON_AddNumberToObject(factors, "entries", (double)state->factors.entries);
    cJSON_AddNumberToObject(factors, "replaced_pivots", (double)state->factors.replaced_pivots);
}

static void release(hsp_precond *precond) {
    release_factors(precond->state);
    release_vectors(precond);
}

#define LU_OPS                                                                                     \
    {                                                                                              \
        .name = "lu", .waits = true, .direct = true, .state_size = sizeof(lu), .analyse = analyse, \
        .reserve = reserve, .update = update, .apply = apply, .report = report,                    \
        .strengthen = strengthen, .release = release,                                              \
    }

const hsp_precond_ops hsp_lu_precond = LU_OPS;
const hsp_precond_ops hsp_cheap_lu_precond = LU_OPS;
