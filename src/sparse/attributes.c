#include "sparse/attributes.h"

#include "kernels/loops/structure.h"

enum {
    MOST_RANGES = 1 << 16,
    FEWEST_ROWS = 32 /* in a range */
};

static hsp_status count(hsp_device *device, const hsp_csr *csr, size_t element_size,
                        hsp_pattern_counts *counts) {
    HSP_SCRATCH_POOL(scratch, device);
    hsp_pattern_counts *totals = HSP_TAKE_ZEROS(&scratch, hsp_pattern_counts, 1);
    HSP_TRY(scratch.status);
    const int64_t ranges = HSP_MIN(hsp_divide_up(csr->rows, FEWEST_ROWS), MOST_RANGES);
    HSP_FOR_LARGE(device, measure_rows, ranges, .a = *csr, .ranges = ranges, .counts = totals);
    if (csr->entries > 0) {
        HSP_FOR(device, sample_nodes, HSP_NODE_SAMPLES, .a = *csr, .counts = totals);
        HSP_FOR_LARGE(device, sample_gathers, HSP_GATHER_PROBES, .a = *csr,
                      .element_size = element_size, .counts = totals);
    }
    return HSP_READ(device, counts, totals);
}

hsp_status hsp_measure_attributes(hsp_device *device, const hsp_csr *csr, size_t element_size,
                                  hsp_attributes *attributes) {
    hsp_pattern_counts counts = {0};
    HSP_TRY(count(device, csr, element_size, &counts));
    const double rows = HSP_MAX(csr->rows, 1);
    const double mean = csr->entries / rows;
    const double gathers = HSP_GATHER_PROBES * fmax(fmin(csr->entries, HSP_GATHER_LENGTH), 1);
    *attributes = (hsp_attributes){
        .longest_row = (int32_t)counts.longest_row,
        .empty_rows = (int32_t)counts.empty_rows,
        .in_short_rows = (int32_t)counts.in_short_rows,
        .in_long_rows = (int32_t)counts.in_long_rows,
        .mean_row = mean,
        .row_spread = sqrt(fmax((double)counts.squared_lengths / rows - mean * mean, 0)),
        .mean_span = (double)counts.spans / rows,
        .gather_share = (double)counts.sampled_misses / gathers,
        .node_size =
            (double)(counts.sampled_entries + 1) / (double)(counts.sampled_node_entries + 1),
    };
    return HSP_OK;
}

hsp_status hsp_check_symmetry(hsp_device *device, const hsp_csr *csr, bool *symmetric) {
    *symmetric = false;
    if (csr->rows != csr->width) {
        return HSP_OK;
    }
    HSP_SCRATCH_POOL(scratch, device);
    hsp_symmetry_check *on_device = HSP_TAKE_ZEROS(&scratch, hsp_symmetry_check, 1);
    HSP_TRY(scratch.status);
    HSP_FOR_LANES(device, check_symmetry, hsp_stretches(csr->entries), HSP_STRETCH / 4, .a = *csr,
                  .check = on_device);
    hsp_symmetry_check check = {0};
    HSP_TRY(HSP_READ(device, &check, on_device));
    uint64_t surplus = 0;
    for (int part = 0; part < HSP_SURPLUS_PARTS; part++) {
        surplus += check.surplus[part].entries;
    }
    *symmetric = !check.failed && surplus == 0;
    return HSP_OK;
}
