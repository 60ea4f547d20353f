#include "kernels/layout/tiled.h"

/* What lies past the rows of a small node meets only gaps. */
static void load_node(const hsp_tiled *a, const real *x, int32_t first_row, real *place) {
    for (int i = 0; i < a->node_size; i++) {
        place[i] = x[HSP_MIN(first_row + i, a->rows - 1)];
    }
}

static void load_places(const hsp_tiled *a, hsp_tile tile, const real *x, real *places) {
    const int64_t size = a->node_size;
    const size_t node_bytes = size * sizeof *x;
    memset(places, 0, node_bytes);
    for (int i = 0; i < tile.nodes; i++) {
        load_node(a, x, HSP_TILED_FIRST_ROW(*a, tile.first_node + i), places + (1 + i) * size);
    }
    for (int i = 0; i < tile.outer_nodes; i++) {
        load_node(a, x, a->outer_rows[tile.first_outer + i],
                  places + (HSP_TILED_FIRST_OUTER(tile) + i) * size);
    }
    real *cells = places + HSP_TILED_FIRST_CELL(tile) * size;
    for (int node = tile.nodes - 1, cell = tile.cells - 1; node >= 0; node--) {
        for (; cell >= a->first_cells[tile.first_node + node]; cell--) {
            memcpy(cells + cell * size, places + (1 + node) * size, node_bytes);
        }
    }
}

/* Multiplies a block whose values are a lane's in a batch, from its n-th on. */
static inline void multiply_link(const real *batch, int lane, int n, int size, const real *own_x,
                                 real *place, bool is_cell, real *sums) {
    real sent[HSP_TILED_LARGEST_NODE] = {0};
    for (int i = 0; i < size; i++) {
        for (int j = 0; j < size; j++, n++) {
            const real value = batch[HSP_TILED_VALUE(lane, n)];
            sums[i] += is_gap(value) ? 0 : value * place[j];
            sent[j] += is_gap(value) ? 0 : value * own_x[i];
        }
    }
    if (is_cell) {
        memcpy(place, sent, size * sizeof *sent);
    }
}

static void walk_links(const hsp_tiled *a, hsp_tile tile, int thread, hsp_tiled_start start,
                       real *places) {
    const int64_t size = a->node_size;
    const int links = HSP_TILED_BATCH(size);
    const int lane = thread % HSP_WARP;
    const int first = thread / HSP_WARP * tile.warp_batches;
    int node = start.node;
    real *sums = memset(places + start.cell * size, 0, size * sizeof *sums);
    for (int batch = first; batch < HSP_MIN(first + tile.warp_batches, tile.batches); batch++) {
        const int64_t first_link = (int64_t)(tile.first_batch + batch) * HSP_WARP * links;
        for (int link = 0; link < links; link++) {
            const int marked = a->places[first_link + (int64_t)lane * links + link];
            const int place = marked % HSP_TILED_MARK;
            if (marked & HSP_TILED_MARK) {
                sums = places + (HSP_TILED_FIRST_SUM(tile) + node++) * size;
                memset(sums, 0, size * sizeof *sums);
            }
            multiply_link((const real *)a->values + first_link * size * size, lane,
                          (int)(link * size * size), (int)size, places + node * size,
                          places + place * size, place >= HSP_TILED_FIRST_CELL(tile), sums);
        }
    }
}

/* Returns the sums of the tile's rows, which lie among the places. */
static real *multiply_tile(const hsp_tiled *a, int64_t number, const real *x, real *places) {
    const hsp_tile tile = a->tiles[number];
    const int64_t size = a->node_size;
    load_places(a, tile, x, places);
    for (int thread = 0; thread / HSP_WARP * tile.warp_batches < tile.batches; thread++) {
        walk_links(a, tile, thread, a->starts[number * a->threads + thread], places);
    }
    const real *cells = places + HSP_TILED_FIRST_CELL(tile) * size;
    real *sums = places + HSP_TILED_FIRST_SUM(tile) * size;
    for (int node = tile.nodes - 1, cell = tile.cells - 1; node >= 0; node--) {
        for (; cell >= a->first_cells[tile.first_node + node]; cell--) {
            for (int i = 0; i < size; i++) {
                sums[node * size + i] += cells[cell * size + i];
            }
        }
    }
    return sums;
}

/* A long row falls to the item of its last piece. */
double TYPED(tiled)(const hsp_product *product, int64_t first, int64_t last) {
    const hsp_tiled *a = product->layout;
    real places[HSP_HOST_SHARED_BYTES / sizeof(real)];
    double dot = 0;
    for (int64_t number = first; number < last; number++) {
        const hsp_tile tile = a->tiles[number];
        if (tile.piece < tile.pieces - 1) {
            continue;
        }
        double earlier = 0;
        for (int64_t piece = number - tile.piece; piece < number; piece++) {
            earlier += *multiply_tile(a, piece, product->x, places);
        }
        real *sums = multiply_tile(a, number, product->x, places);
        sums[0] = (real)(sums[0] + earlier);
        for (int32_t node = tile.first_node; node < tile.first_node + tile.nodes; node++) {
            const int32_t row = HSP_TILED_FIRST_ROW(*a, node);
            dot += store_rows(product, row, HSP_TILED_FIRST_ROW(*a, node + 1) - row, sums);
            sums += a->node_size;
        }
    }
    return dot;
}
