/* The caller's own vector arithmetic and stream, once for CUDA and once for the CPU. */
#ifndef VECTORS_H
#define VECTORS_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

extern const char *const context_options;

/* A cudaStream_t on the current GPU; NULL for the CPU. */
void *stream_create(void);
void stream_destroy(void *stream);
/* Queues y = a x + b y. */
void combine(void *stream, int64_t count, double a, const double *x, double b, double *y);
/* Waits for the stream, and gives this rank's part of x . y. */
double dot(void *stream, int64_t count, const double *x, const double *y);

#ifdef __cplusplus
}
#endif

#endif
