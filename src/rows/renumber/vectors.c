/* Moves vectors between the caller's distribution and the partitioned one. A rank's original
 * indices ascend, so its items are already grouped by their original owners. Only those owners need
 * to pack or unpack them. An order for locality is a second step, within the rank. */
#include "comm/entry.h"
#include "partition/lookup.h"
#include "rows/common.h"
#include "rows/renumber/renumber.h"

#include <string.h>

enum {
    MOST_VECTORS = INT32_MAX / sizeof(double)
};

static hsp_status exchange(const hsp_rows *rows, hsp_axis axis, const int64_t *original,
                           bool to_partition, const char *from, char *to, size_t item_size,
                           hsp_arena *arena) {
    const hsp_team *team = &rows->context->team;
    hsp_exchange_plan plan;
    int64_t *asked;
    HSP_TRY(hsp_ask_owners(team, rows->axes[axis].original_starts, original,
                           hsp_rows_local_size(rows, axis), arena, &plan, &asked));
    const int64_t count = hsp_peers_total(&plan.send);
    char *buffer = hsp_arena_take(arena, count, item_size);
    HSP_TRY(hsp_agree(team, arena->status));
    if (to_partition) {
        for (int64_t i = 0; i < count; i++) {
            memcpy(buffer + i * item_size, from + asked[i] * item_size, item_size);
        }
        HSP_TRY(hsp_deliver(team, &plan, buffer, to, item_size));
    } else {
        const hsp_exchange_plan back = hsp_plan_of_replies(&plan);
        HSP_TRY(hsp_deliver(team, &back, from, buffer, item_size));
        for (int64_t i = 0; i < count; i++) {
            memcpy(to + asked[i] * item_size, buffer + i * item_size, item_size);
        }
    }
    return HSP_OK;
}

static hsp_status exchange_ordered(const hsp_rows *rows, hsp_axis axis, bool to_partition,
                                   const char *from, char *to, size_t item_size, hsp_arena *arena) {
    const int32_t *places = rows->axes[axis].places;
    const int64_t count = hsp_rows_local_size(rows, axis);
    int64_t *original = HSP_ARRAY(arena, int64_t, count);
    char *ascending = hsp_arena_take(arena, count, item_size);
    HSP_TRY(hsp_agree(&rows->context->team, arena->status));
    for (int64_t i = 0; i < count; i++) {
        original[i] = rows->axes[axis].original[places[i]];
    }
    for (int64_t i = 0; !to_partition && i < count; i++) {
        memcpy(ascending + i * item_size, from + places[i] * item_size, item_size);
    }
    HSP_TRY(exchange(rows, axis, original, to_partition, to_partition ? from : ascending,
                     to_partition ? ascending : to, item_size, arena));
    for (int64_t i = 0; to_partition && i < count; i++) {
        memcpy(to + places[i] * item_size, ascending + i * item_size, item_size);
    }
    return HSP_OK;
}

hsp_status hsp_move_items(const hsp_rows *rows, hsp_axis axis, bool to_partition, const void *from,
                          void *to, size_t item_size) {
    if (rows->axes[axis].original == NULL) {
        const size_t bytes = hsp_rows_local_size(rows, axis) * item_size;
        if (bytes > 0) {
            memmove(to, from, bytes);
        }
        return HSP_OK;
    }
    hsp_arena arena = {0};
    const hsp_status status =
        rows->axes[axis].places
            ? exchange_ordered(rows, axis, to_partition, from, to, item_size, &arena)
            : exchange(rows, axis, rows->axes[axis].original, to_partition, from, to, item_size,
                       &arena);
    hsp_arena_release(&arena);
    return status;
}

static hsp_status check_arguments(const hsp_rows *rows, hsp_axis axis, int k,
                                  const double *original, const double *partitioned) {
    const hsp_team *team = &rows->context->team;
    const bool same_k = hsp_team_max(team, k) == k;
    const bool same_axis = hsp_team_max(team, axis) == axis;
    if (!same_k || !same_axis) {
        return hsp_fail(HSP_ERROR_INPUT, "the ranks differ in the axis or the number of vectors");
    }
    if (axis != HSP_AXIS_ROWS && axis != HSP_AXIS_COLUMNS) {
        return hsp_fail(HSP_ERROR_INPUT, "the axis is neither HSP_AXIS_ROWS nor HSP_AXIS_COLUMNS");
    }
    if (k < 0 || k > MOST_VECTORS) {
        return hsp_fail(HSP_ERROR_INPUT, "k is %d, and must be from 0 to %d", k, MOST_VECTORS);
    }
    const int64_t *range = hsp_original_starts(rows, axis) + team->rank;
    if (k > 0 && ((original == NULL && range[1] > range[0]) ||
                  (partitioned == NULL && hsp_rows_local_size(rows, axis) > 0))) {
        return hsp_fail(HSP_ERROR_INPUT, "a vector is NULL on rank %d", team->rank);
    }
    return HSP_OK;
}

hsp_status hsp_rows_to_partition(const hsp_rows *rows, hsp_axis axis, int k, const double *original,
                                 double *partitioned) {
    HSP_ENTER(rows);
    HSP_TRY(hsp_agree(&rows->context->team, check_arguments(rows, axis, k, original, partitioned)));
    return k == 0 ? HSP_OK
                  : hsp_move_items(rows, axis, true, original, partitioned, k * sizeof(double));
}

hsp_status hsp_rows_from_partition(const hsp_rows *rows, hsp_axis axis, int k,
                                   const double *partitioned, double *original) {
    HSP_ENTER(rows);
    HSP_TRY(hsp_agree(&rows->context->team, check_arguments(rows, axis, k, original, partitioned)));
    return k == 0 ? HSP_OK
                  : hsp_move_items(rows, axis, false, partitioned, original, k * sizeof(double));
}
