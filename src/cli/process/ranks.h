/* The command's own collective calls, on MPI_COMM_WORLD. They do not go through the library,
 * because they are also needed before there is a context and after one has failed. If the other
 * ranks do not arrive within the time limit, a rank prints its message and aborts the job.
 *
 * A function is called "agreed" if it returns the same status on every rank. */
#ifndef HSP_CLI_PROCESS_RANKS_H
#define HSP_CLI_PROCESS_RANKS_H

#include "cli/output/failure.h"

/* Before this there is no time limit. */
void ranks_set_timeout(double seconds);

/* Gives every rank the status and the message of the lowest rank that failed, or HSP_OK. A rank
 * that brings HSP_ERROR_SYSTEM waits only a few seconds, since another rank may have died. */
hsp_status agree(hsp_status status);

double largest_of_ranks(double value);
void largest_each_of_ranks(double *values, int count);
double sum_of_ranks(double value);
void ranks_meet(void);

/* Gives rank 0 the bytes of each rank. */
void ranks_gather(const void *mine, int bytes, void *all);

#endif
