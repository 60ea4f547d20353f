#include "vectors.h"

#include <stddef.h>

const char *const context_options = "device=cpu";

void *stream_create(void) {
    return NULL;
}

void stream_destroy(void *stream) {
    (void)stream;
}

void combine(void *stream, int64_t count, double a, const double *x, double b, double *y) {
    (void)stream;
    for (int64_t i = 0; i < count; i++) {
        y[i] = a * x[i] + b * y[i];
    }
}

double dot(void *stream, int64_t count, const double *x, const double *y) {
    (void)stream;
    double sum = 0;
    for (int64_t i = 0; i < count; i++) {
        sum += x[i] * y[i];
    }
    return sum;
}
