/* What a solve tells while it runs, and afterwards. */
#ifndef HSP_CLI_COMMANDS_OUTCOME_H
#define HSP_CLI_COMMANDS_OUTCOME_H

#include "cli/session/session.h"

/* Collective. Shows the residual on a terminal, where that costs no speed. */
hsp_status follow_progress(session *run);
/* With history=on, adds the norms to each of the result's columns. */
void add_history(session *run);
void print_solve(const cJSON *result, FILE *out);

#endif
