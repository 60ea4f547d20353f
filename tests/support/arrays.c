/* Arrays of any precision on the device. */
#include "support/oracle.h"

#include <math.h>
#include <stdlib.h>

double half_value(uint16_t bits) {
    const int exponent = bits >> 10 & 31;
    const int fraction = bits & 1023;
    const double size = exponent == 31  ? (fraction ? NAN : INFINITY)
                        : exponent == 0 ? fraction * 0x1p-24
                                        : (1024 + fraction) * 0x1p-25 * (1U << exponent);
    return bits >> 15 ? -size : size;
}

/* The nearest half, by bisection. */
static uint16_t half_bits(double value) {
    if (isnan(value)) {
        return 0x7e00;
    }
    uint16_t below = 0;
    for (unsigned bit = 0x4000; bit > 0; bit /= 2) {
        below |= (below | bit) < 0x7c00 && half_value(below | bit) <= fabs(value) ? bit : 0;
    }
    const double excess = 2 * fabs(value) - half_value(below) - half_value(below + 1);
    return (below + (excess > 0 || (excess == 0 && below % 2))) | (value < 0 ? 0x8000 : 0);
}

double rounded(const subject *s, double value) {
    if (s->size == sizeof(uint16_t)) {
        const double shift = ldexp(1.5, 42 + (fabs(value) < 0x1p-14 ? -14 : ilogb(value)));
        return (value + shift) - shift; /* the sum has no room for more than 11 bits of value */
    }
    return s->size == sizeof(float) ? (float)value : value;
}

void *to_device(const subject *s, const double *values, size_t count) {
    void *host = checked_array(count, s->size);
    for (size_t i = 0; i < count; i++) {
        const double value = values ? values[i] : NAN;
        if (s->size == sizeof(double)) {
            ((double *)host)[i] = value;
        } else if (s->size == sizeof(float)) {
            ((float *)host)[i] = (float)value;
        } else {
            ((uint16_t *)host)[i] = half_bits(value);
        }
    }
    void *array;
    assert_ok(hsp_alloc(world.context, count * s->size, &array));
    assert_ok(hsp_copy(world.context, array, host, count * s->size));
    free(host);
    return array;
}

double *from_device(const subject *s, const void *array, size_t count) {
    void *host = checked_array(count, s->size);
    double *values = checked_array(count, sizeof *values);
    assert_ok(hsp_copy(world.context, host, array, count * s->size));
    for (size_t i = 0; i < count; i++) {
        values[i] = s->size == sizeof(double)  ? ((double *)host)[i]
                    : s->size == sizeof(float) ? ((float *)host)[i]
                                               : half_value(((uint16_t *)host)[i]);
    }
    free(host);
    return values;
}

static size_t extent(const dense *array) {
    return array->ld * (array->layout == HSP_ROW_MAJOR ? array->rows : array->k);
}

/* The packed row-major index of a place in memory, or -1 for padding. */
static int64_t packed_index(const dense *array, size_t place) {
    const int64_t outer = (int64_t)place / array->ld;
    const int64_t inner = (int64_t)place % array->ld;
    if (array->layout == HSP_ROW_MAJOR) {
        return inner < array->k ? outer * array->k + inner : -1;
    }
    return inner < array->rows ? inner * array->k + outer : -1;
}

dense make_dense(const subject *s, const double *values, int rows, int k, hsp_layout layout,
                 int padding) {
    dense array = {NULL, rows, k, layout, (layout == HSP_ROW_MAJOR ? k : rows) + padding};
    double *host = checked_array(extent(&array), sizeof *host);
    for (size_t place = 0; place < extent(&array); place++) {
        const int64_t index = packed_index(&array, place);
        host[place] = index >= 0 && values != NULL ? values[index] : NAN;
    }
    array.memory = to_device(s, host, extent(&array));
    free(host);
    return array;
}

double *read_dense(const subject *s, const dense *array) {
    double *host = from_device(s, array->memory, extent(array));
    double *values = checked_array((size_t)array->rows * array->k, sizeof *values);
    for (size_t place = 0; place < extent(array); place++) {
        const int64_t index = packed_index(array, place);
        if (index >= 0) {
            values[index] = host[place];
        } else if (!isnan(host[place])) {
            fail_msg("the padding at %zu was written", place);
        }
    }
    free(host);
    return values;
}
