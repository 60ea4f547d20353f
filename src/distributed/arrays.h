/* From a caller's CSR arrays to a checked pattern with sorted rows, all on the device. */
#ifndef HSP_DISTRIBUTED_ARRAYS_H
#define HSP_DISTRIBUTED_ARRAYS_H

#include "distributed/split.h"

/* Given the sizes of `whole`, makes its pattern in the split's pool. Its columns are the rank's own
 * from 0, and then the ghosts. Also sets the split's ghosts, assembly and remote entries. */
hsp_status hsp_read_pattern(const hsp_csr_arrays *arrays, hsp_split *split, hsp_csr *whole);

#endif
