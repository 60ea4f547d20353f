#include "format/cuts.h"

#include "sparse/subset.h"

hsp_status hsp_cut_rows(const hsp_csr *csr, hsp_cut_rule rule, hsp_plan *plan, hsp_block *block,
                        hsp_cuts *made) {
    hsp_device *device = plan->scratch.device;
    const int64_t spans = hsp_spans_filled(rule, csr->rows, csr->entries) + 1;
    int32_t *starts = HSP_TAKE(&plan->scratch, int32_t, spans + 1);
    HSP_TRY(plan->scratch.status);
    HSP_FOR_WARPS(device, cut_spans, spans, .a = *csr, .rule = rule, .starts = starts);
    HSP_SCAN(device, starts, spans);
    HSP_TRY(HSP_READ(device, &made->items, starts + spans));

    hsp_cut *cuts = HSP_TAKE(&block->pool, hsp_cut, made->items + 1);
    HSP_TRY(block->pool.status);
    HSP_TRY(hsp_subset_start(&plan->scratch, made->items, &made->pieces));
    HSP_FOR_WARPS(device, cut_spans, spans, .a = *csr, .rule = rule, .starts = starts, .cuts = cuts,
                  .pieces = made->pieces);
    made->cuts = cuts;
    return hsp_subset_finish(device, &made->pieces);
}

void hsp_plan_plain_csr(const hsp_source *source, hsp_plan *plan) {
    plan->slots = source->csr.entries;
    plan->bytes = hsp_csr_bytes(&source->csr, hsp_element_size(source->precision));
}

int64_t hsp_pattern_bytes(const hsp_source *source) {
    return hsp_csr_bytes(&source->csr, 0) + (source->row_map ? 4 * (int64_t)source->csr.rows : 0);
}
