#include "format/cuts.h"

#include "base/arithmetic.h"

static int64_t put_cut(hsp_cut *cuts, int64_t count, int32_t row, int32_t entry) {
    if (cuts != NULL) {
        cuts[count] = (hsp_cut){row, entry};
    }
    return count + 1;
}

/* The end of the item that begins at row `first`. */
static int32_t fill_item(const hsp_csr *csr, hsp_cut_rule rule, int32_t first) {
    const int32_t limit = first + HSP_MIN(rule.rows, csr->rows - first);
    int32_t end = first;
    while (end < limit && csr->offsets[end + 1] - csr->offsets[first] <= rule.capacity &&
           hsp_csr_length(csr, end) <= rule.alone) {
        end++;
    }
    return HSP_MAX(end, first + 1);
}

/* Returns the number of items, and lists the cuts unless that is NULL. */
static int64_t cut_rows(const hsp_csr *csr, hsp_cut_rule rule, hsp_cut *cuts, bool *has_pieces) {
    int64_t count = 0;
    for (int32_t row = 0; row < csr->rows; row = fill_item(csr, rule, row)) {
        count = put_cut(cuts, count, row, csr->offsets[row]);
        for (int32_t done = rule.piece; done < hsp_csr_length(csr, row); done += rule.piece) {
            count = put_cut(cuts, count, row, csr->offsets[row] + done);
            *has_pieces = true;
        }
    }
    put_cut(cuts, count, csr->rows, hsp_csr_entries(csr));
    return count;
}

hsp_status hsp_cut_rows(const hsp_csr *csr, hsp_cut_rule rule, hsp_arena *arena, hsp_cuts *made) {
    made->has_pieces = false;
    made->items = cut_rows(csr, rule, NULL, &made->has_pieces);
    hsp_cut *cuts = HSP_ARRAY(arena, hsp_cut, made->items + 1);
    HSP_TRY(arena->status);
    cut_rows(csr, rule, cuts, &made->has_pieces);
    made->cuts = cuts;
    return HSP_OK;
}

hsp_csr_adaptive hsp_upload_csr(const hsp_source *source, int64_t first_slot, hsp_block *block) {
    const hsp_csr *csr = &source->csr;
    hsp_pool *pool = &block->pool;
    return (hsp_csr_adaptive){
        .offsets = HSP_UPLOAD(pool, csr->offsets, csr->rows + 1),
        .columns = HSP_UPLOAD(pool, csr->columns, hsp_csr_entries(csr)),
        .values = (char *)block->values + first_slot * hsp_element_size(source->precision),
        .row_map = source->row_map ? HSP_UPLOAD(pool, source->row_map, csr->rows) : NULL,
    };
}

void hsp_plan_plain_csr(const hsp_source *source, hsp_plan *plan) {
    plan->slots = hsp_csr_entries(&source->csr);
    plan->bytes = hsp_csr_bytes(&source->csr, hsp_element_size(source->precision));
}
