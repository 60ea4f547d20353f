/* A loop is a function of one item, written once in the common subset of C and CUDA, with a struct
 * of named arguments:
 *
 *     typedef struct { const double *sizes; double *weights; } weigh_arguments;
 *     HSP_LOOP(weigh) { p->weights[item] = 1 / p->sizes[item]; }
 *
 *     HSP_FOR(device, weigh, rows, .sizes = sizes, .weights = weights);
 *
 * One OpenMP loop and one CUDA kernel run them all, in no fixed order. So an item writes only its
 * own outputs, or uses the integer atomics of common.h, whose result does not depend on order. */
#ifndef HSP_LOOPS_LOOP_H
#define HSP_LOOPS_LOOP_H

#include <stdbool.h>
#include <stdint.h>

#define HSP_LOOPS(X)                                                                               \
    X(row_sizes)                                                                                   \
    X(row_weights)                                                                                 \
    X(exact_residual)                                                                              \
    X(survey_diagonal)                                                                             \
    X(invert_diagonal)                                                                             \
    X(invert_blocks)                                                                               \
    X(apply_blocks)

typedef enum hsp_loop {
#define HSP_LOOP_CONSTANT(name) HSP_LOOP_##name,
    HSP_LOOPS(HSP_LOOP_CONSTANT)
#undef HSP_LOOP_CONSTANT
} hsp_loop;

typedef struct hsp_loop_call {
    hsp_loop loop;
    bool shuffled; /* on the CPU: run the items one by one, in a scattered order */
    int64_t items;
    uint64_t arguments[20]; /* the bytes of the loop's struct */
} hsp_loop_call;

#endif
