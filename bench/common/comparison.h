/* A comparison is a program that times us beside a baseline, in one process. This folder has its
 * main function and its tools. Calls that fail end the job. */
#ifndef HSP_BENCH_COMMON_COMPARISON_H
#define HSP_BENCH_COMMON_COMPARISON_H

#include <cjson/cJSON.h>
#include <halosparse.h>

#ifdef __cplusplus
extern "C" {
#endif

enum {
    MOST_FORMATS = 32,
    OPTIONS_SIZE = 1024
};

typedef struct comparison {
    hsp_context *context;
    const char *formats[MOST_FORMATS]; /* each NAME or NAME:key=value:key=value */
    int format_count;
    int repeats;
    cJSON *results;
} comparison;

/* ---- What each comparison defines ---- */

/* The options that put our context on the baseline's device. */
extern const char baseline_context_options[];
extern const int default_repeats;
/* The library's name and version. */
void baseline_describe(char *text, size_t size);
/* Collective. Appends the baseline's results, then one per format. A format that does not suit the
 * matrix has "declined" and no time. One whose solve went wrong has "failed" and no time. */
void compare_on_source(comparison *self, const char *source);

/* ---- Tools ---- */

/* Prints the message and ends the job. */
void give_up(const char *format, ...) __attribute__((format(printf, 1, 2), noreturn));
/* Ends the job with the library's message unless the status is HSP_OK. */
void require(hsp_status status);
/* Zeroed host memory, to be released with free(). */
void *allocate(int64_t count, size_t size);

/* Collective. */
hsp_rows *load_square(const comparison *self, const char *source);
cJSON *add_result(comparison *self, const char *source, const char *op, const char *format);
/* Collective. */
void add_chosen_format(cJSON *result, hsp_matrix *matrix);

/* These write the options that an entry of --formats means for a matrix in f64, and for a solver
 * after those that the comparison wants. */
void write_matrix_options(char options[OPTIONS_SIZE], const char *format);
void write_solver_options(char options[OPTIONS_SIZE], const char *wanted, const char *format);

/* Collective. The first lets all ranks start together, and the second gives the slowest's time. */
double start_clock(void);
double seconds_since(double start);
/* Sorts the samples. */
double median(double *samples, int count);

#ifdef __cplusplus
}
#endif

#endif
