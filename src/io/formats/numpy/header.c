#include "io/formats/numpy/header.h"

#include "base/arithmetic.h"

#include <endian.h>
#include <inttypes.h>
#include <string.h>

enum {
    LONGEST_HEADER = 1 << 16
};

static hsp_status refuse_header(void) {
    return hsp_fail(HSP_ERROR_INPUT,
                    "the header of a NumPy array is damaged; save or copy it again");
}

static hsp_status read_exactly(hsp_stream *stream, void *bytes, int64_t count) {
    int64_t found;
    HSP_TRY(hsp_stream_read(stream, bytes, count, &found));
    return found == count ? HSP_OK : refuse_header();
}

/* The text after a key of the dictionary, or "". The last match counts, since the fields of a
 * record, which come first, may have any names. */
static const char *find_value(const char *text, const char *key) {
    const char *value = text + strlen(text);
    for (const char *match = strstr(text, key); match != NULL; match = strstr(match + 1, key)) {
        const char *after = match + strlen(key);
        if (*after == '\'' || *after == '"') {
            value = after + 1 + strspn(after + 1, " :");
        }
    }
    return value;
}

/* Returns the end of the digits, or NULL if there are none or too many. */
static const char *read_count(const char *text, int64_t *count) {
    const size_t digits = strspn(text, "0123456789");
    *count = 0;
    if (digits == 0 || digits > 18) {
        return NULL;
    }
    for (size_t i = 0; i < digits; i++) {
        *count = 10 * *count + (text[i] - '0');
    }
    return text + digits;
}

/* Python 2 wrote an L after a size. */
static hsp_status read_sizes(const char *text, hsp_numpy_array *header) {
    if (*text != '(') {
        return refuse_header();
    }
    double count = 1;
    double bound = 1; /* of any product of the sizes */
    for (text += 1 + strspn(text + 1, " "); *text != ')'; text += strspn(text, "L, ")) {
        int64_t size;
        text = read_count(text, &size);
        if (text == NULL || header->dimensions == HSP_NUMPY_DIMENSIONS) {
            return refuse_header();
        }
        header->sizes[header->dimensions++] = size;
        count *= (double)size;
        bound *= (double)HSP_MAX(size, 1);
        if (bound >= 0x1p53) {
            return hsp_fail(
                HSP_ERROR_INPUT,
                "the header of a NumPy array gives it an impossible size; save it again");
        }
    }
    header->array.count = (int64_t)count;
    return HSP_OK;
}

static bool is_known_width(char kind, int64_t bytes) {
    return bytes == 2 || bytes == 4 || bytes == 8 ||
           (kind == 'f' ? bytes == sizeof(long double) : bytes == 1);
}

/* A type is a byte order, a kind and a width, as in '<f8'. */
static hsp_status read_type(const char *text, hsp_numpy_array *header) {
    header->array.type = (hsp_number_type){'u', 1, false};
    header->refusal = "the array holds records, dates or text, and not plain numbers; save it "
                      "after astype(float)";
    if (*text != '\'' && *text != '"') {
        return *text == '[' ? HSP_OK : refuse_header();
    }
    const bool swapped = text[1] == (BYTE_ORDER == LITTLE_ENDIAN ? '>' : '<');
    text += 1 + strspn(text + 1, "<>|=");
    const char kind = *text;
    int64_t width = 0;
    if (kind == '\0') {
        return refuse_header();
    }
    read_count(text + 1, &width);
    if (strchr("fiub", kind) != NULL && is_known_width(kind, width)) {
        header->array.type =
            (hsp_number_type){(char)(kind == 'b' ? 'u' : kind), (int)width, swapped};
        header->refusal = NULL;
    } else if ((kind == 'S' || kind == 'U') && header->array.count == 1) {
        header->array.type = (hsp_number_type){'u', kind == 'S' ? 1 : 4, swapped};
        header->array.count = width;
        header->is_string = true;
    } else if (kind == 'c' || kind == 'O') {
        header->refusal = kind == 'c' ? HSP_COMPLEX_REFUSAL : HSP_PICKLE_REFUSAL;
    }
    return HSP_OK;
}

hsp_status hsp_read_numpy_header(hsp_stream *stream, hsp_numpy_array *header) {
    *header = (hsp_numpy_array){0};
    memcpy(header->member, stream->member, sizeof header->member);
    char start[8];
    HSP_TRY(read_exactly(stream, start, sizeof start));
    const int version = (unsigned char)start[6];
    if (memcmp(start, HSP_NUMPY_SIGNATURE, 6) != 0 || version < 1 || version > 3) {
        return refuse_header();
    }
    uint32_t length = 0;
    HSP_TRY(read_exactly(stream, &length, version == 1 ? 2 : 4));
    length = le32toh(length);
    char text[LONGEST_HEADER + 1];
    HSP_TRY(length <= LONGEST_HEADER ? read_exactly(stream, text, length) : refuse_header());
    text[length] = '\0';
    const char *order = find_value(text, "fortran_order");
    header->fortran_order = *order == 'T';
    HSP_TRY(*order == 'T' || *order == 'F' ? read_sizes(find_value(text, "shape"), header)
                                           : refuse_header());
    HSP_TRY(read_type(find_value(text, "descr"), header));
    header->array.member = header->member;
    header->array.position = stream->position;
    const int64_t bytes = header->array.count * header->array.type.bytes;
    if (header->refusal == NULL && stream->size >= 0 && bytes > stream->size - stream->position) {
        return hsp_fail(HSP_ERROR_INPUT,
                        "the header of a NumPy array promises %" PRId64 " bytes, and %" PRId64
                        " follow; if the file is truncated, copy it again",
                        bytes, stream->size - stream->position);
    }
    return HSP_OK;
}
