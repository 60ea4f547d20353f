/* A naive product in long double, on a matrix that every rank holds whole. It shares no code with
 * the library. */
#ifndef HSP_TESTS_ORACLE_H
#define HSP_TESTS_ORACLE_H

#include "support/harness.h"

/* Entries in row order. */
typedef struct sample {
    const char *name;
    int rows;
    int width;
    int count;
    int *row;
    int *column;
    double *value;
} sample;

/* A sample on the device. Rank 0 of several owns nothing if it has an odd number of rows. */
typedef struct subject {
    const sample *sample;
    hsp_matrix *matrix;
    size_t size;       /* of an element */
    bool sums_in_half; /* as cuSPARSE's COO and CSC do in f16 */
    int first_row;
    int rows;
    int first_column;
    int width;
    int first_entry;
    int entries;
} subject;

void add_entry(sample *s, int row, int column, double value);
void free_sample(sample *s);

/* Zeroed, or filled with repeatable noise around 0.1; never NULL. */
void *checked_array(size_t count, size_t size);
double *random_array(size_t count, int seed);

/* Repeatable noise in [0, 1). */
double noise(uint64_t a, uint64_t b);

hsp_status make_subject(const sample *s, const char *options, subject *made);
hsp_status make_subject_in(hsp_context *context, int rank, int ranks, const sample *s,
                           const char *options, subject *made);

/* Returns false if the format may refuse this matrix, and has. */
bool try_subject(const sample *a, const char *format, const char *precision, subject *made);

/* With HSP_TEST_STRIDE=n, true for all but every n-th call: enough cases for a sanitizer. */
bool passed_over(void);

/* A device array of the subject's type from host doubles, or all NaN from NULL; and back. */
void *to_device(const subject *s, const double *values, size_t count);
double *from_device(const subject *s, const void *array, size_t count);

/* Rows by k on the device, with NaN in the padding of its leading dimension. */
typedef struct dense {
    void *memory;
    int rows;
    int k;
    hsp_layout layout;
    int64_t ld;
} dense;

/* From and to packed row-major values. Reading checks that the padding is untouched. */
dense make_dense(const subject *s, const double *values, int rows, int k, hsp_layout layout,
                 int padding);
double *read_dense(const subject *s, const dense *array);

double half_value(uint16_t bits);

/* A value as the subject's type holds it. */
double rounded(const subject *s, double value);

/* Checks this rank's rows of y = alpha A x + beta z, for whole row-major x and z with k columns.
 * Each row's error is bounded by its length times epsilon times the sum of its terms' sizes. */
void check_rows(const subject *s, int k, double alpha, const double *x, double beta,
                const double *z, const double *y);

/* Runs hsp_spmv on a fresh x and checks it. */
void check_spmv(const subject *s, double alpha, double beta, int seed);

/* A number, or a string, from a JSON report. The string lasts as long as those of text(). */
double json_number(const char *json, const char *key);
const char *json_string(const char *json, const char *key);

/* The choices of an option, NULL past the end. */
const char *option_choice(const char *name, int index);
const char *next_choice(const char *name, const char *choice);

/* Loops a variable over the choices of the option that has its name. */
#define FOR_EACH_CHOICE(option)                                                                    \
    for (const char *(option) = option_choice(#option, 0); (option);                               \
         (option) = next_choice(#option, option))

#endif
