/* The stages of packed's plan. The loops in kernels/loops/packed_*.h do their work. */
#ifndef HSP_FORMAT_PACKED_PACKER_H
#define HSP_FORMAT_PACKED_PACKER_H

#include "format/format.h"
#include "kernels/loops/packed_values.h"

/* Its arrays are in the plan's scratch. */
typedef struct hsp_packed_analysis {
    hsp_packer packer;
    int64_t panel_slots;
    /* If the packer's columns are renumbered: the used ones, hottest first. */
    int32_t used_columns;
    const int32_t *column_order;

    int32_t slices;
    int32_t pieces;
    int64_t words;
    int64_t slots;
    hsp_packed_counts counts;
    hsp_slice_draft *drafts;
    uint8_t *codes;
    int64_t *first_words;
    int64_t *first_slots;
} hsp_packed_analysis;

/* Each changes the packer only if that pays, or was asked for. */
hsp_status hsp_find_panels(const hsp_source *source, hsp_pool *scratch,
                           hsp_packed_analysis *analysis);
hsp_status hsp_order_columns(const hsp_source *source, hsp_pool *scratch,
                             hsp_packed_analysis *analysis);

/* Sets the packer's window. */
hsp_status hsp_choose_window(const hsp_source *source, hsp_packer *packer);

/* Drafts and encodes the slices of the packer's windows, and counts what they take. */
hsp_status hsp_draft_slices(hsp_pool *scratch, hsp_packed_analysis *analysis);

#endif
