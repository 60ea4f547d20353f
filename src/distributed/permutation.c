#include "distributed/permutation.h"

#include "base/sort.h"
#include "comm/halo.h"
#include "kernels/loops/arrays.h"
#include "kernels/loops/permute.h"
#include "sparse/locality.h"

typedef struct work {
    hsp_arena arena;
    hsp_pool scratch;
    const hsp_split *given;
    int32_t *places;
    int32_t *order;
    const int32_t *ghost_places;
    const int64_t *ghosts; /* the new global indices, ascending */
    int32_t lower_ghosts;
} work;

/* Turns the local indices that other ranks want into their new global ones. */
static hsp_status place_wanted(work *w, int32_t *wanted, int64_t count, int64_t **numbers) {
    hsp_device *device = w->scratch.device;
    *numbers = HSP_ARRAY(&w->arena, int64_t, count);
    const int32_t *asked = HSP_UPLOAD(&w->scratch, wanted, count);
    int32_t *placed = HSP_TAKE(&w->scratch, int32_t, count);
    HSP_TRY(w->arena.status ? w->arena.status : w->scratch.status);
    HSP_FOR(device, gather_indices, count, .from = w->places, .places = asked, .to = placed);
    HSP_TRY(hsp_device_transfer(device, wanted, placed, count * sizeof *placed));
    for (int64_t i = 0; i < count; i++) {
        (*numbers)[i] = w->given->first_row + wanted[i];
    }
    return HSP_OK;
}

static hsp_status sort_ghosts(work *w, const int64_t *renumbered, int32_t count) {
    int64_t *sorted = hsp_arena_copy(&w->arena, renumbered, count * sizeof *sorted);
    int64_t *spare = HSP_ARRAY(&w->arena, int64_t, count);
    int32_t *places = HSP_ARRAY(&w->arena, int32_t, count);
    HSP_TRY(w->arena.status);
    hsp_sort_keys(sorted, spare, count);
    for (int32_t ghost = 0; ghost < count; ghost++) {
        places[ghost] = first_key_at_least(sorted, count, renumbered[ghost]);
    }
    w->lower_ghosts = first_key_at_least(sorted, count, w->given->first_column);
    w->ghosts = HSP_UPLOAD(&w->scratch, sorted, count);
    w->ghost_places = HSP_UPLOAD(&w->scratch, places, count);
    return w->scratch.status;
}

/* Collective, and agreed. Asks the owners of the ghosts where those have gone. */
static hsp_status follow_ghosts(work *w) {
    const hsp_split *given = w->given;
    const hsp_team *team = given->team;
    const int32_t count = given->remote.csr.width;
    hsp_exchange_plan replies;
    int32_t *wanted = NULL;
    int64_t *answers = NULL;
    HSP_TRY(hsp_request_ghosts(team, given->column_starts, given->ghosts, count, &w->arena,
                               &replies, &w->arena, &wanted));
    int64_t *renumbered = HSP_ARRAY(&w->arena, int64_t, count);
    HSP_TRY(hsp_agree(team, place_wanted(w, wanted, hsp_peers_total(&replies.send), &answers)));
    HSP_TRY(hsp_deliver(team, &replies, answers, renumbered, sizeof *answers));
    return hsp_agree(team, sort_ghosts(w, renumbered, count));
}

/* The permuted rows, as a caller would give them. */
static hsp_status write_arrays(work *w, hsp_csr_arrays *arrays) {
    const hsp_split *given = w->given;
    hsp_device *device = w->scratch.device;
    const hsp_parts parts = {given->local, given->remote.csr, given->remote.rows};
    const int32_t rows = given->local.rows;
    const bool wide = given->global_columns > INT32_MAX;
    int32_t *offsets = HSP_TAKE(&w->scratch, int32_t, rows + 1);
    void *columns = hsp_pool_take(&w->scratch, parts.local.entries + parts.remote.entries,
                                  wide ? sizeof(int64_t) : sizeof(int32_t));
    int32_t *spare = HSP_TAKE(&w->scratch, int32_t, parts.local.entries);
    HSP_TRY(w->scratch.status);
    HSP_FOR(device, measure_placed_rows, rows, .parts = parts, .places = w->places,
            .order = w->order, .lengths = offsets);
    HSP_SCAN(device, offsets, rows);
    HSP_FOR_LANES(device, renumber_rows, rows, 2 * hsp_mean_length(&given->local), .parts = parts,
                  .places = w->places, .ghost_places = w->ghost_places, .ghosts = w->ghosts,
                  .lower_ghosts = w->lower_ghosts, .first_column = given->first_column,
                  .offsets = offsets, .spare = spare, .columns = columns, .wide = wide);
    hsp_pool_drop(&w->scratch, spare);
    /* A split only asks whether there are values. */
    *arrays = (hsp_csr_arrays){
        .offsets = {.array = offsets}, .columns = {columns, .wide = wide}, .values = columns};
    return HSP_OK;
}

static hsp_status find_places(work *w, int node_size) {
    const hsp_csr *local = &w->given->local;
    w->places = HSP_TAKE(&w->scratch, int32_t, local->rows);
    w->order = HSP_TAKE(&w->scratch, int32_t, local->rows);
    HSP_TRY(w->scratch.status);
    return hsp_order_for_locality(w->scratch.device, local, node_size, w->places);
}

static const int32_t *keep(hsp_pool *pool, const int32_t *array, int32_t count) {
    int32_t *copy = HSP_TAKE(pool, int32_t, count);
    if (copy != NULL) {
        hsp_device_copy(pool->device, copy, array, count * sizeof *copy);
    }
    return copy;
}

static hsp_status order_split(work *w, int node_size, hsp_split *ordered,
                              hsp_permutation *permutation) {
    const hsp_split *given = w->given;
    const hsp_team *team = given->team;
    const int32_t rows = given->local.rows;
    hsp_csr_arrays arrays = {0};
    HSP_TRY(hsp_agree(team, find_places(w, node_size)));
    HSP_TRY(team->size > 1 ? follow_ghosts(w) : HSP_OK);
    HSP_TRY(hsp_agree(team, write_arrays(w, &arrays)));
    HSP_TRY(hsp_split_create(ordered, team, w->scratch.device, rows, rows, &arrays));
    permutation->places = keep(&ordered->pool, w->places, rows);
    permutation->order = keep(&ordered->pool, w->order, rows);
    permutation->ghost_places = keep(&ordered->pool, w->ghost_places, given->remote.csr.width);
    return hsp_agree(team, ordered->pool.status);
}

hsp_status hsp_order_split(const hsp_split *given, int node_size, hsp_split *ordered,
                           hsp_permutation *permutation) {
    work w = {.scratch = {given->pool.device, .kind = HSP_SCRATCH}, .given = given};
    const hsp_status status = order_split(&w, node_size, ordered, permutation);
    hsp_pool_release(&w.scratch);
    hsp_arena_release(&w.arena);
    return status;
}

hsp_status hsp_permute_values(const hsp_split *given, const hsp_split *ordered,
                              const hsp_permutation *permutation, bool back, hsp_pool *scratch,
                              hsp_split_values *values) {
    const hsp_csr *remote = &given->remote.csr;
    double *local_values = HSP_TAKE(scratch, double, given->local.entries);
    double *remote_values = HSP_TAKE(scratch, double, remote->entries);
    HSP_TRY(scratch->status);
    HSP_FOR_LANES(scratch->device, carry_values, given->local.rows,
                  2 * hsp_mean_length(&given->local), .given = given->local,
                  .ordered = ordered->local, .places = permutation->places,
                  .column_places = permutation->places, .back = back, .from = values->local,
                  .to = local_values);
    HSP_FOR_LANES(scratch->device, carry_values, remote->rows, hsp_mean_length(remote),
                  .given = *remote, .row_map = given->remote.row_map,
                  .ordered = ordered->remote.csr, .ordered_rows = ordered->remote.rows,
                  .places = permutation->places, .column_places = permutation->ghost_places,
                  .back = back, .from = values->remote, .to = remote_values);
    *values = (hsp_split_values){local_values, remote_values};
    return HSP_OK;
}
