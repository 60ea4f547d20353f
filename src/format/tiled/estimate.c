#include "format/tiled/tiled.h"
#include "kernels/loops/tiled.h"

int64_t hsp_tiled_bytes(const hsp_source *source, const hsp_tile_counts *counts) {
    const int64_t nodes = source->csr.rows / counts->node_size;
    return hsp_tiled_slots(counts) * (int64_t)hsp_element_size(source->precision) +
           2 * (counts->links - counts->pairs) + 4 * counts->outer_nodes +
           nodes * (int64_t)sizeof(hsp_tiled_thread) +
           nodes / HSP_WARP * (int64_t)sizeof(hsp_tiled_slice);
}

/* A larger tile has more of its links inside. A node takes about a place for every other link, and
 * six or more tiles must fit in a multiprocessor's shared memory. */
static int choose_tile_bits(const hsp_source *source, int node_size) {
    enum {
        USUAL_BYTES = 28 * 1024
    };
    if (source->options->tiled_nodes != HSP_AUTO) {
        return hsp_bit_length(source->options->tiled_nodes) - 1;
    }
    const double places = 1.5 + source->attributes.mean_row / node_size / 2;
    const double node_bytes = places * node_size * (double)hsp_element_size(source->precision);
    int bits = HSP_TILED_MOST_BITS;
    while (1 << bits > HSP_WARP && (1 << bits) * node_bytes > USUAL_BYTES) {
        bits--;
    }
    return bits;
}

hsp_status hsp_estimate_tiles(const hsp_source *source, hsp_tile_counts *best) {
    enum {
        SIZES = HSP_TILED_LARGEST_NODE,
        USES_OF_OUTER_NODE = 3 /* on a mesh */
    };
    hsp_device *device = source->builder;
    const int bits[SIZES] = {choose_tile_bits(source, 1), choose_tile_bits(source, 2),
                             choose_tile_bits(source, 3)};
    HSP_SCRATCH_POOL(scratch, device);
    hsp_link_census *on_device = HSP_TAKE_ZEROS(&scratch, hsp_link_census, SIZES);
    HSP_TRY(scratch.status);
    HSP_FOR(device, sample_links, (int64_t)SIZES * HSP_TILED_SAMPLES, .a = source->csr,
            .tile_bits = {bits[0], bits[1], bits[2]}, .censuses = on_device);
    hsp_link_census censuses[SIZES] = {0};
    HSP_TRY(hsp_device_read(device, censuses, on_device, sizeof censuses));

    const double scale = (double)source->csr.entries / HSP_TILED_SAMPLES / HSP_WHOLE_LINK;
    for (int size = 1; size <= SIZES; size++) {
        const hsp_link_census *census = &censuses[size - 1];
        const double pairs = source->encodings & HSP_MIRRORED ? (double)census->paired / 2 : 0;
        const hsp_tile_counts counts = {
            .node_size = size,
            .tile_bits = bits[size - 1],
            .links = llround(scale * (double)census->links),
            .pairs = llround(scale * pairs),
            .outer_links = llround(scale * (double)census->outer),
            .outer_nodes = llround(scale * (double)census->outer / USES_OF_OUTER_NODE),
        };
        if (size == 1 || (source->csr.rows % size == 0 &&
                          hsp_tiled_bytes(source, &counts) < hsp_tiled_bytes(source, best))) {
            *best = counts;
        }
    }
    return HSP_OK;
}
