#include "partition/lists.h"
#include "partition/lookup.h"
#include "partition/partitioner.h"

#include <string.h>

typedef struct dealt_rows {
    const hsp_slab *slab;
    const int64_t *parts;
} dealt_rows;

static void list_users(const void *subject, hsp_list_buffer *buffer) {
    const dealt_rows *rows = subject;
    const hsp_slab *slab = rows->slab;
    for (int64_t row = 0; row < slab->rows; row++) {
        for (int64_t entry = slab->offsets[row]; entry < slab->offsets[row + 1]; entry++) {
            hsp_add_to_list(buffer, slab->columns[entry], rows->parts[row]);
        }
    }
}

/* Gives each column to one of the parts whose rows use it. The total halo is the same whichever is
 * chosen, so a hash chooses, which spreads the columns over the parts. */
static hsp_status follow_users(const hsp_partition_task *task, hsp_partition *partition) {
    const int64_t first = task->column_starts[task->team->rank];
    const dealt_rows rows = {task->slab, partition->row_parts};
    hsp_arena arena = {0};
    hsp_lists users;
    const hsp_status status = hsp_gather_lists(task->team, task->column_starts, task->parts,
                                               list_users, &rows, &arena, &users);
    for (int64_t column = 0; status == HSP_OK && column < users.count; column++) {
        const uint64_t count = users.offsets[column + 1] - users.offsets[column];
        if (count > 0) {
            const int64_t chosen = users.offsets[column] + hsp_mix(first + column) % count;
            partition->column_parts[column] = users.items[chosen];
        }
    }
    hsp_arena_release(&arena);
    return status;
}

static void deal_in_order(const hsp_partition_task *task, int64_t *parts) {
    const int64_t first = task->column_starts[task->team->rank];
    for (int64_t column = 0, part = 0; column < hsp_task_local_columns(task); part++) {
        const int64_t end = task->for_ranks
                                ? task->column_starts[part + 1]
                                : hsp_even_start(task->slab->global_columns, task->parts, part + 1);
        for (; column < hsp_task_local_columns(task) && first + column < end; column++) {
            parts[column] = part;
        }
    }
}

hsp_status hsp_place_columns(const hsp_partition_task *task, bool in_order,
                             hsp_partition *partition) {
    const hsp_team *team = task->team;
    if (memcmp(task->row_starts, task->column_starts, (team->size + 1) * sizeof(int64_t)) == 0) {
        partition->column_parts = partition->row_parts;
        return HSP_OK;
    }
    const int64_t count = hsp_task_local_columns(task);
    int64_t *parts = HSP_ZEROS(&partition->arena, int64_t, count);
    partition->column_parts = parts;
    HSP_TRY(hsp_agree(team, partition->arena.status));
    if (task->parts == 1) {
        return HSP_OK;
    }
    if (hsp_task_is_square(task)) {
        for (int64_t column = 0; column < count; column++) {
            parts[column] = task->column_starts[team->rank] + column;
        }
        return hsp_look_up_all(team, task->row_starts, partition->row_parts, parts, count);
    }
    deal_in_order(task, parts);
    return in_order ? HSP_OK : follow_users(task, partition);
}
