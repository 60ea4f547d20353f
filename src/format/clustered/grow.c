/* A cluster grows from the first free strand. It always takes the strand that has the least share
 * of its columns outside the cluster, and among equals the one that has waited longest. On a mesh
 * that fills hollows first, and so makes compact shapes. */
#include "base/arithmetic.h"
#include "format/clustered/draft.h"

#include <omp.h>
#include <string.h>

enum {
    LEVELS = 17, /* sixteenths of a strand that are outside */
    QUEUE = 2048,
    MOST_USERS = 128, /* that hear of a column */
    MOST_REFUSALS = 8,
    TAKEN = -1
};

typedef struct candidate {
    int32_t cluster; /* for which the rest holds, or TAKEN */
    int16_t outside; /* columns */
    int16_t level;
} candidate;

/* Strands count from the window's first. Columns that are equal under the mask share a list of
 * users, which bounds the memory and misleads only the ranking. */
typedef struct grower {
    hsp_csr strands;
    int32_t mask;
    int32_t *starts; /* of each list's users that may still be free */
    int32_t *ends;
    int32_t *users;
    candidate *candidates;
    int32_t cluster;
    int32_t first_free;
    struct {
        int head;
        int tail;
        int32_t strands[QUEUE];
    } queues[LEVELS];
    hsp_cluster_draft draft;
} grower;

static void list_users(grower *g) {
    const hsp_csr *strands = &g->strands;
    memset(g->starts, 0, (g->mask + 1) * sizeof *g->starts);
    for (int32_t entry = strands->offsets[0]; entry < strands->offsets[strands->rows]; entry++) {
        g->starts[strands->columns[entry] & g->mask]++;
    }
    for (int32_t list = 0, total = 0; list <= g->mask; list++) {
        const int32_t size = g->starts[list];
        g->starts[list] = g->ends[list] = total;
        total += size;
    }
    for (int32_t strand = 0; strand < strands->rows; strand++) {
        for (int32_t entry = strands->offsets[strand]; entry < strands->offsets[strand + 1];
             entry++) {
            g->users[g->ends[strands->columns[entry] & g->mask]++] = strand;
        }
    }
}

/* The cluster has gained one of a strand's columns. An entry in a worse queue goes stale. */
static void promote(grower *g, int32_t strand) {
    candidate *c = &g->candidates[strand];
    const int length = hsp_csr_length(&g->strands, strand);
    if (c->cluster != g->cluster) {
        *c = (candidate){g->cluster, (int16_t)length, LEVELS};
    }
    c->outside = (int16_t)HSP_MAX(c->outside - 1, 0);
    if (c->outside * (LEVELS - 1) <= (c->level - 1) * length) {
        c->level = (int16_t)((c->outside * (LEVELS - 1) + length - 1) / length);
        if (g->queues[c->level].tail < QUEUE) {
            g->queues[c->level].strands[g->queues[c->level].tail++] = strand;
        }
    }
}

/* Users that earlier clusters took leave the list on the way. */
static void announce(grower *g, int32_t column) {
    int32_t *start = &g->starts[column & g->mask];
    for (int32_t i = *start; i < g->ends[column & g->mask] && i < *start + MOST_USERS; i++) {
        if (g->candidates[g->users[i]].cluster == TAKEN) {
            g->users[i] = g->users[(*start)++];
        } else {
            promote(g, g->users[i]);
        }
    }
}

/* With no candidate left, any free strand will do. Returns strands.rows if there is none. */
static int32_t next_strand(grower *g) {
    for (int level = 0; level < LEVELS; level++) {
        while (g->queues[level].head < g->queues[level].tail) {
            const int32_t strand = g->queues[level].strands[g->queues[level].head++];
            if (g->candidates[strand].cluster != TAKEN && g->candidates[strand].level == level) {
                return strand;
            }
        }
    }
    while (g->first_free < g->strands.rows && g->candidates[g->first_free].cluster == TAKEN) {
        g->first_free++;
    }
    return g->first_free;
}

static void grow(grower *g) {
    hsp_cluster_draft *draft = &g->draft;
    g->cluster++;
    hsp_draft_clear(draft);
    for (int level = 0; level < LEVELS; level++) {
        g->queues[level].head = g->queues[level].tail = 0;
    }
    int room = HSP_CLUSTER_ROOM; /* for entries, if nothing is padded */
    for (int refusals = 0;
         refusals < MOST_REFUSALS && room > 0 && draft->strand_count < HSP_CLUSTER_STRANDS;) {
        const int32_t strand = next_strand(g);
        const int known = draft->column_count;
        if (strand == g->strands.rows || !hsp_draft_add(draft, &g->strands, strand)) {
            refusals++;
            continue;
        }
        g->candidates[strand].cluster = TAKEN;
        room -= hsp_csr_length(&g->strands, strand);
        for (int place = known; place < draft->column_count; place++) {
            announce(g, draft->columns[place]);
        }
    }
}

static void cluster_window(grower *g, const hsp_clustering *clustering, hsp_window *window) {
    g->strands = clustering->strands;
    g->strands.offsets += window->first;
    g->strands.rows = window->end - window->first;
    g->cluster = g->first_free = 0;
    memset(g->candidates, 0, g->strands.rows * sizeof *g->candidates);
    list_users(g);
    window->sizes = (hsp_cluster_sizes){0};
    for (int32_t done = window->first; done < window->end;) {
        grow(g);
        const int kept =
            hsp_draft_group(&g->draft, clustering, clustering->leads + done, &window->sizes);
        for (int i = 0; i < g->draft.strand_count; i++) {
            const int32_t strand = g->draft.strands[i];
            if (i < kept) {
                clustering->order[done++] = window->first + strand;
            } else {
                g->candidates[strand].cluster = 0;
                g->first_free = HSP_MIN(g->first_free, strand);
            }
        }
    }
}

hsp_status hsp_grow_clusters(hsp_clustering *clustering) {
    const int32_t *offsets = clustering->strands.offsets;
    int32_t most_strands = 0;
    int32_t most_entries = 0;
    for (int i = 0; i < clustering->window_count; i++) {
        const hsp_window *window = &clustering->windows[i];
        most_strands = HSP_MAX(most_strands, window->end - window->first);
        most_entries = HSP_MAX(most_entries, offsets[window->end] - offsets[window->first]);
    }
    int32_t lists = 1;
    while (lists < HSP_MIN(clustering->strands.width, 4 * most_strands)) {
        lists *= 2;
    }
    hsp_arena arena = {0};
    const int threads = HSP_MIN(omp_get_max_threads(), clustering->window_count);
    grower *growers = HSP_ARRAY(&arena, grower, threads);
    for (int i = 0; i < threads && arena.status == HSP_OK; i++) {
        growers[i].mask = lists - 1;
        growers[i].starts = HSP_ARRAY(&arena, int32_t, lists);
        growers[i].ends = HSP_ARRAY(&arena, int32_t, lists);
        growers[i].users = HSP_ARRAY(&arena, int32_t, most_entries);
        growers[i].candidates = HSP_ARRAY(&arena, candidate, most_strands);
    }
    const hsp_status status = arena.status;
    if (status == HSP_OK) {
#pragma omp parallel for schedule(dynamic) num_threads(threads)
        for (int i = 0; i < clustering->window_count; i++) {
            cluster_window(&growers[omp_get_thread_num()], clustering, &clustering->windows[i]);
        }
    }
    hsp_arena_release(&arena);
    return status;
}
