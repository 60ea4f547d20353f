/* Choosing a block's format. Each rank chooses for itself. */
#ifndef HSP_FORMAT_SELECT_H
#define HSP_FORMAT_SELECT_H

#include "format/model.h"

enum {
    HSP_REASON_SIZE = 512
};

typedef struct hsp_choice {
    hsp_plan plan;
    hsp_options options; /* to build it with */
    char reason[HSP_REASON_SIZE];
} hsp_choice;

/* Plans the format that the source's options name, or the best one for auto and tune. The caller
 * releases choice->plan, also on failure. */
hsp_status hsp_select_format(const hsp_source *source, hsp_choice *choice);

/* The CSR format for a block that is too slight to choose for. */
static inline const hsp_format *hsp_plain_format(const hsp_source *source) {
    if (source->shape.height > 0) {
        return &hsp_bsr_format;
    }
    return source->precision == HSP_F16 ? &hsp_csr_binned_format : &hsp_csr_adaptive_format;
}

/* The seconds that a product of the expected width takes in a plan, which stays usable. */
hsp_status hsp_time_plan(const hsp_source *source, hsp_plan *plan, double *seconds);

/* What auto takes for expected-k over 1, and for f16. */
hsp_status hsp_choose_for_columns(const hsp_source *source, hsp_choice *choice);

#endif
