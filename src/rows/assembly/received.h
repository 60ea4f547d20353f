/* The list of the entries that a rank has received so far. */
#ifndef HSP_ROWS_ASSEMBLY_RECEIVED_H
#define HSP_ROWS_ASSEMBLY_RECEIVED_H

#include "comm/exchange_plan.h"
#include "io/entries.h"

/* Moves a batch to the end of the list. If `senders` is given for every batch, the list's stretches
 * order its entries by sender, and then by arrival. */
hsp_status hsp_append_received(hsp_entries *received, hsp_entries *batch, const hsp_peers *senders);

#endif
