/* R-MAT (Chakrabarti, Zhan and Faloutsos, 2004) places an edge by choosing one quadrant of the
 * matrix, then one of that, and so on, with chances 0.57, 0.19, 0.19 and 0.05. Each level fixes one
 * bit of the row and one of the column.
 *
 * Here each row is made on its own, so that a rank needs no other's edges. The bits of the row give
 * its expected number of edges, from which the number is drawn by a Poisson distribution. Each bit
 * of an edge's column is then drawn given the row's bit at that level. */
#include "base/sort.h"
#include "io/generators/chance.h"
#include "io/generators/recipe.h"

#include <math.h>
#include <string.h>

enum {
    EDGES_PER_VERTEX = 16,
    LARGEST_SCALE = 56,
    DEGREE_SEED = 3,
    EDGE_SEED = 4,
    VALUE_SEED = 5
};

typedef struct rmat {
    int scale;
    hsp_shuffle shuffle;
    double mean_degrees[LARGEST_SCALE + 1]; /* by the number of ones in a vertex */
} rmat;

static int64_t draw_poisson(uint64_t stream, double mean) {
    if (mean > 100) {
        const double radius = sqrt(-2 * log(hsp_fraction(hsp_draw(stream, 0))));
        const double normal = radius * cos(2 * M_PI * hsp_fraction(hsp_draw(stream, 1)));
        return llround(mean + sqrt(mean) * normal);
    }
    const double threshold = exp(-mean);
    int64_t count = 0;
    double product = hsp_fraction(hsp_draw(stream, 0));
    while (product > threshold) {
        product *= hsp_fraction(hsp_draw(stream, ++count));
    }
    return count;
}

/* Each draw decides four levels, with 16 bits each. */
static uint64_t draw_far_end(uint64_t stream, uint64_t vertex, int scale) {
    const uint64_t chances[2] = {65536 * 19 / (57 + 19), 65536 * 5 / (19 + 5)};
    uint64_t end = 0;
    for (int level = 0; level < scale; level += 4) {
        const uint64_t bits = hsp_draw(stream, level);
        for (int i = 0; i < 4; i++) {
            const bool right = (bits >> 16 * i & 0xffff) < chances[vertex >> (level + i) & 1];
            end |= (uint64_t)right << (level + i);
        }
    }
    return end & ((UINT64_C(1) << scale) - 1);
}

static int64_t count_edges(const void *recipe, int64_t row, int64_t *columns, double *values) {
    (void)columns;
    (void)values;
    const rmat *graph = recipe;
    const uint64_t vertex = hsp_unshuffled(&graph->shuffle, row);
    return draw_poisson(hsp_draw(DEGREE_SEED, vertex),
                        graph->mean_degrees[__builtin_popcountll(vertex)]);
}

/* Leaves the distinct columns of a row in `ends`, ascending, and returns their number. */
static int64_t draw_row(const rmat *graph, int64_t row, int64_t edges, int64_t *ends,
                        int64_t *spare) {
    const uint64_t vertex = hsp_unshuffled(&graph->shuffle, row);
    const uint64_t stream = hsp_draw(EDGE_SEED, vertex);
    for (int64_t edge = 0; edge < edges; edge++) {
        const uint64_t end = draw_far_end(hsp_draw(stream, edge), vertex, graph->scale);
        ends[edge] = hsp_shuffled(&graph->shuffle, end);
    }
    return hsp_sort_distinct(ends, spare, edges);
}

/* The slab has room for every edge. Its values hold the edges until the repeated ones are gone. */
static hsp_status fill_rows(const hsp_generator_request *request, const rmat *graph) {
    hsp_slab *slab = request->slab;
    const int64_t *drawn = slab->offsets;
    int64_t *ends = (void *)slab->values;
    int64_t *offsets = HSP_ARRAY(request->arena, int64_t, slab->rows + 1);
    if (offsets == NULL) {
        return HSP_ERROR_MEMORY;
    }
#pragma omp parallel for schedule(dynamic, hsp_rows_per_turn(slab))
    for (int64_t row = 0; row < slab->rows; row++) {
        offsets[row + 1] = draw_row(graph, slab->first_row + row, drawn[row + 1] - drawn[row],
                                    ends + drawn[row], slab->columns + drawn[row]);
    }
    hsp_lengths_to_offsets(offsets, slab->rows);
#pragma omp parallel for
    for (int64_t row = 0; row < slab->rows; row++) {
        memcpy(slab->columns + offsets[row], ends + drawn[row],
               (offsets[row + 1] - offsets[row]) * sizeof *ends);
    }
#pragma omp parallel for
    for (int64_t row = 0; row < slab->rows; row++) {
        const uint64_t stream = hsp_draw(VALUE_SEED, slab->first_row + row);
        for (int64_t entry = offsets[row]; entry < offsets[row + 1]; entry++) {
            slab->values[entry] = hsp_weight(hsp_draw(stream, slab->columns[entry]));
        }
    }
    hsp_arena_drop(request->arena, drawn);
    slab->offsets = offsets;
    return HSP_OK;
}

hsp_status hsp_generate_rmat(const hsp_generator_request *request) {
    double scale;
    int count;
    HSP_TRY(hsp_read_arguments(request->arguments, 1, 1, &scale, &count));
    if (scale > LARGEST_SCALE) {
        return hsp_fail(HSP_ERROR_INPUT, "S is at most %d", LARGEST_SCALE);
    }
    rmat graph = {.scale = (int)scale};
    const double vertices = ldexp(1, graph.scale);
    HSP_TRY(hsp_shape_slab(request, vertices, vertices, vertices * EDGES_PER_VERTEX));
    graph.shuffle = hsp_shuffle_of(request->slab->global_rows);
    for (int ones = 0; ones <= graph.scale; ones++) {
        graph.mean_degrees[ones] =
            vertices * EDGES_PER_VERTEX * pow(0.57 + 0.19, scale - ones) * pow(0.19 + 0.05, ones);
    }
    HSP_TRY(hsp_count_rows(request, count_edges, &graph));
    return fill_rows(request, &graph);
}
