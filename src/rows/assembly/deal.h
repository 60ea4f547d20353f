/* To "deal" entries is to send each to the rank that owns its row. */
#ifndef HSP_ROWS_ASSEMBLY_DEAL_H
#define HSP_ROWS_ASSEMBLY_DEAL_H

#include "io/entries.h"
#include "rows/route.h"

typedef struct hsp_dealer {
    const hsp_team *team;
    const int64_t *starts; /* of the ranks' rows */
    hsp_symmetry symmetry; /* unless general, the owner of its column gets an entry too */
    hsp_route *route;      /* if not NULL, receives the exchange plan and the sources */
    bool in_rounds;        /* note the senders, so that each one's entries stay together */
} hsp_dealer;

/* Collective, and agreed. Empties the batch. What arrives is appended to `received`, by sender and
 * then in the sender's order. */
hsp_status hsp_deal(const hsp_dealer *dealer, hsp_entries *batch, hsp_entries *received);

#endif
