/* What tiled's plan knows from a sample of the entries. */
#ifndef HSP_FORMAT_TILED_TILED_H
#define HSP_FORMAT_TILED_TILED_H

#include "format/format.h"

typedef struct hsp_tile_counts {
    int node_size;
    int tile_bits;
    int64_t links;
    int64_t pairs;
    int64_t outer_links;
    int64_t outer_nodes; /* of all tiles */
} hsp_tile_counts;

/* Chooses the sizes of node and tile, and estimates the rest for them. */
hsp_status hsp_estimate_tiles(const hsp_source *source, hsp_tile_counts *best);

static inline int64_t hsp_tiled_slots(const hsp_tile_counts *counts) {
    return (counts->links - counts->pairs) * counts->node_size * counts->node_size;
}

int64_t hsp_tiled_bytes(const hsp_source *source, const hsp_tile_counts *counts);

#endif
