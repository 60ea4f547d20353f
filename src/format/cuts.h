/* Cutting CSR into items with about the same number of entries. */
#ifndef HSP_FORMAT_CUTS_H
#define HSP_FORMAT_CUTS_H

#include "format/format.h"
#include "kernels/loops/cuts.h"

typedef struct hsp_cuts {
    int32_t items;
    const hsp_cut *cuts; /* in the block's pool; items + 1 */
    hsp_subset pieces;   /* in the plan's scratch: the items that belong to a row with several */
} hsp_cuts;

hsp_status hsp_cut_rows(const hsp_csr *csr, hsp_cut_rule rule, hsp_plan *plan, hsp_block *block,
                        hsp_cuts *made);

/* The plan of a format that stores plain CSR. */
void hsp_plan_plain_csr(const hsp_source *source, hsp_plan *plan);

/* The bytes of the source's pattern and row map. */
int64_t hsp_pattern_bytes(const hsp_source *source);

#endif
