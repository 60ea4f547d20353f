#include "base/arithmetic.h"
#include "device/gpu.h"
#include "format/crsd/analysis.h"
#include "format/csr_adaptive.h"

#include <math.h>
#include <stdio.h>

/* A thread takes enough rows to keep about 128 bytes of loads from memory in flight, counting half
 * of the diagonals as mirrors, while there are enough segments for every multiprocessor. */
static int choose_segment_bits(const hsp_source *source, const hsp_census *census) {
    if (source->options->crsd_segment != HSP_AUTO) {
        return ilogb(source->options->crsd_segment);
    }
    const int varying = source->encodings & HSP_REPEATED ? census->varying : census->diagonals;
    const int row_bytes = ((varying + 1) / 2 + 2) * (int)hsp_element_size(source->precision);
    int bits = 8 + HSP_MAX(HSP_MIN(ilogb(128.0 / row_bytes), 3), 0);
    while (bits > 7 && source->csr.rows >> bits < 8 * source->device->multiprocessors) {
        bits--;
    }
    return bits;
}

static hsp_status decline(double coverage) {
    return hsp_fail(HSP_ERROR_DECLINED,
                    "crsd finds only %.0f%% of the entries on diagonals; packed takes any pattern",
                    100 * coverage);
}

static void add_up(const hsp_source *source, const hsp_crsd_analysis *analysis, hsp_plan *plan) {
    const int64_t size = (int64_t)hsp_element_size(source->precision);
    const int32_t entries = hsp_csr_entries(&source->csr);
    const int64_t rows = (int64_t)analysis->segment_count << analysis->layout.segment_bits;
    plan->slots = analysis->slots + analysis->scatter_entries;
    plan->detours = analysis->scatter_entries;
    plan->extra_launches = analysis->scatter_rows > 0;
    plan->padding = analysis->positions + analysis->scatter_entries - entries;
    plan->bytes = plan->slots * size + rows * analysis->layout.mask_bytes +
                  8 * ((int64_t)analysis->segment_count + analysis->diagonal_count) +
                  4 * (int64_t)analysis->scatter_entries + 8 * (int64_t)analysis->scatter_rows;
    plan->encodings =
        (analysis->mirrors ? HSP_MIRRORED : 0) | (analysis->constant_count > 0 ? HSP_REPEATED : 0);
    snprintf(plan->variant, sizeof plan->variant,
             "segments of %d rows, %d pattern%s, %d constant diagonals, %s%d scatter points",
             1 << analysis->layout.segment_bits, analysis->pattern_count,
             analysis->pattern_count == 1 ? "" : "s", analysis->constant_count,
             analysis->mirrors ? "mirrored, " : "", analysis->scatter_entries);
}

static hsp_status plan_crsd(const hsp_source *source, hsp_plan *plan) {
    const hsp_csr *csr = &source->csr;
    const bool tiny = hsp_csr_entries(csr) <= 1024;
    hsp_census *census = HSP_ZEROS(&plan->arena, hsp_census, 1);
    hsp_crsd_analysis *analysis = plan->analysis = HSP_ZEROS(&plan->arena, hsp_crsd_analysis, 1);
    HSP_TRY(plan->arena.status);
    hsp_take_census(csr, census);
    if (census->coverage < 0.5 && !tiny) {
        return decline(census->coverage);
    }
    const int bits = choose_segment_bits(source, census);
    analysis->layout = (hsp_crsd){csr->rows, csr->width, .segment_bits = bits};
    analysis->segment_count = (int32_t)hsp_divide_up(csr->rows, 1 << bits);
    analysis->plans = HSP_ARRAY(&plan->arena, hsp_segment_plan, analysis->segment_count);
    HSP_TRY(plan->arena.status);
    hsp_find_diagonals(source, census, analysis);
    if (analysis->scatter_entries > 0.6 * hsp_csr_entries(csr) && !tiny) {
        return decline(1 - (double)analysis->scatter_entries / hsp_csr_entries(csr));
    }
    analysis->layout.mask_bytes = analysis->constant_count > 8 ? 4 : analysis->constant_count > 0;
    HSP_TRY(hsp_find_patterns(source, &plan->arena, analysis));
    add_up(source, analysis, plan);
    return hsp_check_padding(source, plan, 3);
}

/* The arrays that a build fills. */
typedef struct filling {
    int32_t *slots;
    void *masks;
    int32_t *scatter_rows;
    int32_t *scatter_offsets;
    int32_t *scatter_columns;
} filling;

static void fill_segment(const hsp_csr *csr, const hsp_crsd_analysis *analysis, int32_t number,
                         const filling *out) {
    const hsp_crsd *a = &analysis->layout;
    const hsp_segment segment = a->segments[number];
    const hsp_pattern pattern = a->patterns[segment.pattern];
    const hsp_diagonal *last = a->diagonals + pattern.first + pattern.count;
    int32_t scatter_row = analysis->plans[number].scatter_rows;
    int32_t scattered = analysis->plans[number].scatter_entries;
    for (int32_t t = 0, row = number << a->segment_bits;
         t < 1 << a->segment_bits && row < csr->rows; t++, row++) {
        const hsp_diagonal *d = a->diagonals + pattern.first;
        const int32_t scattered_before = scattered;
        uint32_t mask = 0;
        for (int32_t entry = csr->offsets[row]; entry < csr->offsets[row + 1]; entry++) {
            const int32_t offset = csr->columns[entry] - row;
            while (d < last && d->offset < offset) {
                d++;
            }
            if (d == last || d->offset != offset) {
                out->scatter_columns[scattered] = csr->columns[entry];
                out->slots[entry] = (int32_t)analysis->slots + scattered++;
            } else if (d->kind == HSP_DIAGONAL_CONSTANT) {
                out->slots[entry] = d->place;
                mask |= 1U << d->place;
            } else {
                const int32_t owner = d->kind == HSP_DIAGONAL_MIRRORED ? t + offset : t;
                out->slots[entry] =
                    segment.slot + HSP_CRSD_SLOT(owner, d->place, pattern.stored, a->segment_bits);
            }
        }
        if (scattered > scattered_before) {
            out->scatter_rows[scatter_row] = row;
            out->scatter_offsets[scatter_row++] = scattered_before;
        }
        if (a->mask_bytes == 1) {
            ((uint8_t *)out->masks)[row] = (uint8_t)mask;
        } else if (a->mask_bytes == 4) {
            ((uint32_t *)out->masks)[row] = mask;
        }
    }
}

static hsp_status build_crsd(const hsp_source *source, hsp_plan *plan, hsp_block *block) {
    const hsp_crsd_analysis *analysis = plan->analysis;
    const int32_t segments = analysis->segment_count;
    const int64_t mask_bytes =
        ((int64_t)segments << analysis->layout.segment_bits) * analysis->layout.mask_bytes;
    const filling out = {
        .slots = block->slots = HSP_ARRAY(&block->arena, int32_t, block->entries),
        .masks = HSP_ZEROS(&plan->arena, uint8_t, mask_bytes),
        .scatter_rows = HSP_ARRAY(&plan->arena, int32_t, analysis->scatter_rows),
        .scatter_offsets = HSP_ARRAY(&plan->arena, int32_t, analysis->scatter_rows + 1),
        .scatter_columns = HSP_ARRAY(&plan->arena, int32_t, analysis->scatter_entries),
    };
    hsp_crsd *layout = hsp_arena_copy(&block->arena, &analysis->layout, sizeof *layout);
    HSP_TRY(hsp_build_status(plan, block));
#pragma omp parallel for schedule(dynamic, 16)
    for (int32_t segment = 0; segment < segments; segment++) {
        fill_segment(&source->csr, analysis, segment, &out);
    }
    out.scatter_offsets[analysis->scatter_rows] = analysis->scatter_entries;

    layout->segments = HSP_UPLOAD(&block->pool, layout->segments, segments);
    layout->patterns = HSP_UPLOAD(&block->pool, layout->patterns, analysis->pattern_count);
    layout->diagonals = HSP_UPLOAD(&block->pool, layout->diagonals, analysis->diagonal_count);
    layout->masks = hsp_pool_upload(&block->pool, out.masks, mask_bytes, 1);
    layout->values = block->values;
    HSP_TRY(block->pool.status);
    HSP_TRY(hsp_make_codelets(source, analysis, block, &layout->codelets));
    hsp_block_add_pass(block, HSP_KERNEL_crsd, layout, segments);

    block->widest = analysis->scatter_rows == 0 ? HSP_CRSD_COLUMNS : 1;

    hsp_source side = *source;
    side.csr = (hsp_csr){analysis->scatter_rows, source->csr.width, out.scatter_offsets,
                         out.scatter_columns, NULL};
    side.row_map = out.scatter_rows;
    return side.csr.rows > 0 ? hsp_add_csr_pass(&side, analysis->slots, plan, block) : HSP_OK;
}

static void release_crsd(hsp_block *block) {
    const hsp_crsd *layout = block->passes[0].layout;
    if (layout != NULL && layout->codelets != NULL) {
        block->pool.device->ops->gpu->compiler->release(layout->codelets);
    }
}

const hsp_format hsp_crsd_format = {.name = "crsd",
                                    .fuses_dot = true,
                                    .plan = plan_crsd,
                                    .build = build_crsd,
                                    .release = release_crsd};
