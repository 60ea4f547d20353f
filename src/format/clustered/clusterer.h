/* Finding the clusters. A strand is a row, or a piece of a long one. Strands are clustered inside
 * windows, which are independent, so the result does not depend on the number of threads. */
#ifndef HSP_FORMAT_CLUSTERED_CLUSTERER_H
#define HSP_FORMAT_CLUSTERED_CLUSTERER_H

#include "format/format.h"
#include "kernels/layout/clustered.h"

enum {
    HSP_CLUSTER_STRANDS = 256, /* in a cluster, at most */
    /* Its values and words have the room of so many values. With a full line of each row of X, five
     * blocks then share a Hopper multiprocessor, or four in f64. */
    HSP_CLUSTER_ROOM = 3072
};

/* What a strand is the first of. */
typedef enum hsp_lead {
    HSP_LEADS_NOTHING,
    HSP_LEADS_GROUP,
    HSP_LEADS_CLUSTER
} hsp_lead;

/* Counts, which are also positions while writing. */
typedef struct hsp_cluster_sizes {
    int64_t clusters;
    int64_t columns;
    int64_t quads;
    int64_t words;
} hsp_cluster_sizes;

typedef struct hsp_window {
    int32_t first; /* strand */
    int32_t end;
    hsp_cluster_sizes sizes;
} hsp_window;

typedef struct hsp_clustering {
    hsp_csr strands;
    const int32_t *targets; /* per strand; NULL if strands are rows */
    size_t element_size;
    int height;
    int window_count;
    hsp_window *windows;
    int32_t *order; /* each window's strands, by cluster and group */
    uint8_t *leads; /* an hsp_lead per element of the order */
} hsp_clustering;

/* Fills the order, the leads and the sizes of the windows. */
hsp_status hsp_grow_clusters(hsp_clustering *clustering);

typedef struct hsp_clustered_arrays {
    hsp_cluster *clusters;
    int32_t *columns;
    uint32_t *words;
    int32_t *slots;
} hsp_clustered_arrays;

/* Writes a window's clusters from the positions in `at`. */
void hsp_write_clusters(const hsp_clustering *clustering, const hsp_window *window,
                        hsp_cluster_sizes at, const hsp_clustered_arrays *arrays);

static inline int64_t hsp_cluster_words(int height, int quads, int groups) {
    return (quads + groups * (1 + height) + 3) & ~3;
}

static inline int64_t hsp_cluster_bytes(const hsp_clustering *clustering, int quads, int groups) {
    return (int64_t)clustering->element_size * quads * clustering->height * HSP_QUAD +
           4 * hsp_cluster_words(clustering->height, quads, groups);
}

#endif
