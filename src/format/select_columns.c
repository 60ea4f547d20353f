/* format=auto for several columns, by rules that the SpMM benchmarks and the sparsity study gave.
 * With many columns the traffic of X decides, not that of A. */
#include "format/select.h"

#include <stdio.h>

enum {
    LONGEST_CLUSTERED = 1 << 14 /* one thread adds up the pieces of a row */
};

/* Keeps the plan if it was made and is `wanted`. */
static hsp_status settle(hsp_status planned, bool wanted, const char *reason, hsp_choice *choice) {
    if (planned == HSP_OK && wanted) {
        snprintf(choice->reason, sizeof choice->reason, "%s", reason);
        return HSP_OK;
    }
    hsp_plan_release(&choice->plan);
    choice->plan.format = NULL;
    return planned == HSP_ERROR_DECLINED || planned == HSP_ERROR_UNAVAILABLE ? HSP_OK : planned;
}

/* For a block that comes from the GPU's memory, not from its cache. */
static hsp_status choose_for_large(const hsp_source *source, hsp_choice *choice) {
    const hsp_attributes attributes = source->attributes;
    const size_t row_bytes = source->options->expected_k * hsp_element_size(source->precision);
    const bool nodes = source->attributes.node_size >= 2.5;
    hsp_plan *plan = &choice->plan;
    if (!nodes && (row_bytes == 16 || (row_bytes <= 32 && attributes.mean_row < 16))) {
        const hsp_status status = hsp_format_plan(&hsp_crsd_format, source, plan);
        HSP_TRY(settle(status, plan->extra_launches == 0,
                       "with few columns, its smaller storage decides", choice));
    }
    /* With long rows of X, csr-binned reads A less often, and shares X among a node's rows too. */
    const bool wide = row_bytes > (nodes && source->precision == HSP_F64 ? 128 : 256);
    if (plan->format != NULL || (wide && nodes) ||
        hsp_is_scattered(attributes, source->device->cache_bytes) || attributes.mean_row > 128 ||
        attributes.longest_row > LONGEST_CLUSTERED) {
        return HSP_OK;
    }
    const hsp_status status = hsp_format_plan(&hsp_clustered_format, source, plan);
    return settle(status, source->csr.entries >= (wide ? 3 : 2) * plan->fetches,
                  "its rows form clusters that share rows of X", choice);
}

hsp_status hsp_choose_for_columns(const hsp_source *source, hsp_choice *choice) {
    const hsp_csr *csr = &source->csr;
    const int k = source->options->expected_k;
    hsp_plan *plan = &choice->plan;
    const double density = csr->entries / ((double)csr->rows * csr->width);
    if (source->precision == HSP_F16 && k >= 32 && density >= 0.1) {
        HSP_TRY(settle(hsp_format_plan(&hsp_two_four_format, source, plan), true,
                       "the pattern is 2:4 and dense enough for the tensor cores", choice));
    }
    if (source->precision != HSP_F16 && source->device->ops->gpu &&
        hsp_csr_bytes(csr, sizeof(float)) > source->device->cache_bytes) {
        HSP_TRY(choose_for_large(source, choice));
    }
    if (plan->format == NULL) {
        return settle(hsp_format_plan(&hsp_csr_binned_format, source, plan), true,
                      k > 1 ? "it is the fastest for several columns" : "it takes any f16 matrix",
                      choice);
    }
    return HSP_OK;
}
