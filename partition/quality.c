#include "partition/quality.h"

#include "partition/lists.h"
#include "partition/lookup.h"

typedef struct crossings {
    const hsp_partition_task *task;
    const int64_t *row_parts;
    hsp_lookup column_parts;
} crossings;

hsp_status hsp_measure_imbalance(const hsp_partition_task *task, const int64_t *row_parts,
                                 int parts, double *imbalance) {
    hsp_arena arena = {0};
    int64_t *entries = HSP_ZEROS(&arena, int64_t, parts);
    hsp_status status = hsp_agree(task->team, arena.status);
    if (status == HSP_OK) {
        for (int64_t row = 0; row < task->slab->rows; row++) {
            entries[row_parts[row]] += hsp_slab_length(task->slab, row);
        }
        status = hsp_team_reduce(task->team, entries, parts, MPI_INT64_T, MPI_SUM);
        int64_t most = 0;
        for (int part = 0; part < parts; part++) {
            most = HSP_MAX(most, entries[part]);
        }
        *imbalance = most > 0 ? (double)most * parts / (double)task->entries : 1;
    }
    hsp_arena_release(&arena);
    return status;
}

/* Only the owner of a column knows its part, so it hears of every use from another rank. */
static void list_remote_uses(const void *subject, hsp_list_buffer *buffer) {
    const crossings *cut = subject;
    const hsp_slab *slab = cut->task->slab;
    const hsp_lookup local = cut->column_parts;
    for (int64_t row = 0; row < slab->rows; row++) {
        const int64_t part = cut->row_parts[row];
        for (int64_t entry = slab->offsets[row]; entry < slab->offsets[row + 1]; entry++) {
            const int64_t column = slab->columns[entry];
            if (!hsp_lookup_owns(&local, column) || hsp_look_up(&local, column) != part) {
                hsp_add_to_list(buffer, column, part);
            }
        }
    }
}

hsp_status hsp_measure_halo(const hsp_partition_task *task, const hsp_partition *partition,
                            int64_t *halo) {
    const crossings cut = {task,
                           partition->row_parts,
                           {.first = task->column_starts[task->team->rank],
                            .owned = hsp_task_local_columns(task),
                            .owned_values = partition->column_parts}};
    hsp_arena arena = {0};
    hsp_lists users;
    const hsp_status status = hsp_gather_lists(task->team, task->column_starts, task->parts,
                                               list_remote_uses, &cut, &arena, &users);
    int64_t ghosts = 0;
    for (int64_t column = 0; status == HSP_OK && column < users.count; column++) {
        for (int64_t user = users.offsets[column]; user < users.offsets[column + 1]; user++) {
            ghosts += users.items[user] != partition->column_parts[column];
        }
    }
    *halo = hsp_team_sum(task->team, ghosts);
    hsp_arena_release(&arena);
    return status;
}

static void list_cut_edges(const void *subject, hsp_list_buffer *buffer) {
    const crossings *cut = subject;
    const hsp_slab *slab = cut->task->slab;
    for (int64_t row = 0; row < slab->rows; row++) {
        const int64_t own = slab->first_row + row;
        for (int64_t entry = slab->offsets[row]; entry < slab->offsets[row + 1]; entry++) {
            const int64_t column = slab->columns[entry];
            if (hsp_look_up(&cut->column_parts, column) != cut->row_parts[row]) {
                const bool mirror = hsp_task_is_square(cut->task) && column < own;
                hsp_add_to_list(buffer, mirror ? column : own, mirror ? own : column);
            }
        }
    }
}

hsp_status hsp_measure_edge_cut(const hsp_partition_task *task, const hsp_partition *partition,
                                int64_t *edge_cut) {
    const hsp_slab *slab = task->slab;
    crossings cut = {.task = task, .row_parts = partition->row_parts};
    hsp_arena arena = {0};
    hsp_lists edges;
    hsp_status status =
        hsp_lookup_create(task->team, task->column_starts, partition->column_parts, slab->columns,
                          slab->offsets[slab->rows], &arena, &cut.column_parts);
    if (status == HSP_OK) {
        status = hsp_gather_lists(task->team, task->row_starts, slab->global_columns,
                                  list_cut_edges, &cut, &arena, &edges);
    }
    *edge_cut = hsp_team_sum(task->team, status == HSP_OK ? edges.offsets[edges.count] : 0);
    hsp_arena_release(&arena);
    return status;
}
