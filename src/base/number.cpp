#include "base/number.h"

#include <fast_float/fast_float.h>

const char *hsp_parse_real(const char *first, const char *last, double *value) {
    const auto result = fast_float::from_chars(first, last, *value);
    // Out of range, the value is the nearest there is: zero or infinity.
    return result.ec == std::errc::invalid_argument ? nullptr : result.ptr;
}
