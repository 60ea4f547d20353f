/* When a kernel may start before the one ahead of it has ended: see await_inputs. CUDA calls this
 * programmatic dependent launch. */
#ifndef HSP_CUDA_OVERLAP_H
#define HSP_CUDA_OVERLAP_H

#include <stdbool.h>

/* It needs the instructions of Hopper, architecture 90. A recorded graph also needs a kind of edge
 * that came with CUDA 12.3, in the runtime and in the driver, which may be the older of the two.
 * The versions are in CUDA's form, 1000 * major + 10 * minor. */
static inline bool hsp_launches_may_overlap(int architecture, int runtime, int driver) {
    return architecture >= 90 && runtime >= 12030 && driver >= 12030;
}

#endif
