#include "support/oracle.h"

#include <cjson/cJSON.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

void *checked_array(size_t count, size_t size) {
    void *array = calloc(count + 1, size);
    if (array == NULL) {
        abort();
    }
    return array;
}

static void *doubled(void *array, int count, size_t size) {
    void *larger = checked_array(2 * (size_t)count, size);
    if (count > 0) {
        memcpy(larger, array, count * size);
    }
    free(array);
    return larger;
}

void add_entry(sample *s, int row, int column, double value) {
    if ((s->count & (s->count - 1)) == 0) {
        s->row = doubled(s->row, s->count, sizeof *s->row);
        s->column = doubled(s->column, s->count, sizeof *s->column);
        s->value = doubled(s->value, s->count, sizeof *s->value);
    }
    s->row[s->count] = row;
    s->column[s->count] = column;
    s->value[s->count++] = value;
}

void free_sample(sample *s) {
    free(s->row);
    free(s->column);
    free(s->value);
}

double noise(uint64_t a, uint64_t b) {
    uint64_t bits = a * 0x9e3779b97f4a7c15U + b + 1;
    for (int round = 0; round < 3; round++) {
        bits = (bits ^ (bits >> 32)) * 0xd6e8feb86659fd93U;
    }
    return (double)(bits >> 11) * 0x1p-53;
}

static int share(int total, int rank, int ranks, bool idle_first) {
    return idle_first && ranks > 1 ? (int)((int64_t)total * (rank > 0 ? rank - 1 : 0) / (ranks - 1))
                                   : (int)((int64_t)total * rank / ranks);
}

hsp_status make_subject_in(hsp_context *context, int rank, int ranks, const sample *s,
                           const char *options, subject *made) {
    const bool idle_first = s->rows % 2 == 1;
    *made = (subject){.sample = s,
                      .first_row = share(s->rows, rank, ranks, idle_first),
                      .first_column = share(s->width, rank, ranks, idle_first)};
    made->rows = share(s->rows, rank + 1, ranks, idle_first) - made->first_row;
    made->width = share(s->width, rank + 1, ranks, idle_first) - made->first_column;
    int64_t *offsets = checked_array(made->rows + 1, sizeof *offsets);
    int64_t *columns = checked_array(s->count, sizeof *columns);
    for (int i = 0; i < s->count && s->row[i] < made->first_row + made->rows; i++) {
        if (s->row[i] < made->first_row) {
            made->first_entry++;
        } else {
            columns[made->entries++] = s->column[i];
            offsets[s->row[i] - made->first_row + 1]++;
        }
    }
    for (int row = 0; row < made->rows; row++) {
        offsets[row + 1] += offsets[row];
    }
    hsp_rows *rows;
    hsp_status status = hsp_rows_from_csr(context, made->rows, made->width, offsets, columns,
                                          s->value ? s->value + made->first_entry : NULL, &rows);
    if (status == HSP_OK) {
        status = hsp_matrix_create(rows, options, &made->matrix);
        hsp_rows_destroy(rows);
    }
    made->size = status == HSP_OK ? hsp_matrix_element_size(made->matrix) : 0;
    free(offsets);
    free(columns);
    return status;
}

hsp_status make_subject(const sample *s, const char *options, subject *made) {
    return make_subject_in(world.context, world.rank, world.ranks, s, options, made);
}

bool try_subject(const sample *a, const char *format, const char *precision, subject *made) {
    const hsp_status status =
        make_subject(a, text("format=%s precision=%s", format, precision), made);
    const bool vendors = strstr(format, "cusparse") || strstr(format, "two-four");
    const bool takes_half = strstr("auto tune csr-binned cusparse-csr", format) != NULL;
    const bool picky = strstr(format, "crsd") ||
                       strstr("cusparse-sell cusparse-bsr two-four", format) ||
                       strstr(format, "tiled") || (strcmp(precision, "f16") == 0 && !takes_half);
    const bool optional = !strstr(world.options, "cuda") || strstr(format, "two-four");
    if ((status == HSP_ERROR_DECLINED && picky) ||
        (status == HSP_ERROR_UNAVAILABLE && vendors && optional)) {
        return false;
    }
    assert_ok(status);
    made->sums_in_half =
        made->size == sizeof(uint16_t) && strstr("cusparse-coo cusparse-csc", format);
    return true;
}

bool passed_over(void) {
    static long cases;
    const char *stride = getenv("HSP_TEST_STRIDE");
    return stride != NULL && cases++ % strtol(stride, NULL, 10) != 0;
}

void check_rows(const subject *s, int k, double alpha, const double *x, double beta,
                const double *z, const double *y) {
    const sample *a = s->sample;
    const double epsilon = s->size == sizeof(double) ? DBL_EPSILON
                           : s->sums_in_half         ? 0x1p-10
                                                     : FLT_EPSILON;
    const bool half = s->size == sizeof(uint16_t); /* summed in f32, then stored once or twice */
    for (int row = s->first_row, begin = s->first_entry, end = begin; row < s->first_row + s->rows;
         row++, begin = end) {
        while (end < a->count && a->row[end] == row) {
            end++;
        }
        for (int c = 0; c < k; c++) {
            long double sum =
                beta == 0 ? 0 : (long double)beta * rounded(s, z[(size_t)row * k + c]);
            long double size = fabsl(sum);
            for (int i = begin; i < end; i++) {
                const long double term = (long double)alpha * rounded(s, a->value[i]) *
                                         rounded(s, x[(size_t)a->column[i] * k + c]);
                sum += term;
                size += fabsl(term);
            }
            const double got = y[(size_t)(row - s->first_row) * k + c];
            const bool right = isfinite((double)size)
                                   ? fabsl(got - sum) <= (end - begin + 3) * epsilon * size +
                                                             half * (0x1p-9 * size + 0x1p-23)
                                   : !isfinite(got);
            if (!right) {
                const char *json = "";
                if (world.ranks == 1) {
                    hsp_matrix_report(s->matrix, &json);
                }
                fail_msg("%s, row %d, column %d of %d: %.17g in place of %.17Lg\n%s", a->name, row,
                         c, k, got, sum, json);
            }
        }
    }
}

double *random_array(size_t count, int seed) {
    double *array = checked_array(count, sizeof *array);
    for (size_t i = 0; i < count; i++) {
        array[i] = noise(seed, i) - 0.4;
    }
    return array;
}

void check_spmv(const subject *s, double alpha, double beta, int seed) {
    double *x = random_array(s->sample->width, seed);
    double *z = random_array(s->sample->rows, -seed - 1);
    void *device_x = to_device(s, x + s->first_column, s->width);
    void *device_y = to_device(s, beta == 0 ? NULL : z + s->first_row, s->rows);
    assert_ok(hsp_spmv(s->matrix, alpha, device_x, beta, device_y));
    double *y = from_device(s, device_y, s->rows);
    check_rows(s, 1, alpha, x, beta, z, y);
    hsp_free(world.context, device_x);
    hsp_free(world.context, device_y);
    free(x);
    free(y);
    free(z);
}

double json_number(const char *json, const char *key) {
    cJSON *object = cJSON_Parse(json);
    const cJSON *item = cJSON_GetObjectItem(object, key);
    const double number = cJSON_IsBool(item) ? cJSON_IsTrue(item) : cJSON_GetNumberValue(item);
    cJSON_Delete(object);
    return number;
}

const char *json_string(const char *json, const char *key) {
    cJSON *object = cJSON_Parse(json);
    const char *value = cJSON_GetStringValue(cJSON_GetObjectItem(object, key));
    const char *copy = text("%s", value ? value : "(missing)");
    cJSON_Delete(object);
    return copy;
}

const char *option_choice(const char *name, int index) {
    int option = 0;
    while (strcmp(hsp_option_describe(option, HSP_OPTION_NAME), name) != 0) {
        option++;
    }
    return hsp_option_choice(option, index);
}

const char *next_choice(const char *name, const char *choice) {
    int index = 0;
    while (strcmp(option_choice(name, index), choice) != 0) {
        index++;
    }
    return option_choice(name, index + 1);
}
