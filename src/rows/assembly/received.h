/* A pile is the list of entries that a rank has been dealt so far. */
#ifndef HSP_ROWS_ASSEMBLY_RECEIVED_H
#define HSP_ROWS_ASSEMBLY_RECEIVED_H

#include "comm/exchange_plan.h"
#include "io/entries.h"

/* Empties a batch onto the pile. Given the senders of every batch, the pile's stretches order it by
 * sender, and then by arrival. */
hsp_status hsp_pile_add(hsp_entries *pile, hsp_entries *batch, const hsp_peers *senders);

#endif
