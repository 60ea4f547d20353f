/* Moves a matrix's entries to their new ranks. The sender renumbers and sorts each row, so the
 * entries can be received straight into their final places, in the slab's own arrays. Beside the
 * slab's 16 bytes per entry, that takes 8 for a send buffer and 4 for the route. Everything is
 * allocated before anything is changed, so a lack of memory leaves the matrix as it was. */
#include "base/arithmetic.h"
#include "base/sort.h"
#include "kernels/loops/csr.h"
#include "partition/lookup.h"
#include "rows/renumber/renumber.h"

#include <omp.h>

typedef struct move {
    hsp_arena arena;
    const hsp_team *team;
    hsp_slab *slab;
    const hsp_renumbering *rows;
    hsp_lookup column_numbers;
    hsp_route *route;
    hsp_staging staging;   /* for columns and values alike */
    int64_t *sent_offsets; /* of the rows, as they are sent */
    int64_t *new_offsets;
    int64_t *buffer;
    int64_t *spare; /* one longest row per thread */
    int64_t longest;
} move;

/* Gives the columns their new numbers, and frees the lookup's copies of other ranks' numbers. A
 * scattered matrix has nearly one such copy per entry. Freeing them before the send buffer's pages
 * are first written lowers the peak of memory. */
static void renumber_columns(move *work) {
    const hsp_slab *slab = work->slab;
#pragma omp parallel for
    for (int64_t entry = 0; entry < slab->offsets[slab->rows]; entry++) {
        slab->columns[entry] = hsp_look_up(&work->column_numbers, slab->columns[entry]);
    }
    hsp_arena_drop(&work->arena, work->column_numbers.ghost_indices);
    hsp_arena_drop(&work->arena, work->column_numbers.ghost_values);
}

/* Copies a row's renumbered columns to the send buffer in ascending order, and notes in the route
 * where each came from. */
static void pack_row(const move *work, int64_t row, int64_t start, int64_t *spare) {
    const int64_t first = work->slab->offsets[row];
    const int32_t length = (int32_t)hsp_slab_length(work->slab, row);
    const int64_t *columns = work->slab->columns + first;
    int64_t *sorted = work->buffer + start;
    bool ascending = true;
    for (int32_t i = 0; i < length; i++) {
        ascending &= i == 0 || columns[i - 1] < columns[i];
        sorted[i] = columns[i];
    }
    if (!ascending) {
        hsp_sort_keys(sorted, spare, length);
    }
    for (int32_t i = 0; i < length; i++) {
        const int32_t place = ascending ? i : first_key_at_least(sorted, length, columns[i]);
        work->route->sources[start + place] = (int32_t)(first + i);
    }
}

static hsp_status send_entries(const move *work) {
    const hsp_slab *slab = work->slab;
    const hsp_route *route = work->route;
#pragma omp parallel for schedule(dynamic, 1024)
    for (int64_t i = 0; i < slab->rows; i++) {
        pack_row(work, work->rows->order[i], work->sent_offsets[i],
                 work->spare + omp_get_thread_num() * work->longest);
    }
    HSP_TRY(hsp_staging_deliver(work->team, &work->staging, work->buffer, slab->columns));

    double *values = (void *)work->buffer;
#pragma omp parallel for
    for (int64_t i = 0; i < route->inputs; i++) {
        values[i] = slab->values[route->sources[i]];
    }
    return hsp_staging_deliver(work->team, &work->staging, values, slab->values);
}

/* Sends the rows' lengths ahead, and plans the exchange of the entries. */
static hsp_status plan_route(move *work) {
    const hsp_team *team = work->team;
    const hsp_exchange_plan *plan = &work->rows->plan;
    const int64_t new_rows = hsp_peers_total(&plan->receive);
    int64_t *counts = HSP_ZEROS(&work->arena, int64_t, team->size);
    work->sent_offsets = HSP_ARRAY(&work->arena, int64_t, work->slab->rows + 1);
    work->new_offsets = HSP_ARRAY(&work->arena, int64_t, new_rows + 1);
    HSP_TRY(hsp_agree(team, work->arena.status));

    for (int64_t i = 0; i < work->slab->rows; i++) {
        work->sent_offsets[i + 1] = hsp_slab_length(work->slab, work->rows->order[i]);
        work->longest = HSP_MAX(work->longest, work->sent_offsets[i + 1]);
    }
    HSP_TRY(
        hsp_deliver(team, plan, work->sent_offsets + 1, work->new_offsets + 1, sizeof(int64_t)));
    work->route->inputs = hsp_lengths_to_offsets(work->sent_offsets, work->slab->rows);
    work->route->outputs = hsp_lengths_to_offsets(work->new_offsets, new_rows);
    HSP_TRY(hsp_agree(team, hsp_check_part(team, work->route->outputs, "entries")));

    for (int peer = 0; peer < plan->send.count; peer++) {
        counts[plan->send.ranks[peer]] = work->sent_offsets[plan->send.starts[peer + 1]] -
                                         work->sent_offsets[plan->send.starts[peer]];
    }
    return hsp_plan_exchange(team, counts, &work->route->arena, &work->route->plan);
}

/* Resizes the columns and values. An arena stays failed after one allocation fails, and the rows
 * must remain usable. So the arrays move to a temporary arena while they are resized. */
static hsp_status resize_slab(hsp_rows *rows, int64_t room) {
    hsp_slab *slab = &rows->slab;
    hsp_arena borrowed = {0};
    hsp_arena_move(&rows->arena, &borrowed, slab->columns);
    hsp_arena_move(&rows->arena, &borrowed, slab->values);
    int64_t *columns = hsp_arena_resize(&borrowed, slab->columns, room, sizeof *columns);
    slab->columns = columns ? columns : slab->columns;
    double *values = hsp_arena_resize(&borrowed, slab->values, room, sizeof *values);
    slab->values = values ? values : slab->values;
    hsp_arena_move(&borrowed, &rows->arena, slab->columns);
    hsp_arena_move(&borrowed, &rows->arena, slab->values);
    return borrowed.status;
}

static hsp_status take_room(move *work, hsp_rows *rows) {
    hsp_route *route = work->route;
    route->sources = HSP_ARRAY(&route->arena, int32_t, route->inputs);
    HSP_TRY(route->arena.status);
    work->buffer = HSP_ARRAY(&work->arena, int64_t, route->inputs);
    work->spare = HSP_ARRAY(&work->arena, int64_t, omp_get_max_threads() * work->longest);
    HSP_TRY(work->arena.status);
    HSP_TRY(hsp_staging_reserve(work->team, &route->plan, sizeof *work->buffer, &work->staging));
    return resize_slab(rows, HSP_MAX(route->inputs, route->outputs));
}

static hsp_status carry_out(move *work, hsp_rows *rows, const int64_t *column_numbers) {
    const hsp_team *team = work->team;
    hsp_slab *slab = &rows->slab;
    HSP_TRY(hsp_lookup_create(team, rows->axes[HSP_AXIS_COLUMNS].starts, column_numbers,
                              slab->columns, slab->offsets[slab->rows], &work->arena,
                              &work->column_numbers));
    HSP_TRY(hsp_agree(team, hsp_route_create(rows->route, &work->route)));
    HSP_TRY(plan_route(work));
    HSP_TRY(hsp_agree(team, take_room(work, rows)));
    renumber_columns(work);
    HSP_TRY(send_entries(work));

    hsp_arena_drop(&rows->arena, slab->offsets);
    hsp_arena_move(&work->arena, &rows->arena, work->new_offsets);
    slab->offsets = work->new_offsets;
    slab->first_row = work->rows->starts[team->rank];
    slab->rows = hsp_peers_total(&work->rows->plan.receive);
    hsp_route_release(rows->route);
    rows->route = hsp_route_retain(work->route);
    hsp_route_fold(rows->route, (void *)work->buffer);
    if (rows->route->outputs < rows->route->inputs) {
        (void)resize_slab(rows, rows->route->outputs); /* arrays that stay longer do no harm */
    }
    return HSP_OK;
}

hsp_status hsp_move_entries(hsp_rows *rows, const hsp_renumbering *row_axis,
                            const hsp_renumbering *column_axis) {
    move work = {.team = &rows->context->team, .slab = &rows->slab, .rows = row_axis};
    const hsp_status status = carry_out(&work, rows, column_axis->numbers);
    hsp_team_release(work.team, &work.staging.arena);
    hsp_route_release(work.route);
    hsp_arena_release(&work.arena);
    return status;
}
