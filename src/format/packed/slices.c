/* From rows to drafts of slices. */
#include "format/packed/packer.h"

/* The narrowest window whose padding, on a sample, is close to the widest's: a narrow one keeps a
 * slice's reads of x together. */
hsp_status hsp_choose_window(const hsp_source *source, hsp_packer *packer) {
    enum {
        MOST_SAMPLES = 64,
        /* One warp arranges a window. Below this, the widest would take half of the set-up. */
        ENTRIES_FOR_WIDEST = 1 << 20
    };
    if (source->attributes.longest_row <= source->attributes.mean_row * 33 / 32) {
        packer->window = HSP_WIDEST_WINDOW >> (HSP_WINDOW_WIDTHS - 1);
        return HSP_OK;
    }
    hsp_device *device = source->builder;
    const int samples =
        (int)HSP_MIN(hsp_divide_up(packer->csr.rows, HSP_WIDEST_WINDOW), MOST_SAMPLES);
    const int64_t room = (int64_t)samples * HSP_WINDOW_WIDTHS * HSP_WIDEST_WINDOW;
    HSP_SCRATCH_POOL(scratch, device);
    hsp_packer trial = *packer;
    trial.order = HSP_TAKE(&scratch, int32_t, room);
    trial.lengths = HSP_TAKE(&scratch, int32_t, room);
    uint64_t *on_device = HSP_TAKE_ZEROS(&scratch, uint64_t, HSP_WINDOW_WIDTHS);
    HSP_TRY(scratch.status);
    const int skipped = packer->csr.entries < ENTRIES_FOR_WIDEST;
    HSP_FOR_WARPS(device, try_window_widths,
                  (int64_t)samples * ((1 << HSP_WINDOW_WIDTHS) - (1 << skipped)), .packer = trial,
                  .samples = samples, .skipped = skipped, .costs = on_device);
    uint64_t costs[HSP_WINDOW_WIDTHS] = {0};
    HSP_TRY(hsp_device_read(device, costs, on_device, sizeof costs));
    int halvings = HSP_WINDOW_WIDTHS - 1;
    while (halvings > skipped && costs[halvings] > costs[skipped] + costs[skipped] / 32) {
        halvings--;
    }
    packer->window = HSP_WIDEST_WINDOW >> halvings;
    return HSP_OK;
}

static hsp_status deal_rows(hsp_pool *scratch, hsp_packed_analysis *analysis) {
    hsp_device *device = scratch->device;
    hsp_packer *packer = &analysis->packer;
    const int64_t windows = hsp_divide_up(packer->csr.rows, packer->window) / packer->stride;
    packer->order = HSP_TAKE(scratch, int32_t, windows * packer->window);
    packer->lengths = HSP_TAKE(scratch, int32_t, windows * packer->window);
    int32_t *slices = HSP_TAKE(scratch, int32_t, windows + 1);
    int32_t *pieces = HSP_TAKE(scratch, int32_t, windows + 1);
    HSP_TRY(scratch->status);
    HSP_FOR_WARPS(device, arrange_windows, windows, .packer = *packer, .slices = slices,
                  .pieces = pieces);
    HSP_SCAN(device, slices, windows);
    HSP_SCAN(device, pieces, windows);
    HSP_TRY(HSP_READ(device, &analysis->slices, slices + windows));
    HSP_TRY(HSP_READ(device, &analysis->pieces, pieces + windows));

    analysis->drafts = HSP_TAKE_ZEROS(scratch, hsp_slice_draft, analysis->slices);
    HSP_TRY(scratch->status);
    HSP_FOR_WARPS(device, draft_slices, windows, .packer = *packer, .first_slices = slices,
                  .first_pieces = pieces, .drafts = analysis->drafts);
    return HSP_OK;
}

hsp_status hsp_draft_slices(hsp_pool *scratch, hsp_packed_analysis *analysis) {
    HSP_TRY(deal_rows(scratch, analysis));
    hsp_device *device = scratch->device;
    const hsp_packer *packer = &analysis->packer;
    const int32_t slices = analysis->slices;
    const int64_t tables = hsp_divide_up(slices, HSP_TABLE_SLICES);
    if (packer->repeats && packer->stride == 1) {
        analysis->codes = HSP_TAKE(scratch, uint8_t, packer->csr.entries);
    }
    analysis->first_words = HSP_TAKE(scratch, int64_t, slices + 1);
    analysis->first_slots = HSP_TAKE(scratch, int64_t, slices + tables + 1);
    hsp_value_store *stores = HSP_TAKE(scratch, hsp_value_store, packer->repeats ? tables : 0);
    hsp_packed_counts *counts = HSP_TAKE_ZEROS(scratch, hsp_packed_counts, 1);
    HSP_TRY(scratch->status);
    HSP_FOR_WARPS(device, encode_slices, slices, .packer = *packer, .drafts = analysis->drafts);
    HSP_FOR_WARPS(device, inspect_slices, packer->repeats ? slices : 0, .packer = *packer,
                  .drafts = analysis->drafts);
    HSP_FOR_WARPS(device, size_slices, tables, .packer = *packer, .drafts = analysis->drafts,
                  .slices = slices, .stores = stores, .codes = analysis->codes,
                  .words = analysis->first_words, .slots = analysis->first_slots, .counts = counts);
    hsp_pool_drop(scratch, stores);
    HSP_SCAN(device, analysis->first_words, slices);
    HSP_SCAN(device, analysis->first_slots, slices + tables);
    HSP_TRY(HSP_READ(device, &analysis->words, analysis->first_words + slices));
    HSP_TRY(HSP_READ(device, &analysis->slots, analysis->first_slots + slices + tables));
    return HSP_READ(device, &analysis->counts, counts);
}
