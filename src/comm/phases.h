/* The time that products and sums spend in each phase, and their NVTX ranges. With phases=off,
 * each call here is one test. With it on, the host waits after every product to read the events,
 * so the phases are true and their total is less than the time that the work then takes. */
#ifndef HSP_COMM_PHASES_H
#define HSP_COMM_PHASES_H

#include "comm/team.h"
#include "device/device.h"

typedef enum hsp_phase {
    HSP_PHASE_PACK,
    HSP_PHASE_EXCHANGE,
    HSP_PHASE_LOCAL,
    HSP_PHASE_REMOTE,
    HSP_PHASE_REDUCTION,
    HSP_PHASES
} hsp_phase;

typedef struct hsp_phases {
    hsp_device *device; /* NULL when off */
    unsigned ended;     /* a bit for each phase that has not been collected */
    double seconds[HSP_PHASES];
    double exposed; /* between the local and the remote kernel: exchange that was not hidden */
    int64_t products;
} hsp_phases;

void hsp_phase_begin(hsp_phases *phases, hsp_phase phase);
void hsp_phase_end(hsp_phases *phases, hsp_phase phase);

/* Waits for the phases that have ended, and adds their times. */
void hsp_phases_collect(hsp_phases *phases);

/* The collected times of both. */
hsp_phases hsp_phases_sum(hsp_phases one, const hsp_phases *other);

/* Collective. Adds {min, mean, max} over the ranks to a JSON object. */
void hsp_add_spread(const hsp_team *team, cJSON *object, const char *name, double value);

/* Collective. Adds "phases" to a report, if they are on. */
void hsp_add_phases(const hsp_team *team, cJSON *report, const hsp_phases *phases);

#endif
