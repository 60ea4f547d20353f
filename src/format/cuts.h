/* Cutting CSR into items with about the same number of entries. */
#ifndef HSP_FORMAT_CUTS_H
#define HSP_FORMAT_CUTS_H

#include "format/format.h"
#include "kernels/layout/csr_adaptive.h"

typedef struct hsp_cut_rule {
    int32_t capacity; /* the most entries in an item of several rows */
    int32_t rows;     /* and the most rows */
    int32_t alone;    /* a longer row shares its item with none */
    int32_t piece;    /* a longer one is cut into pieces of this size */
} hsp_cut_rule;

typedef struct hsp_cuts {
    const hsp_cut *cuts; /* on the host; items + 1 */
    int64_t items;
    bool has_pieces;
} hsp_cuts;

hsp_status hsp_cut_rows(const hsp_csr *csr, hsp_cut_rule rule, hsp_arena *arena, hsp_cuts *made);

/* Uploads the source's CSR, whose entry i has slot first_slot + i. The rest of the layout is left
 * as zeros, and a failure in the block's pool. */
hsp_csr_adaptive hsp_upload_csr(const hsp_source *source, int64_t first_slot, hsp_block *block);

/* The plan of a format that stores plain CSR. */
void hsp_plan_plain_csr(const hsp_source *source, hsp_plan *plan);

#endif
