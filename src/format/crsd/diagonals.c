/* Which offsets each segment keeps as diagonals. The rest are scatter points. */
#include "format/crsd/analysis.h"

/* The host gets the offsets of each run once, and not those of every segment. */
static hsp_status find_runs(const hsp_offset_list *lists, hsp_plan *plan,
                            hsp_crsd_analysis *analysis) {
    hsp_device *device = plan->scratch.device;
    hsp_subset runs;
    HSP_TRY(hsp_subset_start(&plan->scratch, analysis->segment_count, &runs));
    HSP_FOR(device, mark_segment_runs, analysis->segment_count, .lists = lists, .runs = runs);
    HSP_TRY(hsp_subset_finish(device, &runs));
    const int32_t *starts = hsp_subset_list(&plan->scratch, runs);
    hsp_offset_list *offsets = HSP_TAKE(&plan->scratch, hsp_offset_list, runs.count);
    HSP_TRY(plan->scratch.status);
    HSP_FOR(device, list_run_offsets, runs.count, .lists = lists, .run_starts = starts,
            .result = offsets);
    analysis->runs = runs.count;
    HSP_TRY(HSP_FETCH(device, &plan->arena, starts, runs.count + 1, &analysis->run_starts));
    return HSP_FETCH(device, &plan->arena, offsets, runs.count, &analysis->run_offsets);
}

static hsp_status find_scatter_points(const hsp_source *source, const uint64_t *incomplete,
                                      const hsp_offset_list *lists, hsp_plan *plan,
                                      hsp_crsd_analysis *analysis) {
    const hsp_csr *csr = &source->csr;
    hsp_subset *points = &analysis->scatter.entries;
    HSP_TRY(hsp_subset_start(&plan->scratch, csr->entries, points));
    HSP_FOR(source->builder, mark_scatter_points, hsp_stretches(csr->entries), .a = *csr,
            .segment_bits = analysis->layout.segment_bits, .incomplete = incomplete, .lists = lists,
            .points = *points);
    HSP_TRY(hsp_subset_finish(source->builder, points));
    return points->count > 0 ? hsp_submatrix_find_rows(&plan->scratch, csr, &analysis->scatter)
                             : HSP_OK;
}

static void list_constants(const hsp_common_offsets *common, hsp_crsd_analysis *analysis) {
    for (int i = 0; i < common->count && analysis->constant_count < HSP_CRSD_CONSTANTS; i++) {
        if (!mask_has(common->varying, i)) {
            analysis->constant_offsets[analysis->constant_count++] = common->offsets[i];
        }
    }
}

hsp_status hsp_find_diagonals(const hsp_source *source, const hsp_census *census, hsp_plan *plan,
                              hsp_crsd_analysis *analysis) {
    hsp_device *device = source->builder;
    hsp_pool *scratch = &plan->scratch;
    const hsp_csr *csr = &source->csr;
    const hsp_row_ranges segments = {analysis->segment_count, analysis->layout.segment_bits};
    hsp_common_offsets common = census->common;
    hsp_common_offsets *on_device = HSP_UPLOAD(scratch, &common, 1);
    uint64_t *present =
        HSP_TAKE_ZEROS(scratch, uint64_t, (int64_t)segments.count * HSP_COMMON_WORDS);
    uint64_t *incomplete = HSP_TAKE_ZEROS(scratch, uint64_t, segments.count);
    hsp_offset_list *lists = HSP_TAKE(scratch, hsp_offset_list, segments.count);
    HSP_TRY(scratch->status);
    HSP_FOR(device, survey_offsets, csr->rows, .a = *csr, .segment_bits = segments.bits,
            .common = on_device, .constant = {~common.varying[0], ~common.varying[1]},
            .present = present, .incomplete = incomplete);
    HSP_TRY(HSP_READ(device, &common, on_device));
    if (source->encodings & HSP_REPEATED) {
        list_constants(&common, analysis);
    }

    hsp_tally *tallies = NULL;
    if (common.incomplete) {
        tallies = HSP_TAKE(scratch, hsp_tally, segments.count);
        HSP_TRY(scratch->status);
        HSP_FOR_WARPS(device, propose_offsets, segments.count, .a = *csr, .ranges = segments,
                      .wanted = incomplete, .known = on_device->offsets,
                      .known_count = common.count, .tallies = tallies);
        HSP_FOR(device, count_offsets, csr->rows, .a = *csr, .ranges = segments,
                .tallies = tallies);
    }
    HSP_FOR_LARGE(device, choose_offsets, segments.count, .a = *csr, .segments = segments,
                  .common = on_device, .present = present, .tallies = tallies, .lists = lists);
    if (common.incomplete) {
        hsp_pool_drop(scratch, tallies);
        HSP_TRY(find_scatter_points(source, incomplete, lists, plan, analysis));
    }
    return find_runs(lists, plan, analysis);
}
