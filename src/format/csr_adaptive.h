/* CSR-Adaptive as a pass of another format's block. */
#ifndef HSP_FORMAT_CSR_ADAPTIVE_H
#define HSP_FORMAT_CSR_ADAPTIVE_H

#include "format/format.h"

/* Adds a pass over source's CSR, whose entry i has slot first_slot + i. */
hsp_status hsp_add_csr_pass(const hsp_source *source, int64_t first_slot, hsp_plan *plan,
                            hsp_block *block);

#endif
