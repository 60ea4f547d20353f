/* The unpadded formats: CSR, COO sorted by row, and CSC. */
#include "format/cusparse/common.h"
#include "format/cuts.h"
#include "kernels/loops/arrays.h"

static hsp_status plan_csr(const hsp_source *source, hsp_plan *plan) {
    hsp_plan_plain_csr(source, plan);
    return hsp_vendor_load(source, plan);
}

static hsp_status plan_coo(const hsp_source *source, hsp_plan *plan) {
    HSP_TRY(plan_csr(source, plan));
    plan->bytes += 4 * (plan->slots - source->csr.rows);
    return HSP_OK;
}

static hsp_status plan_csc(const hsp_source *source, hsp_plan *plan) {
    HSP_TRY(plan_csr(source, plan));
    plan->bytes += 4 * ((int64_t)source->csr.width - source->csr.rows);
    return HSP_OK;
}

/* cuSPARSE takes the arrays as mutable, but only reads them. */
static hsp_status adopt(const hsp_source *source, const hsp_plan *plan, hsp_block *block,
                        hsp_vendor_format format, const int32_t *offsets, const int32_t *indices) {
    block->widest = INT32_MAX;
    return hsp_vendor_adopt(source, plan, block,
                            (hsp_vendor_arrays){.format = format,
                                                .offsets = (void *)offsets,
                                                .indices = (void *)indices});
}

static hsp_status build_csr(const hsp_source *source, hsp_plan *plan, hsp_block *block) {
    block->borrowed_bytes = hsp_csr_bytes(&source->csr, 0);
    return adopt(source, plan, block, HSP_VENDOR_CSR, source->csr.offsets, source->csr.columns);
}

static hsp_status build_coo(const hsp_source *source, hsp_plan *plan, hsp_block *block) {
    int32_t *rows = HSP_TAKE(&block->pool, int32_t, block->entries);
    HSP_TRY(block->pool.status);
    HSP_FOR(source->builder, expand_rows, hsp_stretches(block->entries), .a = source->csr,
            .rows = rows);
    block->borrowed_bytes = 4 * (int64_t)block->entries;
    return adopt(source, plan, block, HSP_VENDOR_COO, rows, source->csr.columns);
}

static hsp_status build_csc(const hsp_source *source, hsp_plan *plan, hsp_block *block) {
    const hsp_csr *csr = &source->csr;
    int32_t *starts = HSP_ZEROS(&plan->arena, int32_t, csr->width + 2);
    int32_t *rows = HSP_ARRAY(&plan->arena, int32_t, block->entries);
    plan->host_slots = HSP_ARRAY(&plan->arena, int32_t, block->entries);
    HSP_TRY(hsp_build_status(plan, block));
    int32_t *next = starts + 1; /* each column's start becomes its end, which is the next's start */
    for (int32_t entry = 0; entry < block->entries; entry++) {
        next[csr->columns[entry]]++;
    }
    hsp_sizes_to_starts(next, csr->width);
    for (int32_t row = 0; row < csr->rows; row++) {
        for (int32_t entry = csr->offsets[row]; entry < csr->offsets[row + 1]; entry++) {
            plan->host_slots[entry] = next[csr->columns[entry]]++;
            rows[plan->host_slots[entry]] = row;
        }
    }
    return adopt(source, plan, block, HSP_VENDOR_CSC,
                 HSP_UPLOAD(&block->pool, starts, csr->width + 1),
                 HSP_UPLOAD(&block->pool, rows, block->entries));
}

const hsp_format hsp_cusparse_csr_format = {HSP_VENDOR_FORMAT(csr), .half = true};
const hsp_format hsp_cusparse_coo_format = {HSP_VENDOR_FORMAT(coo), .half = true};
const hsp_format hsp_cusparse_csc_format = {HSP_VENDOR_FORMAT(csc), .builds_on_host = true,
                                            .half = true};
