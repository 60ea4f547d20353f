/* What the command does on all ranks together, outside the library. A rank that is not joined
 * within the time limit prints its message and aborts the job. */
#ifndef HSP_CLI_PROCESS_RANKS_H
#define HSP_CLI_PROCESS_RANKS_H

#include "cli/output/failure.h"

/* Before this there is no time limit. */
void ranks_set_timeout(double seconds);

/* The lowest failing rank's status and message. HSP_ERROR_SYSTEM waits only a few seconds. */
hsp_status agree(hsp_status status);

double largest_of_ranks(double value);
void largest_each_of_ranks(double *values, int count);
double sum_of_ranks(double value);
void ranks_meet(void);

/* Gives rank 0 the bytes of each rank. */
void ranks_gather(const void *mine, int bytes, void *all);

#endif
