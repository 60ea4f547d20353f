/* Fits MPI and OpenMP to the machine. Whatever the user's environment sets stays as it is. */
#ifndef HSP_CLI_PROCESS_LAUNCH_H
#define HSP_CLI_PROCESS_LAUNCH_H

#include <stdbool.h>

/* Without MPI: whether this process runs alone, or is the first that its launcher started. */
bool launched_first(void);
/* Starts MPI, and gives this rank its share of the node's cores as OpenMP threads. */
void launch(void);

#endif
