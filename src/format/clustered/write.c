/* Writing the clusters that were found. */
#include "base/arithmetic.h"
#include "base/sort.h"
#include "format/clustered/draft.h"

#include <string.h>

typedef struct writer {
    const hsp_clustering *clustering;
    hsp_cluster_draft draft;
    hsp_cluster cluster;
    uint32_t *words; /* the cluster's */
    int32_t *slots;
    uint8_t ranks[HSP_CLUSTER_COLUMNS]; /* of each place, once the columns ascend */
} writer;

/* In ascending order, adjacent rows of X are copied together. */
static void write_columns(writer *w, int32_t *columns) {
    int64_t keys[HSP_CLUSTER_COLUMNS];
    int64_t spare[HSP_CLUSTER_COLUMNS];
    for (int place = 0; place < w->draft.column_count; place++) {
        keys[place] = (int64_t)w->draft.columns[place] << 8 | place;
    }
    hsp_sort_keys(keys, spare, w->draft.column_count);
    memset(columns, -1, HSP_CLUSTER_COLUMNS * sizeof *columns);
    for (int rank = 0; rank < w->draft.column_count; rank++) {
        columns[rank] = (int32_t)(keys[rank] >> 8);
        w->ranks[keys[rank] & 0xff] = (uint8_t)rank;
    }
}

static int group_end(const writer *w, int first) {
    return HSP_MIN(first + w->clustering->height, w->draft.strand_count);
}

static hsp_place_set group_set(const writer *w, int first) {
    hsp_place_set set = {{0}};
    for (int member = first; member < group_end(w, first); member++) {
        set = hsp_set_union(set, w->draft.sets[member]);
    }
    return set;
}

/* Writes the group whose first member is `first`, from `quad` on, and returns its end. */
static int write_group(const writer *w, int first, int quad, uint32_t *header) {
    const hsp_clustering *clustering = w->clustering;
    const hsp_csr *strands = &clustering->strands;
    const hsp_place_set set = group_set(w, first);
    int steps[HSP_CLUSTER_COLUMNS]; /* by place */
    int step = quad * HSP_QUAD;
    for (int word = 0; word < HSP_SET_WORDS; word++) {
        for (uint64_t bits = set.bits[word]; bits != 0; bits &= bits - 1) {
            const int place = 64 * word + __builtin_ctzll(bits);
            ((uint8_t *)w->words)[step] = w->ranks[place];
            steps[place] = step++;
        }
    }
    for (int r = 0; r < clustering->height; r++) {
        header[1 + r] = HSP_NO_TARGET;
    }
    for (int r = 0; first + r < group_end(w, first); r++) {
        const int32_t strand = w->draft.strands[first + r];
        header[1 + r] = clustering->targets ? clustering->targets[strand] : strand;
        for (int32_t entry = strands->offsets[strand]; entry < strands->offsets[strand + 1];
             entry++) {
            const int at = steps[hsp_draft_place(&w->draft, strands->columns[entry])];
            const int32_t its_quad = w->cluster.first_quad + at / HSP_QUAD;
            w->slots[entry] = (its_quad * clustering->height + r) * HSP_QUAD + at % HSP_QUAD;
        }
    }
    const int end = (int)hsp_divide_up(step, HSP_QUAD);
    header[0] = quad | end << 16;
    return end;
}

/* The longest go first, so that the teams of a warp have groups of about one length. */
static void write_groups(writer *w) {
    const int height = w->clustering->height;
    int64_t keys[HSP_CLUSTER_STRANDS];
    int64_t spare[HSP_CLUSTER_STRANDS];
    hsp_cluster *cluster = &w->cluster;
    for (int first = 0; first < w->draft.strand_count; first += height) {
        const int64_t quads = hsp_divide_up(hsp_set_size(group_set(w, first)), HSP_QUAD);
        keys[cluster->groups++] = (HSP_CLUSTER_COLUMNS - quads) << 8 | first;
        cluster->quads += (int32_t)quads;
    }
    hsp_sort_keys(keys, spare, cluster->groups);
    uint32_t *header = w->words + cluster->quads;
    for (int group = 0, quad = 0; group < cluster->groups; group++, header += 1 + height) {
        quad = write_group(w, (int)(keys[group] & 0xff), quad, header);
    }
}

void hsp_write_clusters(const hsp_clustering *clustering, const hsp_window *window,
                        hsp_cluster_sizes at, const hsp_clustered_arrays *arrays) {
    writer w = {.clustering = clustering, .slots = arrays->slots};
    for (int32_t next = window->first; next < window->end; at.clusters++) {
        hsp_draft_clear(&w.draft);
        do {
            hsp_draft_add(&w.draft, &clustering->strands, clustering->order[next++]);
        } while (next < window->end && clustering->leads[next] != HSP_LEADS_CLUSTER);
        w.cluster = (hsp_cluster){.first_quad = (int32_t)at.quads, .first_word = (int32_t)at.words};
        w.words = arrays->words + at.words;
        write_columns(&w, arrays->columns + at.clusters * HSP_CLUSTER_COLUMNS);
        write_groups(&w);
        arrays->clusters[at.clusters] = w.cluster;
        at.quads += w.cluster.quads;
        at.words += hsp_cluster_words(clustering->height, w.cluster.quads, w.cluster.groups);
    }
}
