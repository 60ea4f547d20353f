#include "format/format.h"

#include "base/arithmetic.h"

static const hsp_format *const formats[] = {
    &hsp_csr_adaptive_format,  &hsp_cmrs_format,         &hsp_hyb_format,
    &hsp_crsd_format,          &hsp_packed_format,       &hsp_tiled_format,
    &hsp_csr_binned_format,    &hsp_clustered_format,    &hsp_two_four_format,
    &hsp_cusparse_csr_format,  &hsp_cusparse_coo_format, &hsp_cusparse_csc_format,
    &hsp_cusparse_sell_format, &hsp_cusparse_bsr_format,
};

const hsp_format *hsp_format_at(int index) {
    return index < HSP_COUNT(formats) ? formats[index] : NULL;
}

int hsp_format_index(const hsp_format *format) {
    int index = 0;
    while (formats[index] != format) {
        index++;
    }
    return index;
}

const char *hsp_format_name(int index) {
    return index < HSP_COUNT(formats)    ? formats[index]->name
           : index == HSP_COUNT(formats) ? "tune"
                                         : NULL;
}

static hsp_status fetch_pattern(hsp_device *device, hsp_arena *arena, hsp_csr *csr) {
    csr->values = NULL;
    HSP_TRY(HSP_FETCH(device, arena, csr->offsets, csr->rows + 1, &csr->offsets));
    return HSP_FETCH(device, arena, csr->columns, csr->entries, &csr->columns);
}

hsp_status hsp_format_plan(const hsp_format *format, const hsp_source *source, hsp_plan *plan) {
    *plan = (hsp_plan){
        .format = format, .scratch = {source->builder, .kind = HSP_SCRATCH}, .csr = source->csr};
    if (source->precision == HSP_F16 && !format->half) {
        return hsp_fail(HSP_ERROR_DECLINED, "%s has no f16 kernel; csr-binned has", format->name);
    }
    if (format->builds_on_host) {
        HSP_TRY(fetch_pattern(source->builder, &plan->arena, &plan->csr));
    }
    hsp_source given = *source;
    given.csr = plan->csr;
    return format->plan(&given, plan);
}

void hsp_plan_release(hsp_plan *plan) {
    hsp_pool_release(&plan->scratch);
    hsp_arena_release(&plan->arena);
}

hsp_status hsp_check_padding(const hsp_source *source, const hsp_plan *plan, double limit) {
    const double harmless = 1 << 20; /* any padding is, in a small matrix */
    const double entries = source->csr.entries;
    if ((double)plan->slots > HSP_MAX(limit * entries, harmless) || plan->slots > HSP_LOCAL_LIMIT) {
        return hsp_fail(HSP_ERROR_DECLINED,
                        "%s would pad %.0f entries to %.0f; csr-adaptive needs no padding",
                        plan->format->name, entries, (double)plan->slots);
    }
    return HSP_OK;
}

bool hsp_needs_ordering(const hsp_source *source) {
    enum {
        LONGEST_ROW_OF_A_MESH = 512
    };
    return !source->has_locality &&
           hsp_csr_bytes(&source->csr, sizeof(double)) > 3 * source->device->cache_bytes &&
           16 * source->attributes.mean_span > source->csr.rows &&
           source->attributes.longest_row <= LONGEST_ROW_OF_A_MESH;
}
