/* A cluster in the making: its strands, its columns, and which of those each strand uses. */
#ifndef HSP_FORMAT_CLUSTERED_DRAFT_H
#define HSP_FORMAT_CLUSTERED_DRAFT_H

#include "format/clustered/clusterer.h"

enum {
    HSP_DRAFT_TABLE_BITS = 11,
    HSP_SET_WORDS = HSP_CLUSTER_COLUMNS / 64
};

/* Of places in a cluster's list of columns. */
typedef struct hsp_place_set {
    uint64_t bits[HSP_SET_WORDS];
} hsp_place_set;

typedef struct hsp_cluster_draft {
    int strand_count;
    int column_count;
    int32_t strands[HSP_CLUSTER_STRANDS];
    hsp_place_set sets[HSP_CLUSTER_STRANDS];
    int32_t columns[HSP_CLUSTER_COLUMNS];
    int16_t table[1 << HSP_DRAFT_TABLE_BITS]; /* 1 + place, hashed by column; 0 is free */
} hsp_cluster_draft;

void hsp_draft_clear(hsp_cluster_draft *draft);

/* Adds a strand, and its new columns at the end. Changes nothing if there is no room. */
bool hsp_draft_add(hsp_cluster_draft *draft, const hsp_csr *strands, int32_t strand);

/* The place of a column that the draft has. */
int hsp_draft_place(const hsp_cluster_draft *draft, int32_t column);

/* Forms groups until the cluster is full, and lists their strands. Returns how many those are, and
 * adds the cluster to `sizes`. The others remain at the end of draft->strands. */
int hsp_draft_group(hsp_cluster_draft *draft, const hsp_clustering *clustering, uint8_t *leads,
                    hsp_cluster_sizes *sizes);

static inline hsp_place_set hsp_set_union(hsp_place_set a, hsp_place_set b) {
    for (int word = 0; word < HSP_SET_WORDS; word++) {
        a.bits[word] |= b.bits[word];
    }
    return a;
}

static inline int hsp_set_size(hsp_place_set set) {
    int size = 0;
    for (int word = 0; word < HSP_SET_WORDS; word++) {
        size += __builtin_popcountll(set.bits[word]);
    }
    return size;
}

#endif
