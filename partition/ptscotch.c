#include "partition/graph.h"

#include <stdio.h> /* ptscotch.h needs it first */

#include <ptscotch.h>

#define TOLERATED_EXCESS 0.03

typedef struct scotch_graph {
    SCOTCH_Num vertices;
    SCOTCH_Num edges;
    SCOTCH_Num *offsets;
    SCOTCH_Num *neighbours;
    SCOTCH_Num *weights;
    SCOTCH_Num *answer;
} scotch_graph;

/* One thread, since MPI may allow no more, and a generator of its own for repeatable parts. */
static bool configure(SCOTCH_Context *context) {
    if (SCOTCH_contextRandomClone(context) != 0) {
        return false;
    }
    SCOTCH_contextRandomSeed(context, 1);
    return SCOTCH_contextOptionSetNum(context, SCOTCH_OPTIONNUMDETERMINISTIC, 1) == 0 &&
           SCOTCH_contextThreadSpawn(context, 1, NULL) == 0;
}

/* PT-Scotch waits with no limit, so a lost team must stay out of it. */
static bool all_are(const hsp_team *team, bool ready) {
    return hsp_team_all(team, ready) && !hsp_team_is_lost(team);
}

static bool partition_in_context(const hsp_team *team, const SCOTCH_Dgraph *graph, int parts,
                                 SCOTCH_Num *answer) {
    SCOTCH_Context context;
    SCOTCH_Strat strategy;
    SCOTCH_Dgraph bound;
    SCOTCH_contextInit(&context);
    SCOTCH_stratInit(&strategy);
    SCOTCH_dgraphInit(&bound, team->comm);
    const bool ready = configure(&context) &&
                       SCOTCH_contextBindDgraph(&context, graph, &bound) == 0 &&
                       SCOTCH_stratDgraphMapBuild(&strategy, SCOTCH_STRATDEFAULT, team->size, parts,
                                                  TOLERATED_EXCESS) == 0;
    const bool done =
        all_are(team, ready) && SCOTCH_dgraphPart(&bound, parts, &strategy, answer) == 0;
    SCOTCH_dgraphExit(&bound);
    SCOTCH_stratExit(&strategy);
    SCOTCH_contextExit(&context);
    return done;
}

static bool call_scotch(const hsp_team *team, const scotch_graph *input, int parts) {
    SCOTCH_Dgraph graph;
    if (SCOTCH_dgraphInit(&graph, team->comm) != 0) {
        return false; /* on every rank: the library does not match its header, or the MPI */
    }
    const int failure = SCOTCH_dgraphBuild(&graph, 0, input->vertices, input->vertices,
                                           input->offsets, NULL, input->weights, NULL, input->edges,
                                           input->edges, input->neighbours, NULL, NULL);
    const bool done =
        all_are(team, failure == 0) && partition_in_context(team, &graph, parts, input->answer);
    SCOTCH_dgraphExit(&graph);
    return done;
}

static hsp_status cut(const hsp_team *team, hsp_adjacency *graph, int parts) {
    hsp_arena *arena = &graph->arena;
    const hsp_lists *lists = &graph->neighbours;
    scotch_graph input = {.vertices = (SCOTCH_Num)lists->count,
                          .edges = (SCOTCH_Num)lists->offsets[lists->count]};
    input.neighbours = hsp_narrow(arena, lists->items, input.edges, sizeof(SCOTCH_Num));
    input.offsets = hsp_narrow(arena, lists->offsets, lists->count + 1, sizeof(SCOTCH_Num));
    input.weights = hsp_narrow(arena, graph->weights, lists->count, sizeof(SCOTCH_Num));
    input.answer = HSP_ARRAY(arena, SCOTCH_Num, lists->count);
    HSP_TRY(hsp_agree(team, arena->status));
    if (!call_scotch(team, &input, parts)) {
        return hsp_fail(HSP_ERROR_SYSTEM, "PT-Scotch failed, and says why on standard error");
    }
    for (int64_t vertex = 0; vertex < lists->count; vertex++) {
        graph->parts[vertex] = input.answer[vertex];
    }
    return HSP_OK;
}

/* Debian's 32- and 64-bit libraries have one soname, so the loader may bring in either. Their
 * structures differ in size too, and Scotch does not notice the wrong ones. */
static hsp_status check_library(void) {
    const int width = SCOTCH_numSizeof();
    if (width != sizeof(SCOTCH_Num)) {
        return hsp_fail(HSP_ERROR_UNAVAILABLE,
                        "the Scotch in this process has %d-bit integers, and this build is for "
                        "%zu-bit ones; build against its ptscotch.h, or use metis",
                        8 * width, 8 * sizeof(SCOTCH_Num));
    }
    if (SCOTCH_dgraphSizeof() != sizeof(SCOTCH_Dgraph)) {
        return hsp_fail(HSP_ERROR_UNAVAILABLE,
                        "the PT-Scotch in this process does not match this build's ptscotch.h in "
                        "its integers or its version; build against its own, or use metis");
    }
    return HSP_OK;
}

hsp_status hsp_split_by_ptscotch(const hsp_partition_task *task, hsp_partition *partition) {
    static const hsp_graph_library ptscotch = {"PT-Scotch", false, SCOTCH_NUMMAX, cut};
    HSP_TRY(hsp_agree(task->team, check_library()));
    return hsp_split_graph(task, &ptscotch, partition);
}
