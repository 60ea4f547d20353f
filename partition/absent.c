/* Stand-ins for the libraries that this build lacks. */
#include "partition/partitioner.h"

#define ABSENT(library)                                                                            \
    hsp_fail(HSP_ERROR_UNAVAILABLE,                                                                \
             "this build has no " library "; install it and build again, or use block")

#ifndef HSP_HAVE_METIS
hsp_status hsp_split_by_metis(const hsp_partition_task *task, hsp_partition *partition) {
    (void)task;
    (void)partition;
    return ABSENT("METIS");
}
#endif

#ifndef HSP_HAVE_PTSCOTCH
hsp_status hsp_split_by_ptscotch(const hsp_partition_task *task, hsp_partition *partition) {
    (void)task;
    (void)partition;
    return ABSENT("PT-Scotch");
}
#endif
