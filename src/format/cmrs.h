/* From CMRS back to CSR. */
#ifndef HSP_FORMAT_CMRS_H
#define HSP_FORMAT_CMRS_H

#include "kernels/layout/cmrs.h"

/* For arrays on the host. Writes rows + 1 offsets, and for each entry in CSR order its column and
 * the slot that holds its value. */
void hsp_cmrs_to_csr(const hsp_cmrs *cmrs, int32_t *offsets, int32_t *columns, int32_t *slots);

#endif
