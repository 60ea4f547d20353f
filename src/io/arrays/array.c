#include "io/arrays/array.h"

#include "base/arithmetic.h"
#include "common/half.h"

#include <float.h>
#include <inttypes.h>

hsp_status hsp_array_fetch(hsp_reader *reader, hsp_cursor *cursor, const hsp_array *array,
                           int64_t first, int64_t count, const char **elements) {
    if (first < 0 || count > array->count - first) {
        return hsp_fail(HSP_ERROR_INPUT, "the matrix's arrays do not fit together; save it again");
    }
    const int64_t offset = first * array->type.bytes;
    if (array->member == NULL) {
        *elements = array->memory ? (const char *)array->memory + offset : "";
        return HSP_OK;
    }
    HSP_TRY(hsp_reader_place_in(reader, cursor, array->member, array->position + offset));
    return hsp_cursor_require(cursor, count * array->type.bytes, elements);
}

/* An element of up to 8 bytes. */
static inline uint64_t bits_at(hsp_number_type type, const char *elements, int64_t index) {
    if (type.bytes == 8) {
        uint64_t bits;
        memcpy(&bits, elements + 8 * index, sizeof bits);
        return type.swapped ? __builtin_bswap64(bits) : bits;
    }
    if (type.bytes == 4) {
        uint32_t bits;
        memcpy(&bits, elements + 4 * index, sizeof bits);
        return type.swapped ? __builtin_bswap32(bits) : bits;
    }
    if (type.bytes == 2) {
        uint16_t bits;
        memcpy(&bits, elements + 2 * index, sizeof bits);
        return type.swapped ? __builtin_bswap16(bits) : bits;
    }
    return (uint8_t)elements[index];
}

static inline int64_t integer_at(hsp_number_type type, const char *elements, int64_t index) {
    const uint64_t sign = type.kind == 'i' ? UINT64_C(1) << (8 * type.bytes - 1) : 0;
    return (int64_t)((bits_at(type, elements, index) ^ sign) - sign);
}

int64_t hsp_integer_at(hsp_number_type type, const char *elements, int64_t index) {
    return integer_at(type, elements, index);
}

static inline double real_at(hsp_number_type type, const char *elements, int64_t index) {
    const uint64_t bits = bits_at(type, elements, index);
    if (type.kind != 'f') {
        return type.kind == 'u' ? (double)bits : (double)integer_at(type, elements, index);
    }
    if (type.bytes == sizeof(double)) {
        double value;
        memcpy(&value, &bits, sizeof value);
        return value;
    }
    if (type.bytes == sizeof(float)) {
        float value;
        memcpy(&value, &(uint32_t){(uint32_t)bits}, sizeof value);
        return value;
    }
    return hsp_from_half((uint16_t)bits);
}

static hsp_status decode_long_doubles(bool swapped, const char *elements, int64_t count,
                                      hsp_entry *entries) {
    for (int64_t i = 0; i < count; i++, elements += sizeof(long double)) {
        long double value;
        for (size_t byte = 0; byte < sizeof value; byte++) {
            ((char *)&value)[byte] = elements[swapped ? sizeof value - 1 - byte : byte];
        }
        if (isfinite(value) && fabsl(value) > DBL_MAX) {
            return hsp_fail(HSP_ERROR_INPUT,
                            "a value is beyond double precision; scale the values down");
        }
        entries[i].value = (double)value;
    }
    return HSP_OK;
}

hsp_status hsp_decode_values(hsp_number_type type, const char *elements, int64_t count,
                             hsp_entry *entries) {
    if (type.bytes > (int)sizeof(double)) {
        return decode_long_doubles(type.swapped, elements, count, entries);
    }
#pragma omp parallel for if (count > HSP_ENTRIES_FOR_THREADS)
    for (int64_t i = 0; i < count; i++) {
        entries[i].value = real_at(type, elements, i);
    }
    return HSP_OK;
}

/* An index may be stored as a real. One that is not whole comes out as -1. */
static inline int64_t index_at(hsp_number_type type, const char *elements, int64_t place) {
    if (type.kind != 'f') {
        return integer_at(type, elements, place);
    }
    const double real = real_at(type, elements, place);
    return fabs(real) < 0x1p53 && real == floor(real) ? (int64_t)real : -1;
}

hsp_status hsp_decode_indices(const hsp_array *array, const char *elements, int64_t count, int axis,
                              int64_t size, hsp_entry *entries) {
    const hsp_number_type type = array->type;
    const int64_t first = array->first_index;
    int64_t stray = count;
#pragma omp parallel for if (count > HSP_ENTRIES_FOR_THREADS) reduction(min : stray)
    for (int64_t i = 0; i < count; i++) {
        const uint64_t index = (uint64_t)index_at(type, elements, i) - (uint64_t)first;
        *hsp_index_of(&entries[i], axis) = (int64_t)index;
        if (index >= (uint64_t)size) {
            stray = HSP_MIN(stray, i);
        }
    }
    if (stray < count) {
        return hsp_fail(HSP_ERROR_INPUT,
                        "%s index %.15g is out of the range %" PRId64 " to %" PRId64
                        "; correct it or the matrix's shape, and save it again",
                        axis == 0 ? "row" : "column", real_at(type, elements, stray), first,
                        first + size - 1);
    }
    return HSP_OK;
}
