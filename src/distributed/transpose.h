/* The transpose of a matrix over ranks. A rank's local block stays on its device. The entries of
 * its remote block go to the owners of their columns, through the host. */
#ifndef HSP_DISTRIBUTED_TRANSPOSE_H
#define HSP_DISTRIBUTED_TRANSPOSE_H

#include "comm/exchange_plan.h"
#include "distributed/split.h"
#include "kernels/loops/transpose.h"

/* The way from a matrix's entries to its transpose's, which new values can take again. */
typedef struct hsp_transposition {
    hsp_arena arena;
    hsp_pool pool;
    hsp_exchange_plan plan;
    int32_t *sent; /* on the host: the remote entry that each outgoing item is */
    hsp_entry_list list;
    int32_t entries;  /* of the transpose */
    int32_t *sources; /* on the device: the place of each in that list */
} hsp_transposition;

/* Collective, and agreed. Makes the offsets and columns of the transpose's rows, in `scratch`.
 * Release the transposition after a failure too. */
hsp_status hsp_transpose_pattern(const hsp_split *split, hsp_transposition *way, hsp_pool *scratch,
                                 hsp_csr_arrays *arrays);

/* Collective, and agreed. Makes the values for those arrays, in `scratch`. */
hsp_status hsp_transpose_values(const hsp_team *team, const hsp_transposition *way,
                                hsp_split_values values, hsp_pool *scratch, const double **result);

void hsp_transposition_release(hsp_transposition *way);

#endif
