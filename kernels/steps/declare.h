/* A step is written once, in the common subset of C and CUDA, with named operands:
 *
 *     #define HSP_VECTORS_axpy(X) X(UPDATED, y) X(READ, x)
 *     HSP_STEP(axpy, 1, alpha);                   the number of its sums, and its factors
 *     HSP_SCALARS(axpy) { f->alpha = 1 / sums[0]; return true; }
 *     HSP_ELEMENT(axpy) { v->y += f->alpha * v->x; sum[0] += v->y * v->y; }
 *
 *     HSP_STEP_ON(axpy, .y = y, .x = x)
 *
 * For each column that is still running, the scalar function turns the latest sums into new scalars
 * and into factors, and says whether the element function is to run. That one sees an element of
 * each vector, and adds to its own sums. The caller may give the first three factors. A step that
 * has none declares one called `none`. One OpenMP loop and one CUDA loop run all steps. */
#ifndef HSP_STEPS_DECLARE_H
#define HSP_STEPS_DECLARE_H

#include "kernels/steps/step.h"

#include <assert.h>
#include <stddef.h>
#include <string.h>

/* The qualifiers of an inline function. The loops that run the steps define their own. */
#ifndef HSP_STEP_FUNCTION
#define HSP_STEP_FUNCTION static inline
#endif

/* How a step uses a vector: a letter for the loops, and a qualifier for the caller's pointer. */
#define HSP_LETTER_READ "r"
#define HSP_LETTER_WRITTEN "w"
#define HSP_LETTER_UPDATED "u"
#define HSP_LETTER_PER_ROW "d" /* read, with one element for all columns; NULL stands for ones */
#define HSP_LETTER_GROUP "dddddddd" /* an array of eight of those */
#define HSP_LETTER_NORM_WEIGHTS "n" /* last, and like PER_ROW, but at no cost where it is NULL */
#define HSP_QUALIFIER_READ const
#define HSP_QUALIFIER_WRITTEN
#define HSP_QUALIFIER_UPDATED
#define HSP_QUALIFIER_PER_ROW const
#define HSP_QUALIFIER_GROUP const
#define HSP_QUALIFIER_NORM_WEIGHTS const

/* NOLINTBEGIN(bugprone-macro-parentheses): these declare members */
#define HSP_AS_LETTER(use, name) HSP_LETTER_##use
#define HSP_AS_ELEMENT(use, name) double name;
#define HSP_AS_POINTER(use, name) HSP_QUALIFIER_##use void *name;
/* NOLINTEND(bugprone-macro-parentheses) */
#define HSP_LETTERS_OF(name) "" HSP_VECTORS_##name(HSP_AS_LETTER)

/* How a residual is to be measured. Every step has this among its factors. */
typedef struct hsp_measure {
    double preconditioned; /* unless 0, M^-1 r is measured in place of r */
    double balance;        /* the weight of the second norm */
} hsp_measure;

#define HSP_STEP(name, sum_count, ...)                                                             \
    typedef struct {                                                                               \
        HSP_VECTORS_##name(HSP_AS_POINTER) double __VA_ARGS__;                                     \
    } name##_operands;                                                                             \
    typedef struct {                                                                               \
        HSP_VECTORS_##name(HSP_AS_ELEMENT) double unused;                                          \
    } name##_elements;                                                                             \
    typedef struct {                                                                               \
        double __VA_ARGS__;                                                                        \
        hsp_measure measure;                                                                       \
    } name##_factors;                                                                              \
    enum {                                                                                         \
        name##_sum_count = (sum_count)                                                             \
    };                                                                                             \
    static_assert(sizeof(name##_elements) <= HSP_STEP_VECTORS * sizeof(double) &&                  \
                      sizeof(name##_factors) <= HSP_STEP_FACTORS * sizeof(double),                 \
                  "too many operands")

/* The two signatures, so that a step need not mention the parameters that it has no use for. */
#define HSP_UNUSED __attribute__((unused))
#define HSP_SCALARS(name)                                                                          \
    HSP_STEP_FUNCTION bool name##_scalars(                                                         \
        hsp_scalars *s HSP_UNUSED, const double *sums HSP_UNUSED, name##_factors *f HSP_UNUSED)
#define HSP_ELEMENT(name)                                                                          \
    HSP_STEP_FUNCTION void name##_element(const name##_factors *f HSP_UNUSED,                      \
                                          name##_elements *v HSP_UNUSED, double *sum HSP_UNUSED)

/* Declares a step that has only an element function. */
#define HSP_VECTOR_STEP(name, sum_count, ...)                                                      \
    HSP_STEP(name, sum_count, __VA_ARGS__);                                                        \
    HSP_SCALARS(name) {                                                                            \
        return true;                                                                               \
    }                                                                                              \
    static_assert(sizeof(HSP_LETTERS_OF(name)) > 1, "it needs vectors")

/* Declares a step that has only a scalar function. That runs just once for each column. */
#define HSP_SCALAR_STEP(name, ...)                                                                 \
    HSP_STEP(name, 0, __VA_ARGS__);                                                                \
    HSP_ELEMENT(name) {                                                                            \
    }                                                                                              \
    static_assert(sizeof(HSP_LETTERS_OF(name)) == 1, "it can have no vectors")

static inline hsp_bound_step hsp_bind_step(hsp_step step, const void *operands, size_t bytes,
                                           size_t vectors) {
    hsp_bound_step bound = {step, {0}, {0}};
    const size_t pointer_bytes = vectors * sizeof(void *);
    const size_t factor_bytes = bytes - pointer_bytes;
    memcpy(bound.vectors, operands, pointer_bytes);
    memcpy(bound.constants, (const char *)operands + pointer_bytes,
           factor_bytes < sizeof bound.constants ? factor_bytes : sizeof bound.constants);
    return bound;
}

/* A step with its operands, from a NAME_operands or from the initialisers of one. */
#define HSP_STEP_WITH(name, operands)                                                              \
    hsp_bind_step(HSP_STEP_##name, (const name##_operands *){&(operands)},                         \
                  sizeof(name##_operands), sizeof(HSP_LETTERS_OF(name)) - 1)
#define HSP_STEP_ON(name, ...) HSP_STEP_WITH(name, ((name##_operands){__VA_ARGS__}))

#endif
