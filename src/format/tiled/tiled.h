/* The stages of tiled's plan. The loops in kernels/loops/tiled/ do their work. */
#ifndef HSP_FORMAT_TILED_TILED_H
#define HSP_FORMAT_TILED_TILED_H

#include "format/format.h"
#include "kernels/loops/tiled/classify.h"

typedef struct hsp_tile_counts {
    int64_t nodes;
    int64_t tiles;
    int64_t links;
    int64_t pairs;
    int64_t stored;      /* links and padding */
    int64_t outer_nodes; /* of all tiles */
    int64_t scattered;   /* of those, the ones not near the one before. Always an estimate. */
} hsp_tile_counts;

/* Its arrays are in the plan's scratch. */
typedef struct hsp_tiled_analysis {
    hsp_tiling tiling;
    hsp_tile_counts counts;
    const int32_t *first_rows; /* as in the layout. Unless NULL, the tiling's matrix is padded. */
    const int64_t *outer_keys;
    const hsp_tile *tiles;
    const int32_t *first_batches;
    uint64_t most_places;
} hsp_tiled_analysis;

/* Chooses the nodes and the rule, and estimates the counts for them. */
hsp_status hsp_estimate_tiles(const hsp_source *source, hsp_pool *scratch,
                              hsp_tiled_analysis *analysis);

/* Fills the rest of the analysis, and makes its counts exact. */
hsp_status hsp_analyse_tiles(const hsp_source *source, hsp_pool *scratch,
                             hsp_tiled_analysis *analysis);

int64_t hsp_tiled_bytes(const hsp_source *source, const hsp_tiled_analysis *analysis);

#endif
