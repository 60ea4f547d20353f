/* The files of a run, as the command's tables of flags and operands name them. */
#ifndef HSP_CLI_SESSION_FILES_H
#define HSP_CLI_SESSION_FILES_H

#include "cli/session/session.h"

/* Where the arguments hold the output's path, which may be NULL. NULL if the command has none. */
const char **output_of(arguments *given);

/* Whether the path is "-", or another name for standard output such as /dev/stdout. */
bool means_standard_output(const char *path);

/* Collective. Refuses a run in which an output cannot be written, or would replace an input or
 * another output. `more` is for files that the tables do not show, and the output may be NULL. */
hsp_status check_files(session *run, const char *output, int more_count, const hsp_file *more);

#endif
