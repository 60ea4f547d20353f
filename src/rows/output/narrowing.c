/* Values that a single-precision file cannot hold. */
#include "rows/output/write.h"

#include "base/arithmetic.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>

/* The least that rounds to an infinite float: FLT_MAX and half a unit in its last place. */
#define FLOAT_OVERFLOW 0x1.ffffffp127

/* Whether a float holds the value to its usual precision. Below FLT_MIN floats have fewer digits,
 * so there the value must be exactly representable. The test does not convert the value, because
 * the calling program may have traps on for overflow and underflow. */
static bool fits_float(double value) {
    if (!isfinite(value)) {
        return true;
    }
    const double size = fabs(value);
    return size < FLT_MIN ? fmod(size, FLT_TRUE_MIN) == 0 : size < FLOAT_OVERFLOW;
}

/* The index of the first value that does not fit, or the count. */
static int64_t find_misfit(hsp_output_format format, const double *values, int64_t count) {
    int64_t index = format.widths.value_bytes == sizeof(float) ? 0 : count;
    while (index < count && fits_float(values[index])) {
        index++;
    }
    return index;
}

static hsp_status refuse(const char *path, double value, int64_t row, const char *noun,
                         int64_t column) {
    char text[HSP_PRINTED_BYTES];
    hsp_print_shortest(text, value);
    return hsp_fail(HSP_ERROR_INPUT,
                    "%s: the value %s in row %" PRId64 ", %s %" PRId64 " %s in single precision; "
                    "leave out -float32, or scale the values",
                    path, text, row + 1, noun, column + 1,
                    fabs(value) > 1 ? "overflows" : "underflows");
}

hsp_status hsp_check_entries_fit(const char *path, hsp_output_format format, const hsp_slab *slab) {
    const int64_t entry = find_misfit(format, slab->values, slab->offsets[slab->rows]);
    if (entry == slab->offsets[slab->rows]) {
        return HSP_OK;
    }
    const int64_t row = slab->first_row + hsp_owner(slab->offsets, (int)slab->rows, entry);
    return refuse(path, slab->values[entry], row, "column", slab->columns[entry]);
}

hsp_status hsp_check_vectors_fit(const char *path, hsp_output_format format,
                                 const hsp_vector_slab *vectors) {
    const int64_t element = find_misfit(format, vectors->values, vectors->rows * vectors->k);
    if (element == vectors->rows * vectors->k) {
        return HSP_OK;
    }
    return refuse(path, vectors->values[element], vectors->first_row + element / vectors->k,
                  "vector", element % vectors->k);
}
