#include "support/exact.h"

#include <math.h>

enum {
    MOST_PARTS = 128
};

/* A number as the exact sum of parts that share no digit (Shewchuk, 1997). */
typedef struct expansion {
    int count;
    long double parts[MOST_PARTS];
} expansion;

static void grow(expansion *sum, long double term) {
    int kept = 0;
    for (int i = 0; i < sum->count; i++) {
        const bool larger = fabsl(term) > fabsl(sum->parts[i]);
        const long double large = larger ? term : sum->parts[i];
        const long double small = larger ? sum->parts[i] : term;
        term = large + small;
        const long double lost = small - (term - large);
        if (lost != 0 && isfinite(lost)) {
            sum->parts[kept++] = lost;
        }
    }
    assert_true(kept < MOST_PARTS);
    sum->parts[kept] = term;
    sum->count = kept + 1;
}

/* The upper half of a double's digits. A product of two halves fits a long double. */
static long double upper_half(double value) {
    int exponent;
    const double fraction = frexp(value, &exponent);
    return ldexpl(trunc(ldexp(fraction, 26)), exponent - 26);
}

static void subtract_product(expansion *sum, double a, double x) {
    const long double a_halves[] = {upper_half(a), a - upper_half(a)};
    const long double x_halves[] = {upper_half(x), x - upper_half(x)};
    for (int i = 0; i < 4; i++) {
        grow(sum, -a_halves[i / 2] * x_halves[i % 2]);
    }
}

exact_residuals exact_residual(const sample *a, const double *b, const double *x, int k, int c) {
    long double residual[2] = {0};
    long double rhs[2] = {0};
    for (int row = 0, i = 0; row < a->rows; row++) {
        const long double given = b[(size_t)row * k + c];
        expansion sum = {1, {given}};
        long double size = 0;
        for (; i < a->count && a->row[i] == row; i++) {
            subtract_product(&sum, a->value[i], x[(size_t)a->column[i] * k + c]);
            size += (long double)a->value[i] * a->value[i];
        }
        long double r = 0;
        for (int part = 0; part < sum.count; part++) {
            r += sum.parts[part];
        }
        residual[0] += r * r;
        rhs[0] += given * given;
        residual[1] += size > 0 ? r * r / size : 0;
        rhs[1] += size > 0 ? given * given / size : 0;
    }
    return (exact_residuals){residual[0] == 0 ? 0 : (double)sqrtl(residual[0] / rhs[0]),
                             residual[1] == 0 ? 0 : (double)sqrtl(residual[1] / rhs[1])};
}
