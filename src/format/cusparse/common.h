/* What cuSPARSE's formats share. They are the baseline, so each runs at its best settings. */
#ifndef HSP_FORMAT_CUSPARSE_COMMON_H
#define HSP_FORMAT_CUSPARSE_COMMON_H

#include "base/arithmetic.h"
#include "device/gpu.h"
#include "format/format.h"

/* Fails unless the device has cuSPARSE. */
hsp_status hsp_vendor_load(const hsp_source *source, const hsp_plan *plan);

/* Ends a build, given the format and the index arrays. */
hsp_status hsp_vendor_adopt(const hsp_source *source, const hsp_plan *plan, hsp_block *block,
                            hsp_vendor_arrays arrays);

hsp_status hsp_vendor_prepare(hsp_block *block, int k, bool column_major);
void hsp_vendor_release(hsp_block *block);

/* The fields of an hsp_format, given plan_KIND and build_KIND. */
#define HSP_VENDOR_FORMAT(kind)                                                                    \
    .name = "cusparse-" #kind, .vendor = true, .plan = plan_##kind, .build = build_##kind,         \
    .prepare = hsp_vendor_prepare, .release = hsp_vendor_release

#endif
