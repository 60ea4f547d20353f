/* Where rows reach all over a large x, its gathers are the limit: each brings a 32-byte sector for
 * one element. If a few columns take most of them, as in a power-law graph, then copying x so that
 * those lie together lets shared memory hold them. */
#include "format/packed/packer.h"
#include "kernels/loops/arrays.h"
#include "kernels/loops/packed_prepare.h"
#include "sparse/subset.h"

enum {
    SAMPLED = 1 << 22, /* entries, which are enough to find the hot columns */
    CACHED_COLUMNS = 1 << 15
};

typedef struct column_order {
    int32_t used;
    int32_t *order;
    int32_t *places;  /* of each column in that order */
    double hot_share; /* of the entries, in the columns that the cache can hold */
} column_order;

static bool are_hot_enough(const hsp_source *source, double share) {
    return share >= 0.25 || source->options->packed_reorder == 1;
}

/* Within a class of use the columns keep their order, so the copy reads x in a few sweeps. */
static hsp_status sort_by_use(const hsp_source *source, column_order *made) {
    hsp_device *device = source->builder;
    const hsp_csr *csr = &source->csr;
    HSP_SCRATCH_POOL(scratch, device);
    const int32_t stride = csr->entries / SAMPLED | 1;
    uint64_t *uses = HSP_TAKE_ZEROS(&scratch, uint64_t, csr->width);
    uint64_t *hot_uses = HSP_TAKE_ZEROS(&scratch, uint64_t, 1);
    uint64_t *most_uses = HSP_TAKE_ZEROS(&scratch, uint64_t, 1);
    int64_t *keys = HSP_TAKE(&scratch, int64_t, csr->width);
    hsp_subset used;
    HSP_TRY(hsp_subset_start(&scratch, csr->width, &used));
    HSP_FOR(device, sample_uses, hsp_divide_up(csr->entries, stride), .columns = csr->columns,
            .stride = stride, .uses = uses);
    /* A mesh ends here: even if all hot columns were used like the hottest, it would not pay. */
    HSP_FOR(device, find_most_uses, csr->width, .uses = uses, .most = most_uses);
    uint64_t most = 0;
    HSP_TRY(HSP_READ(device, &most, most_uses));
    if (!are_hot_enough(source, (double)most * CACHED_COLUMNS * stride / csr->entries)) {
        return HSP_OK;
    }
    HSP_FOR(device, mark_used_columns, csr->entries, .columns = csr->columns, .used = used);
    HSP_FOR(device, key_uses, csr->width, .uses = uses, .used = used, .keys = keys);
    HSP_TRY(hsp_sort_on_device(
        device, (hsp_sort){.keys = keys,
                           .count = csr->width,
                           .first_bit = HSP_PLACE_BITS,
                           .end_bit = HSP_PLACE_BITS + hsp_bit_length(HSP_UNUSED_CLASS)}));
    HSP_FOR(device, order_columns, csr->width, .keys = keys, .uses = uses, .hot = CACHED_COLUMNS,
            .order = made->order, .places = made->places, .hot_uses = hot_uses);
    uint64_t hot = 0;
    HSP_TRY(hsp_subset_finish(device, &used));
    HSP_TRY(HSP_READ(device, &hot, hot_uses));
    made->used = used.count;
    made->hot_share = (double)hot * stride / csr->entries;
    return HSP_OK;
}

hsp_status hsp_order_columns(const hsp_source *source, hsp_pool *scratch,
                             hsp_packed_analysis *analysis) {
    const hsp_csr *csr = &source->csr;
    const int asked = source->options->packed_reorder;
    const bool scattered = asked == HSP_AUTO && source->device->ops->gpu != NULL &&
                           csr->entries > HSP_MAX(8 * (int64_t)csr->width, SAMPLED) &&
                           source->attributes.mean_span > 4 * CACHED_COLUMNS;
    if (!scattered && asked != 1) {
        return HSP_OK;
    }
    column_order made = {.order = HSP_TAKE(scratch, int32_t, csr->width),
                         .places = HSP_TAKE(scratch, int32_t, csr->width)};
    HSP_TRY(scratch->status);
    HSP_TRY(sort_by_use(source, &made));
    if (!are_hot_enough(source, made.hot_share)) {
        return HSP_OK;
    }
    int32_t *columns = HSP_TAKE(scratch, int32_t, csr->entries);
    HSP_TRY(scratch->status);
    HSP_FOR(source->builder, gather_indices, csr->entries, .from = made.places,
            .places = csr->columns, .to = columns);
    analysis->packer.csr.columns = columns;
    analysis->packer.reordered = true;
    analysis->used_columns = made.used;
    analysis->column_order = made.order;
    return HSP_OK;
}
