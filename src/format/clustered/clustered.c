#include "base/arithmetic.h"
#include "format/clustered/clusterer.h"

#include <math.h>
#include <stdio.h>

typedef struct analysis {
    hsp_clustering clustering;
    hsp_cluster_sizes total;
    hsp_long_row *long_rows;
    int32_t long_row_count;
    int32_t pieces; /* those that do not go to Y */
} analysis;

static hsp_status decline_size(void) {
    return hsp_fail(HSP_ERROR_DECLINED,
                    "the block is too large for clustered; csr-binned has room");
}

static int32_t count_strands(const hsp_csr *csr, int32_t row, int32_t longest) {
    return (int32_t)HSP_MAX(hsp_divide_up(hsp_csr_length(csr, row), longest), 1);
}

static hsp_status cut_long_rows(const hsp_csr *csr, int32_t longest, hsp_arena *arena,
                                analysis *a) {
    int64_t count = 0;
    for (int32_t row = 0; row < csr->rows; row++) {
        count += count_strands(csr, row, longest);
        a->long_row_count += hsp_csr_length(csr, row) > longest;
    }
    if (count > HSP_LOCAL_LIMIT) {
        return decline_size();
    }
    a->clustering.strands = *csr;
    if (a->long_row_count == 0) {
        return HSP_OK;
    }
    int32_t *offsets = HSP_ARRAY(arena, int32_t, count + 1);
    int32_t *targets = HSP_ARRAY(arena, int32_t, count);
    hsp_long_row *long_row = a->long_rows = HSP_ARRAY(arena, hsp_long_row, a->long_row_count);
    HSP_TRY(arena->status);
    for (int32_t row = 0, strand = 0; row < csr->rows; row++) {
        const int32_t strands = count_strands(csr, row, longest);
        if (strands > 1) {
            *long_row++ = (hsp_long_row){row, a->pieces, a->pieces + strands - 1};
        }
        for (int32_t i = 0; i < strands; i++, strand++) {
            offsets[strand] = csr->offsets[row] + i * longest;
            targets[strand] = i == 0 ? row : ~a->pieces++;
        }
    }
    offsets[count] = csr->entries;
    a->clustering.strands.rows = (int32_t)count;
    a->clustering.strands.offsets = offsets;
    a->clustering.targets = targets;
    return HSP_OK;
}

static void add_sizes(hsp_cluster_sizes *total, hsp_cluster_sizes more) {
    total->clusters += more.clusters;
    total->columns += more.columns;
    total->quads += more.quads;
    total->words += more.words;
}

/* On a grid in natural order a row spans two planes, and a cluster about four. */
static hsp_status cluster(analysis *a, double mean_span, hsp_arena *arena) {
    hsp_clustering *c = &a->clustering;
    const int32_t size = (int32_t)fmin(fmax(4 * mean_span, 1 << 16), 1 << 18);
    const int count = c->window_count = (int)hsp_divide_up(c->strands.rows, size);
    c->windows = HSP_ARRAY(arena, hsp_window, count);
    c->order = HSP_ARRAY(arena, int32_t, c->strands.rows);
    c->leads = HSP_ARRAY(arena, uint8_t, c->strands.rows);
    HSP_TRY(arena->status);
    for (int i = 0; i < count; i++) {
        c->windows[i] = (hsp_window){.first = (int32_t)hsp_even_start(c->strands.rows, count, i),
                                     .end = (int32_t)hsp_even_start(c->strands.rows, count, i + 1)};
    }
    HSP_TRY(hsp_grow_clusters(c));
    for (int i = 0; i < count; i++) {
        add_sizes(&a->total, c->windows[i].sizes);
    }
    return HSP_OK;
}

static int64_t count_bytes(const analysis *a) {
    const hsp_clustering *c = &a->clustering;
    return a->total.quads * c->height * HSP_QUAD * (int64_t)c->element_size + 4 * a->total.words +
           a->total.clusters * (int64_t)(sizeof(hsp_cluster) + 4 * (size_t)HSP_CLUSTER_COLUMNS);
}

/* Rows with the same columns form groups with no gaps. Pairs of other rows store a tenth more and
 * read a third less of X, which pays if the rows of A and those of X are long. */
static int choose_height(const hsp_source *source, double mean_row) {
    if (source->options->clustered_height != HSP_AUTO) {
        return source->options->clustered_height;
    }
    const long node = lround(source->attributes.node_size);
    const size_t row_bytes = source->options->expected_k * hsp_element_size(source->precision);
    const double work = mean_row * (double)row_bytes;
    return node == 3 || node >= 5 ? 3 : node > 1 || (mean_row >= 10 && work >= 3000) ? 2 : 1;
}

static hsp_status plan_clustered(const hsp_source *source, hsp_plan *plan) {
    analysis *a = plan->analysis = HSP_ZEROS(&plan->arena, analysis, 1);
    HSP_TRY(plan->arena.status);
    const hsp_attributes attributes = source->attributes;
    hsp_clustering *c = &a->clustering;
    c->element_size = hsp_element_size(source->precision);
    c->height = choose_height(source, attributes.mean_row);
    /* A strand far longer than the others would keep its block waiting. */
    const int32_t longest = (int32_t)fmin(32 * ceil(attributes.mean_row / 12), 192);
    HSP_TRY(cut_long_rows(&source->csr, longest, &plan->arena, a));
    HSP_TRY(cluster(a, attributes.mean_span, &plan->arena));

    const double entries = source->csr.entries;
    plan->slots = a->total.quads * c->height * HSP_QUAD;
    plan->padding = plan->slots - (int64_t)entries;
    plan->bytes = count_bytes(a);
    plan->fetches = a->total.columns;
    plan->extra_launches = a->long_row_count > 0;
    snprintf(plan->variant, sizeof plan->variant,
             "groups of %d, %.1f entries per row of X in a cluster, %d rows in pieces", c->height,
             entries / (double)a->total.columns, a->long_row_count);
    if (a->total.words > HSP_LOCAL_LIMIT) {
        return decline_size();
    }
    return hsp_check_padding(source, plan, HSP_QUAD * HSP_CLUSTER_HEIGHT);
}

static hsp_status build_clustered(const hsp_source *source, hsp_plan *plan, hsp_block *block) {
    (void)source;
    const analysis *a = plan->analysis;
    const hsp_clustering *c = &a->clustering;
    const int64_t columns = a->total.clusters * HSP_CLUSTER_COLUMNS;
    hsp_cluster_sizes *starts = HSP_ZEROS(&plan->arena, hsp_cluster_sizes, c->window_count);
    const hsp_clustered_arrays arrays = {
        .clusters = HSP_ARRAY(&plan->arena, hsp_cluster, a->total.clusters),
        .columns = HSP_ARRAY(&plan->arena, int32_t, columns),
        .words = HSP_ZEROS(&plan->arena, uint32_t, a->total.words),
        .slots = plan->host_slots = HSP_ARRAY(&plan->arena, int32_t, block->entries),
    };
    hsp_clustered *layout = HSP_ARRAY(&block->arena, hsp_clustered, 1);
    HSP_TRY(hsp_build_status(plan, block));
    for (int i = 1; i < c->window_count; i++) {
        starts[i] = starts[i - 1];
        add_sizes(&starts[i], c->windows[i - 1].sizes);
    }
#pragma omp parallel for schedule(dynamic)
    for (int i = 0; i < c->window_count; i++) {
        hsp_write_clusters(c, &c->windows[i], starts[i], &arrays);
    }
    *layout = (hsp_clustered){
        .height = c->height,
        .clusters = HSP_UPLOAD(&block->pool, arrays.clusters, a->total.clusters),
        .columns = HSP_UPLOAD(&block->pool, arrays.columns, columns),
        .words = HSP_UPLOAD(&block->pool, arrays.words, a->total.words),
        .values = block->values,
        .pieces = a->pieces,
    };
    for (const hsp_cluster *it = arrays.clusters; it < arrays.clusters + a->total.clusters; it++) {
        layout->most_bytes =
            (int32_t)HSP_MAX(layout->most_bytes, hsp_cluster_bytes(c, it->quads, it->groups));
    }
    hsp_block_add_pass(block, HSP_KERNEL_clustered, layout, a->total.clusters);
    if (a->long_row_count > 0) {
        layout->long_rows = HSP_UPLOAD(&block->pool, a->long_rows, a->long_row_count);
        hsp_block_add_pass(block, HSP_KERNEL_clustered_pieces, layout, a->long_row_count);
    }
    block->widest = INT32_MAX;
    return block->pool.status;
}

/* A smaller array stays where it is, because a recorded graph may still use it. */
static hsp_status prepare(hsp_block *block, int k, bool column_major) {
    (void)column_major;
    hsp_clustered *layout = (hsp_clustered *)block->passes[0].layout;
    if (layout->pieces > 0 && k > layout->piece_columns) {
        const int columns = HSP_MAX(k, 2 * layout->piece_columns);
        block->pool.status = HSP_OK; /* an earlier try may have run out of memory */
        void *sums = hsp_pool_take(&block->pool, (int64_t)layout->pieces * columns,
                                   hsp_element_size(block->precision));
        HSP_TRY(block->pool.status);
        layout->piece_sums = sums;
        layout->piece_columns = columns;
    }
    return HSP_OK;
}

const hsp_format hsp_clustered_format = {
    .name = "clustered",
    .builds_on_host = true,
    .writes_rows_only = true,
    .plan = plan_clustered,
    .build = build_clustered,
    .prepare = prepare,
};
