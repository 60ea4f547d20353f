#include "format/select.h"

#include <stdio.h>

hsp_status hsp_select_format(const hsp_source *source, hsp_choice *choice) {
    if (hsp_csr_entries(&source->csr) == 0) {
        snprintf(choice->reason, sizeof choice->reason, "the block has no entries to store");
        return hsp_format_plan(&hsp_csr_adaptive_format, source, &choice->plan);
    }
    const int asked = source->options->format;
    snprintf(choice->reason, sizeof choice->reason, "%s",
             asked == HSP_AUTO ? "it suits any matrix" : "it was asked for");
    return hsp_format_plan(asked == HSP_AUTO ? &hsp_csr_adaptive_format : hsp_format_at(asked),
                           source, &choice->plan);
}
