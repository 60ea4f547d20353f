/* One run of a subcommand: its handles, its result, and the stages that subcommands share. The
 * stages are collective and agreed, and each records what it did in the result. */
#ifndef HSP_CLI_SESSION_SESSION_H
#define HSP_CLI_SESSION_SESSION_H

#include "cli/arguments/command.h"
#include "cli/process/ranks.h"
#include "cli/session/pool.h"

typedef struct session {
    const arguments *given;
    int rank;
    char standard_output[32]; /* a path that leads to the caller's */
    cJSON *result;
    hsp_context *context;
    hsp_rows *rows;
    hsp_matrix *matrix;
    hsp_solver *solver;
    pool memory;
    double stage_start;
} session;

/* Makes the context, and prints its warnings. */
hsp_status session_start(session *run);
/* Prints a warning, and adds it to the result's until the context is described again. */
void session_warn(session *run, const char *text);
/* Makes the context, checks the files, and loads the first operand. The output may be NULL. */
hsp_status session_load(session *run, const char *output);
/* Adds the partitioner, its reason and the imbalance to the description. */
hsp_status session_partition(session *run, cJSON *description);
/* Makes the matrix, for products with k columns unless the user expects others. */
hsp_status session_create_matrix(session *run, int k, const char *options);
/* The same, as a timed stage. */
hsp_status session_set_up(session *run, int k);
void session_close(session *run);

/* Times a stage, and adds the slowest rank's time to the result's seconds[key]. */
void stage_begin(session *run, const char *activity);
void stage_end(session *run, const char *key);

/* Adds or renews the context's report, which names a library only after its first use. */
hsp_status describe_context(session *run);
/* Adds or renews the matrix's report, and renews the context's. Call it after the work, which may
 * have compiled, allocated and counted. */
hsp_status describe_matrix(session *run, cJSON *object, const char *format_key);
/* Adds rows, cols and nnz. */
void describe_shape(cJSON *object, const hsp_rows *rows);
/* Collective, before partitioning. Adds `triangle` if a square matrix has entries in only one. */
void describe_triangle(cJSON *object, const hsp_rows *rows);

#endif
