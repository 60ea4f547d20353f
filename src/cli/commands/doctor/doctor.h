/* The doctor's examinations. They are collective and agreed. */
#ifndef HSP_CLI_COMMANDS_DOCTOR_DOCTOR_H
#define HSP_CLI_COMMANDS_DOCTOR_DOCTOR_H

#include "cli/session/session.h"

/* Completes the result's `libraries`, and adds the choices that are `unavailable`. */
hsp_status take_inventory(session *run);
/* Adds `halo_test` to the result, and fails if a value arrives wrong. */
hsp_status test_halo(session *run, int ranks);
/* Adds `transport_trials` and `advised_transport`. */
void compare_transports(session *run, int ranks);

#endif
