#include "kernels/layout/tiled.h"

/* Multiplies one stored link, whose values lie `stride` apart. */
static inline void multiply_link(const real *block, int stride, int size, const real *own_x,
                                 real *place, bool is_cell, real *sums) {
    real sent[HSP_TILED_LARGEST_NODE] = {0};
    for (int i = 0; i < size; i++) {
        for (int j = 0; j < size; j++) {
            const real value = block[(ptrdiff_t)(i * size + j) * stride];
            sums[i] += is_gap(value) ? 0 : value * place[j];
            sent[j] += is_gap(value) ? 0 : value * own_x[i];
        }
    }
    if (is_cell) {
        memcpy(place, sent, size * sizeof *sent);
    }
}

static void multiply_tiled_slice(const hsp_tiled *a, int64_t slice, int first_cell, real *places) {
    const int64_t size = a->node_size;
    const hsp_tiled_thread *threads = a->threads + slice * HSP_WARP;
    real *sums = places + (size << a->tile_bits);
    int64_t link = a->slices[slice].first_link;
    for (int step = 0, lanes = HSP_WARP; step < threads->links; step++, link += lanes) {
        while (threads[lanes - 1].links <= step) {
            lanes--;
        }
        const real *blocks = (const real *)a->values + link * size * size;
        for (int lane = 0; lane < lanes; lane++) {
            const int64_t own = threads[lane].node * size;
            const int place = a->places[link + lane];
            multiply_link(blocks + lane, lanes, (int)size, places + own, places + place * size,
                          place >= first_cell, sums + own);
        }
    }
}

static double multiply_tile(const hsp_product *p, int64_t tile, real *places) {
    const hsp_tiled *a = p->layout;
    const real *x = p->x;
    const int64_t size = a->node_size;
    const size_t node_bytes = size * sizeof *x;
    const int64_t first = tile << a->tile_bits;
    const int64_t count = HSP_MIN(1 << a->tile_bits, a->node_count - first);
    real *sums = places + (size << a->tile_bits);
    memcpy(places, x + first * size, count * node_bytes);
    memset(sums, 0, count * node_bytes);
    real *place = sums + (size << a->tile_bits);
    for (int32_t i = a->first_outer[tile]; i < a->first_outer[tile + 1]; i++, place += size) {
        memcpy(place, x + a->outer_nodes[i] * size, node_bytes);
    }
    for (int64_t node = first; node < first + count; node++) {
        for (int i = 0; i < a->threads[node].cells; i++, place += size) {
            memcpy(place, x + node * size, node_bytes);
        }
    }
    const int first_cell = a->slices[first / HSP_WARP].first_cell;
    for (int64_t thread = first; thread < first + count; thread += HSP_WARP) {
        multiply_tiled_slice(a, thread / HSP_WARP, first_cell, places);
    }
    place = places + first_cell * size;
    for (int64_t node = 0; node < count; node++) {
        for (int64_t i = 0; i < a->threads[first + node].cells * size; i++) {
            sums[node * size + i % size] += *place++;
        }
    }
    return store_rows(p, first * size, (int)(count * size), sums);
}

double TYPED(tiled)(const hsp_product *product, int64_t first, int64_t last) {
    real places[HSP_TILED_SHARED_BYTES / sizeof(real)];
    double dot = 0;
    for (int64_t tile = first; tile < last; tile++) {
        dot += multiply_tile(product, tile, places);
    }
    return dot;
}
