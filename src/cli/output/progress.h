/* On a terminal, a line on standard error shows what long work is doing, and for how long. */
#ifndef HSP_CLI_OUTPUT_PROGRESS_H
#define HSP_CLI_OUTPUT_PROGRESS_H

#include <stdbool.h>
#include <stdint.h>

/* One rank speaks. On the others, the calls below do nothing. */
void progress_start(bool speaking);
/* Names the work from now on. The text must outlive it. */
void progress_stage(const char *stage);
/* Adds the state of a solve to the stage. */
void progress_iteration(int64_t iteration, double norm);
bool progress_is_shown(void);
/* A line that stays, on a terminal or not. */
void progress_line(const char *line);
void progress_stop(void);

#endif
