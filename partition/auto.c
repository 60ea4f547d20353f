/* partitioner=auto. Blocks cost nothing to find and keep every diagonal, so they are the partition
 * to beat: by boxes on a grid, and by a graph partitioner where there is no structure to keep. */
#include "partition/graph.h"
#include "partition/grid.h"
#include "partition/quality.h"

#include <inttypes.h>
#include <stdio.h>

/* Ghosts per entry. A ghost is 8 bytes on the network and an entry 12 in device memory, which is
 * some 30 times faster: below this, the exchange hides behind the local product. Through the host a
 * ghost is 30 times slower again, and boxes, which are cheap to find, are then always worth a try.
 */
#define SMALL_HALO 0.02

/* Boxes must save this share of the halo to repay moving the rows. */
#define WORTHWHILE_SAVING 0.1

static void explain(hsp_partition *partition, const char *why) {
    char how[HSP_REASON_SIZE];
    snprintf(how, sizeof how, "%s", partition->reason);
    snprintf(partition->reason, HSP_REASON_SIZE, "%.150s: %.100s", why, how);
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

/* Leaves the better of the two in `blocks`. */
static hsp_status challenge(const hsp_partition_task *task, hsp_partition *blocks, int64_t halo,
                            hsp_partition *rival) {
    const bool small = (double)halo <= SMALL_HALO * (double)task->entries;
    hsp_structure structure = {0};
    if (!small || task->staged) {
        HSP_TRY(hsp_find_structure(task, &structure));
    }
    const bool grid = structure.grid.unknowns > 0;
    char why[HSP_REASON_SIZE];
    if (!grid && small) {
        snprintf(why, sizeof why, "the halo is already small, %" PRId64 " for %" PRId64 " entries",
                 halo, task->entries);
        explain(blocks, why);
        return HSP_OK;
    }
    if (!grid && structure.diagonal) {
        explain(blocks, "the entries lie on a few diagonals, which blocks keep");
        return HSP_OK;
    }
    const hsp_status status =
        grid ? hsp_run_partitioner(task, HSP_PARTITIONER_BOX, rival) : cut_graph(task, rival);
    if (is_refusal(status)) {
        snprintf(why, sizeof why, "the halo is large, but %.200s", hsp_last_error());
        explain(blocks, why);
        return HSP_OK;
    }
    HSP_TRY(status);
    int64_t rival_halo;
    HSP_TRY(hsp_measure_halo(task, rival, &rival_halo));
    snprintf(why, sizeof why, "%s, and the halo is %" PRId64 " by block and %" PRId64 " by %s",
             grid ? "the entries lie on a grid's diagonals" : "there are no diagonals to keep",
             halo, rival_halo, rival->partitioner);
    if ((double)rival_halo < (double)halo * (grid ? 1 - WORTHWHILE_SAVING : 1)) {
        const hsp_partition loser = *blocks;
        *blocks = *rival;
        *rival = loser;
    }
    explain(blocks, why);
    return HSP_OK;
}

hsp_status hsp_choose_partition(const hsp_partition_task *task, hsp_partition *partition) {
    HSP_TRY(hsp_run_partitioner(task, HSP_PARTITIONER_BLOCK, partition));
    if (task->parts == 1) {
        snprintf(partition->reason, HSP_REASON_SIZE, "there is one part");
        return HSP_OK;
    }
    int64_t halo;
    HSP_TRY(hsp_measure_halo(task, partition, &halo));
    hsp_partition rival = {0};
    const hsp_status status = challenge(task, partition, halo, &rival);
    hsp_arena_release(&rival.arena);
    return status;
}
