/* partitioner=auto. It starts from blocks, which are contiguous ranges of rows: they cost nothing
 * to find, and keep the diagonals that some formats exploit. If their halo is large, it tries
 * rivals: boxes if the matrix is a grid, and a graph partitioner if it has no diagonals to keep or
 * is badly numbered. A rival is taken if its halo is enough smaller. */
#include "partition/graph.h"
#include "partition/grid.h"
#include "partition/quality.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* With at most this many ghosts per entry, the exchange hides behind the local product. A ghost is
 * 8 bytes on the network, and an entry is 12 bytes in device memory, which is some 30 times faster.
 * A halo that is staged through the host is 30 times slower again. Boxes are cheap to find, so they
 * are then tried however small the halo is. */
#define SMALL_HALO 0.02

/* With more ghosts per column than this, the numbering may be bad. If rows are long, blocks can
 * have few ghosts per entry and still need much of the whole vector, as when they cut a beam
 * lengthwise. */
#define SUSPECT_HALO 0.15

/* Blocks cut across a grid's slowest axis. That is lengthwise if another is this much longer. */
#define SLENDERNESS 4

/* A rival wins if its halo is below this fraction of the best so far. The more it costs to take the
 * rival, the more it must gain. */
#define ANY_GAIN 1.0
#define BOX_GAIN 0.9       /* repays moving the rows */
#define SLENDER_GAIN 0.5   /* repays a graph's parts in a slender grid, where they are near boxes */
#define DECISIVE_GAIN 0.25 /* repays losing diagonals, or moving rows though the halo is small */

/* A graph with at most serial_edges / QUICK_GRAPH edges is cut in a few seconds. That is cheap
 * enough to try even where a gain is not certain. */
#define QUICK_GRAPH 20

/* The best partition so far. */
typedef struct contest {
    const hsp_partition_task *task;
    hsp_partition *best;
    int64_t halo;
    char record[HSP_PARTITION_REASON_SIZE]; /* what each rival achieved, for the reason */
    bool moved;                             /* a rival has beaten the blocks */
} contest;

static void explain(hsp_partition *partition, const char *why) {
    char how[HSP_PARTITION_REASON_SIZE];
    snprintf(how, sizeof how, "%s", partition->reason);
    const int length = snprintf(partition->reason, HSP_PARTITION_REASON_SIZE, "%.220s", why);
    snprintf(partition->reason + length, HSP_PARTITION_REASON_SIZE - length, ": %.*s",
             HSP_PARTITION_REASON_SIZE - length - 3, how);
}

static bool is_refusal(hsp_status status) {
    return status == HSP_ERROR_UNAVAILABLE || status == HSP_ERROR_DECLINED;
}

static hsp_status cut_graph(const hsp_partition_task *task, hsp_partition *partition) {
    const bool large = task->team->size > 1 && hsp_graph_fewest_edges(task) > task->serial_edges;
    hsp_status status = hsp_run_partitioner(
        task, large ? HSP_PARTITIONER_PTSCOTCH : HSP_PARTITIONER_METIS, partition);
    if (status == HSP_OK && large) {
        explain(partition, "too large for one rank");
    }
    if (is_refusal(status) && !large) {
        hsp_arena_release(&partition->arena);
        status = hsp_run_partitioner(task, HSP_PARTITIONER_PTSCOTCH, partition);
    }
    return status;
}

static hsp_status cut_boxes(const hsp_partition_task *task, hsp_partition *partition) {
    return hsp_run_partitioner(task, HSP_PARTITIONER_BOX, partition);
}

/* A rival that refuses simply loses. */
static hsp_status challenge(contest *self, hsp_splitter *cut, double gain) {
    const size_t used = strlen(self->record);
    hsp_partition rival = {0};
    int64_t halo = 0;
    hsp_status status = cut(self->task, &rival);
    if (status == HSP_OK) {
        status = hsp_measure_halo(self->task, &rival, &halo);
    }
    if (status == HSP_OK) {
        snprintf(self->record + used, sizeof self->record - used, " and %" PRId64 " by %s", halo,
                 rival.partitioner);
    } else if (is_refusal(status)) {
        snprintf(self->record + used, sizeof self->record - used, ", but %s", hsp_last_error());
    }
    if (status == HSP_OK && (double)halo < gain * (double)self->halo) {
        const hsp_partition loser = *self->best;
        *self->best = rival;
        rival = loser;
        self->halo = halo;
        self->moved = true;
    }
    hsp_arena_release(&rival.arena);
    return is_refusal(status) ? HSP_OK : status;
}

static bool is_cut_lengthwise(const hsp_grid *grid) {
    return HSP_MAX(grid->sizes[0], grid->sizes[1]) >= SLENDERNESS * grid->sizes[2];
}

static bool is_quick_to_cut(const hsp_partition_task *task) {
    return hsp_graph_fewest_edges(task) <= task->serial_edges / QUICK_GRAPH;
}

/* Tries the rivals on a grid. `usual_boxes` says that the halo is costly enough to try boxes on any
 * grid. `lengthwise` says that blocks cut a slender grid along its length. The graph is then tried
 * too: boxes divide x and y evenly or not at all, so they can miss the short cuts across a small
 * beam. */
static hsp_status challenge_grid(contest *self, bool usual_boxes, bool lengthwise) {
    if (usual_boxes) {
        HSP_TRY(challenge(self, cut_boxes, BOX_GAIN));
    }
    if (lengthwise && is_quick_to_cut(self->task)) {
        HSP_TRY(challenge(self, cut_graph, SLENDER_GAIN));
    }
    if (lengthwise && !usual_boxes && !self->moved) {
        HSP_TRY(challenge(self, cut_boxes, BOX_GAIN));
    }
    return HSP_OK;
}

static hsp_status improve_on_blocks(contest *self) {
    const hsp_partition_task *task = self->task;
    const bool small = (double)self->halo <= SMALL_HALO * (double)task->entries;
    const bool suspect = (double)self->halo > SUSPECT_HALO * (double)task->slab->global_columns;
    hsp_structure structure = {0};
    if (!small || suspect || task->staged) {
        HSP_TRY(hsp_find_structure(task, &structure));
    }
    const bool grid = structure.grid.unknowns > 0;
    const bool lengthwise = grid && suspect && is_cut_lengthwise(&structure.grid);
    const char *finding;
    if (grid && (!small || task->staged || lengthwise)) {
        finding = lengthwise ? "blocks cut a slender grid lengthwise"
                             : "the entries lie on a grid's diagonals";
        HSP_TRY(challenge_grid(self, !small || task->staged, lengthwise));
    } else if (!small && !structure.diagonal) {
        finding = "there are no diagonals to keep";
        HSP_TRY(challenge(self, cut_graph, ANY_GAIN));
    } else {
        if (!grid && suspect && is_quick_to_cut(task)) {
            HSP_TRY(challenge(self, cut_graph, DECISIVE_GAIN));
        }
        finding = self->moved ? "the numbering does not suit blocks"
                  : small     ? "the exchange is already small beside the product"
                              : "the entries lie on a few diagonals, which blocks keep";
    }
    char why[2 * HSP_PARTITION_REASON_SIZE];
    snprintf(why, sizeof why, "%s; the halo is %s", finding, self->record);
    explain(self->best, why);
    return HSP_OK;
}

hsp_status hsp_choose_partition(const hsp_partition_task *task, hsp_partition *partition) {
    HSP_TRY(hsp_run_partitioner(task, HSP_PARTITIONER_BLOCK, partition));
    if (task->parts == 1) {
        snprintf(partition->reason, HSP_PARTITION_REASON_SIZE, "there is one part");
        return HSP_OK;
    }
    contest self = {.task = task, .best = partition};
    HSP_TRY(hsp_measure_halo(task, partition, &self.halo));
    snprintf(self.record, sizeof self.record, "%" PRId64 " by block", self.halo);
    return improve_on_blocks(&self);
}
