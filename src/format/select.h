/* Choosing a block's format. */
#ifndef HSP_FORMAT_SELECT_H
#define HSP_FORMAT_SELECT_H

#include "format/format.h"

typedef struct hsp_choice {
    hsp_plan plan;
    char reason[256];
} hsp_choice;

/* Plans the format that the source's options name, or the best one for auto. The caller releases
 * choice->plan.arena, also on failure. */
hsp_status hsp_select_format(const hsp_source *source, hsp_choice *choice);

#endif
