#include "base/arithmetic.h"
#include "base/sort.h"
#include "comm/exchange_plan.h"
#include "partition/grid.h"

#include <stdlib.h>

enum {
    SAMPLE_SIZE = 16384,
    MOST_DIAGONALS = 1024,
    LONGEST_REACH = 4
};

/* One entry at random from each of `count` equal stretches of the matrix. */
static int64_t sampled_entry(int64_t entries, int64_t count, int64_t stretch) {
    const int64_t start = hsp_even_start(entries, count, stretch);
    const uint64_t length = hsp_even_start(entries, count, stretch + 1) - start;
    return start + (int64_t)(hsp_mix(stretch + 1) % length);
}

static int64_t sample_own_rows(const hsp_partition_task *task, int64_t count, hsp_position *own) {
    const hsp_slab *slab = task->slab;
    const int64_t entries = slab->offsets[slab->rows];
    const int64_t before = hsp_team_sum_before(task->team, entries);
    int64_t found = 0;
    for (int64_t stretch = 0; stretch < count; stretch++) {
        const int64_t entry = sampled_entry(task->entries, count, stretch) - before;
        if (entry >= 0 && entry < entries) {
            const int64_t row = hsp_owner(slab->offsets, (int)slab->rows, entry);
            own[found++] = (hsp_position){slab->first_row + row, slab->columns[entry]};
        }
    }
    return found;
}

/* `keys` has room for twice the sample. A diagonal's key is twice its distance from the main one,
 * plus 1 below it. */
static hsp_structure judge_sample(const hsp_partition_task *task, const hsp_position *entries,
                                  int64_t count, int64_t *keys) {
    for (int64_t i = 0; i < count; i++) {
        const int64_t offset = entries[i].column - entries[i].row;
        keys[i] = 2 * llabs(offset) + (offset < 0);
    }
    hsp_sort_keys(keys, keys + count, count);

    /* The hits that a full diagonal would get. With n interleaved unknowns, the outermost diagonal
     * of a block is one n-th full. */
    const double full = (double)count * (double)task->slab->global_rows / (double)task->entries;
    int64_t strides[MOST_DIAGONALS];
    hsp_sample sample = {task->slab->global_rows, entries, count, strides, 0};
    int64_t covered = 0;
    int64_t well_covered = 0;
    for (int64_t start = 0, end = 0; start < count; start = end) {
        while (end < count && keys[end] == keys[start]) {
            end++;
        }
        const int64_t hits = end - start;
        if ((double)hits >= full / 8 && hits * MOST_DIAGONALS >= count) {
            strides[sample.stride_count++] = keys[start] / 2;
            covered += hits;
            well_covered += (double)hits >= full / 2 ? hits : 0;
        }
    }
    sample.stride_count = hsp_sort_distinct(strides, keys, sample.stride_count);

    /* A wide stencil on a small grid fits any narrow band, so it must show in the diagonals too. */
    hsp_structure structure = {.diagonal = 10 * well_covered >= 9 * count};
    if (10 * covered >= 8 * count) {
        structure.grid = hsp_fit_grid(&sample, structure.diagonal ? LONGEST_REACH : 1);
    }
    return structure;
}

static hsp_status judge_on_first_rank(const hsp_partition_task *task, hsp_arena *arena,
                                      hsp_structure *structure) {
    const hsp_team *team = task->team;
    const int64_t count = HSP_MIN(task->entries, SAMPLE_SIZE);
    const int64_t gathered = team->rank == 0 ? count : 0;
    hsp_position *own = HSP_ARRAY(arena, hsp_position, count);
    hsp_position *sample = HSP_ARRAY(arena, hsp_position, gathered);
    int64_t *keys = HSP_ARRAY(arena, int64_t, 2 * gathered);
    int64_t *counts = HSP_ZEROS(arena, int64_t, team->size);
    HSP_TRY(hsp_agree(team, arena->status));

    counts[0] = sample_own_rows(task, count, own);
    hsp_exchange_plan plan;
    HSP_TRY(hsp_plan_exchange(team, counts, arena, &plan));
    HSP_TRY(hsp_deliver(team, &plan, own, sample, sizeof *own));
    if (team->rank == 0) {
        *structure = judge_sample(task, sample, count, keys);
    }
    return hsp_team_broadcast(team, structure, sizeof *structure, 0);
}

hsp_status hsp_find_structure(const hsp_partition_task *task, hsp_structure *structure) {
    *structure = (hsp_structure){0};
    if (!hsp_task_is_square(task) || task->entries == 0) {
        return HSP_OK;
    }
    hsp_arena arena = {0};
    const hsp_status status = judge_on_first_rank(task, &arena, structure);
    hsp_arena_release(&arena);
    return status;
}
