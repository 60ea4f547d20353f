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

typedef struct hsp_cut_csr {
    hsp_csr_adaptive layout; /* on the device, with no room for pieces yet */
    const hsp_cut *cuts;     /* on the host, in the plan's arena */
    int64_t items;
    bool has_pieces;
} hsp_cut_csr;

/* Cuts and uploads the source's CSR, whose entry i has slot first_slot + i. */
hsp_status hsp_upload_cut_csr(const hsp_source *source, hsp_cut_rule rule, int64_t first_slot,
                              hsp_plan *plan, hsp_block *block, hsp_cut_csr *made);

/* The plan of a format that stores plain CSR. */
void hsp_plan_plain_csr(const hsp_source *source, hsp_plan *plan);

#endif
