#include "partition/chains.h"

#include "base/arithmetic.h"

#include <string.h>

typedef struct cutter {
    const hsp_partition_task *task;
    int chains;
    int pieces;
    int64_t *totals; /* entries, by chain */
    int64_t *before; /* of those, the ones on lower ranks */
    int64_t *cuts;   /* the node at which each piece starts: pieces + 1 per chain */
} cutter;

static int64_t *cuts_of(const cutter *work, int64_t chain) {
    return work->cuts + chain * (work->pieces + 1);
}

static hsp_status weigh_chains(const cutter *work, const int64_t *row_chains) {
    const hsp_partition_task *task = work->task;
    for (int64_t row = 0; row < task->slab->rows; row++) {
        work->totals[row_chains[row]] += hsp_slab_length(task->slab, row);
    }
    memcpy(work->before, work->totals, work->chains * sizeof *work->before);
    HSP_TRY(hsp_team_scan(task->team, work->before, work->chains));
    for (int chain = 0; chain < work->chains; chain++) {
        work->before[chain] -= work->totals[chain];
    }
    return hsp_team_reduce(task->team, work->totals, work->chains, MPI_INT64_T, MPI_SUM);
}

/* The piece that holds a chain's entry when the entries are dealt evenly. */
static int64_t piece_of(const cutter *work, int64_t chain, int64_t entry) {
    return (int64_t)((double)entry * work->pieces / (double)work->totals[chain]);
}

/* A piece starts at the node boundary nearest to its first entry. One rank holds that entry. */
static hsp_status find_cuts(const cutter *work, const int64_t *row_chains, int node_size) {
    const hsp_slab *slab = work->task->slab;
    for (int64_t row = 0; row < slab->rows; row++) {
        const int64_t chain = row_chains[row];
        const int64_t length = hsp_slab_length(slab, row);
        if (length == 0) {
            continue;
        }
        const int64_t start = work->before[chain];
        const int64_t last = piece_of(work, chain, start + length);
        for (int64_t piece = piece_of(work, chain, start) + 1; piece <= last; piece++) {
            const double target = (double)work->totals[chain] * (double)piece / work->pieces;
            const double place =
                (double)(slab->first_row + row) + (target - (double)start) / (double)length;
            cuts_of(work, chain)[piece] = (int64_t)((place + node_size / 2.0) / node_size);
        }
        work->before[chain] += length;
    }
    return hsp_team_reduce(work->task->team, work->cuts, (int64_t)work->chains * (work->pieces + 1),
                           MPI_INT64_T, MPI_MAX);
}

/* Moves cuts apart so that no two are at the same node. Several coincide where one row has more
 * entries than a whole piece. */
static void spread_cuts(int64_t *cuts, int pieces, int64_t nodes) {
    for (int piece = 1; piece < pieces; piece++) {
        const int64_t latest = HSP_MAX(nodes - (pieces - piece), piece);
        cuts[piece] = HSP_MIN(HSP_MAX(cuts[piece], cuts[piece - 1] + 1), latest);
    }
    cuts[pieces] = INT64_MAX;
}

static void label_rows(const cutter *work, int node_size, int64_t *row_parts) {
    const hsp_slab *slab = work->task->slab;
    for (int chain = 0; chain < work->chains; chain++) {
        spread_cuts(cuts_of(work, chain), work->pieces, slab->global_rows / node_size);
    }
#pragma omp parallel for
    for (int64_t row = 0; row < slab->rows; row++) {
        const int64_t node = (slab->first_row + row) / node_size;
        const int64_t piece = hsp_owner(cuts_of(work, row_parts[row]), work->pieces, node);
        row_parts[row] += piece * work->chains;
    }
}

static hsp_status cut(const cutter *work, int node_size, int64_t *row_parts) {
    HSP_TRY(weigh_chains(work, row_parts));
    HSP_TRY(find_cuts(work, row_parts, node_size));
    label_rows(work, node_size, row_parts);
    return HSP_OK;
}

hsp_status hsp_cut_chains(const hsp_partition_task *task, int chains, int node_size,
                          int64_t *row_parts) {
    hsp_arena arena = {0};
    cutter work = {.task = task, .chains = chains, .pieces = task->parts / chains};
    work.totals = HSP_ZEROS(&arena, int64_t, chains);
    work.before = HSP_ARRAY(&arena, int64_t, chains);
    work.cuts = HSP_ZEROS(&arena, int64_t, task->parts + chains);
    hsp_status status = hsp_agree(task->team, arena.status);
    if (status == HSP_OK) {
        status = cut(&work, node_size, row_parts);
    }
    hsp_arena_release(&arena);
    return status;
}
