#include "format/cusparse/common.h"

static hsp_status plan_csr(const hsp_source *source, hsp_plan *plan) {
    plan->slots = hsp_csr_entries(&source->csr);
    plan->bytes = hsp_csr_bytes(&source->csr, hsp_element_size(source->precision));
    return hsp_vendor_load(source, plan);
}

static hsp_status build_csr(const hsp_source *source, hsp_plan *plan, hsp_block *block) {
    const hsp_csr *csr = &source->csr;
    return hsp_vendor_adopt(source, plan, block,
                            (hsp_vendor_arrays){
                                .format = HSP_VENDOR_CSR,
                                .offsets = HSP_UPLOAD(&block->pool, csr->offsets, csr->rows + 1),
                                .indices = HSP_UPLOAD(&block->pool, csr->columns, block->entries),
                            });
}

const hsp_format hsp_cusparse_csr_format = {
    .name = "cusparse-csr",
    .vendor = true,
    .plan = plan_csr,
    .build = build_csr,
    .prepare = hsp_vendor_prepare,
    .release = hsp_vendor_release,
};
