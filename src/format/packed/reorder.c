/* Where rows reach all over a large x, its gathers are the limit: each brings a 32-byte sector for
 * one element. If a few columns take most of them, as in a power-law graph, then copying x so that
 * those lie together lets the L1 cache hold them. */
#include "base/arithmetic.h"
#include "format/attributes.h"
#include "format/packed/packer.h"

enum {
    CLASSES = 33, /* of use: unused, and then by the bits of the sampled count */
    SAMPLED = 1 << 22,
    CACHED_COLUMNS = 1 << 15
};

/* The sample cannot tell the rarely used apart, and each class costs the copy a sweep over x. */
static int class_of(uint32_t uses) {
    return uses == 0 ? CLASSES - 1 : __builtin_clz(uses | 4);
}

/* A sample is enough to find the hot columns. Returns their share of the entries. */
static double sample_uses(const hsp_csr *csr, uint32_t *uses) {
    const int32_t stride = hsp_csr_entries(csr) / SAMPLED | 1;
    int64_t columns[CLASSES] = {0};
    int64_t entries[CLASSES] = {0};
    for (int32_t entry = 0; entry < hsp_csr_entries(csr); entry += stride) {
        uses[csr->columns[entry]]++;
    }
    for (int32_t column = 0; column < csr->width; column++) {
        columns[class_of(uses[column])]++;
        entries[class_of(uses[column])] += uses[column];
    }
    double hot = 0;
    for (int64_t i = 0, room = CACHED_COLUMNS; i < CLASSES && room > 0; room -= columns[i++]) {
        hot += columns[i] > room ? (double)entries[i] * (double)room / (double)columns[i]
                                 : (double)entries[i];
    }
    return hot * stride / hsp_csr_entries(csr);
}

/* Counts every used column once more, so that only the unused are left at 0. */
static void mark_used(const hsp_csr *csr, uint32_t *uses) {
    for (int32_t column = 0; column < csr->width; column++) {
        uses[column] *= 2;
    }
#pragma omp parallel for
    for (int32_t entry = 0; entry < hsp_csr_entries(csr); entry++) {
        uint32_t known;
#pragma omp atomic read
        known = uses[csr->columns[entry]];
        if (known == 0) {
#pragma omp atomic write
            uses[csr->columns[entry]] = 1;
        }
    }
}

hsp_status hsp_order_columns(const hsp_source *source, hsp_arena *arena, hsp_column_order *made) {
    const hsp_csr *csr = &source->csr;
    const int asked = source->options->packed_reorder;
    *made = (hsp_column_order){0};
    const bool scattered = asked == HSP_AUTO && source->device->ops->gpu != NULL &&
                           hsp_csr_entries(csr) > HSP_MAX(8 * (int64_t)csr->width, SAMPLED) &&
                           hsp_measure_attributes(csr).mean_span > 4 * CACHED_COLUMNS;
    if (!scattered && asked != 1) {
        return HSP_OK;
    }
    uint32_t *uses = HSP_ZEROS(arena, uint32_t, csr->width);
    HSP_TRY(arena->status);
    if (sample_uses(csr, uses) < 0.25 && asked != 1) {
        return HSP_OK;
    }
    made->order = HSP_ARRAY(arena, int32_t, csr->width);
    made->columns = HSP_ARRAY(arena, int32_t, hsp_csr_entries(csr));
    HSP_TRY(arena->status);
    mark_used(csr, uses);

    /* Within a class the columns keep their order, so the copy reads x in a few sweeps. */
    int32_t starts[CLASSES + 1] = {0};
    for (int32_t column = 0; column < csr->width; column++) {
        starts[class_of(uses[column])]++;
    }
    hsp_sizes_to_starts(starts, CLASSES);
    made->count = starts[CLASSES - 1];
    uint32_t *places = uses;
    for (int32_t column = 0; column < csr->width; column++) {
        places[column] = starts[class_of(uses[column])]++;
        made->order[places[column]] = column;
    }
#pragma omp parallel for
    for (int32_t entry = 0; entry < hsp_csr_entries(csr); entry++) {
        made->columns[entry] = (int32_t)places[csr->columns[entry]];
    }
    return HSP_OK;
}
