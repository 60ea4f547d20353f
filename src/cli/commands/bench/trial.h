/* One measurement: an operation on one matrix. All calls are collective and agreed. */
#ifndef HSP_CLI_COMMANDS_BENCH_TRIAL_H
#define HSP_CLI_COMMANDS_BENCH_TRIAL_H

#include "cli/commands/bench/plan.h"
#include "cli/commands/bench/probe.h"
#include "cli/session/session.h"

/* Sets of values on the device. */
typedef struct new_values {
    double *given;
    double *negated;  /* keeps symmetry and repeated values */
    double *rescaled; /* breaks them */
} new_values;

typedef struct trial {
    session *run; /* holds the rows, the matrix and any solver */
    double seconds;
    const contender *entry;
    probe vectors;
    new_values values;
    cJSON *result;
} trial;

/* Makes the current entry's matrix, and adds a result for each operation, starting from a copy of
 * `source`. Fails only if the device can take no more work. */
hsp_status run_contender(trial *current, const cJSON *source, const char *precision,
                         const operation_group *operations);

/* Each checks its operation, times it, and adds its figures to the result. */
hsp_status measure_product(trial *current);
hsp_status measure_iteration(trial *current);
hsp_status measure_setup(trial *current);
hsp_status measure_update(trial *current);
hsp_status measure_solve(trial *current);

/* Before the rows are partitioned. The session's pool owns the arrays. */
hsp_status prepare_updates(trial *current);
/* One product into a poisoned y, checked as by probe_check. Keeps the worst error in the result. */
hsp_status check_product(trial *current, const double *factors);

typedef hsp_status (*timed_work)(const trial *current);
/* The slowest rank's time for `count` calls back to back. */
hsp_status time_batch(const trial *current, timed_work work, int64_t count, double *seconds);
/* Warms up, then adds time_us: the median over batches, per call. */
hsp_status time_calls(const trial *current, timed_work work);
/* Sorts the samples. */
double median(double *samples, int count);

/* A result as a line of progress, and all results as a table. */
void announce_result(const cJSON *result);
void print_results(const cJSON *result, FILE *out);

#endif
