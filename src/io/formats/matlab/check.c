/* An element is a tag, with a type and a length, and then that many bytes. A variable is an element
 * that holds others: its class, its dimensions, its name, and then its data or its members. At the
 * top of the file, a variable may lie in a compressed element. */
#include "io/formats/matlab/signature.h"

#include "base/arithmetic.h"
#include "io/arrays/array.h"

#include <matio.h>
#include <string.h>
#define ZLIB_CONST
#include <zlib.h>

enum {
    CHUNK_BYTES = 1 << 16,
    MOST_DIMENSIONS = 32,
    KEPT_BYTES = 8 * MOST_DIMENSIONS,
    DEEPEST = 64
};

/* Goes through one element at the top of the file. */
typedef struct walk {
    hsp_cursor *cursor;
    hsp_number_type word;
    int64_t unread;     /* of its bytes in the file */
    z_stream *inflater; /* NULL if it is not compressed */
    bool ended;         /* all is inflated, and the checksum was right */
    int64_t position;   /* within what it holds */
} walk;

typedef struct element {
    int64_t type;
    int64_t bytes;
    char start[KEPT_BYTES]; /* of its data */
} element;

static hsp_status refuse(const char *cause) {
    return hsp_fail(HSP_ERROR_INPUT, HSP_DAMAGED_MATLAB, cause);
}

/* Gives up to CHUNK_BYTES, and fewer only at the end. */
static hsp_status take_some(walk *at, char *bytes, int64_t wanted, int64_t *count) {
    z_stream *inflater = at->inflater;
    const char *next;
    if (inflater == NULL) {
        *count = HSP_MIN(wanted, at->unread);
        at->unread -= *count;
        HSP_TRY(hsp_cursor_require(at->cursor, *count, &next));
        memcpy(bytes, next, (size_t)*count);
        return HSP_OK;
    }
    inflater->next_out = (Bytef *)bytes;
    inflater->avail_out = (uInt)wanted;
    while (inflater->avail_out > 0 && !at->ended) {
        if (inflater->avail_in == 0) {
            inflater->avail_in = (uInt)HSP_MIN(at->unread, CHUNK_BYTES);
            at->unread -= inflater->avail_in;
            HSP_TRY(hsp_cursor_require(at->cursor, inflater->avail_in, &next));
            inflater->next_in = (const Bytef *)next;
        }
        const int result = inflate(inflater, Z_NO_FLUSH);
        at->ended = result == Z_STREAM_END;
        if (result != Z_OK && !at->ended) {
            return refuse(inflater->msg ? inflater->msg : "the compressed data ends early");
        }
    }
    *count = wanted - inflater->avail_out;
    return HSP_OK;
}

/* Passes over bytes, or with INT64_MAX over the rest. Up to KEPT_BYTES of the first go to `kept`.
 */
static hsp_status pass(walk *at, int64_t bytes, char *kept) {
    char chunk[CHUNK_BYTES];
    for (int64_t passed = 0, count = 0; passed < bytes; passed += count) {
        HSP_TRY(take_some(at, chunk, HSP_MIN(bytes - passed, CHUNK_BYTES), &count));
        if (count == 0) {
            return bytes == INT64_MAX ? HSP_OK : refuse("a variable ends early");
        }
        if (kept != NULL && passed == 0) {
            memcpy(kept, chunk, (size_t)HSP_MIN(count, KEPT_BYTES));
        }
        at->position += count;
    }
    return HSP_OK;
}

/* Passes over an element, or only over its tag if it is a variable. One of up to 4 bytes may share
 * its tag's 8, and any other is padded to a multiple of 8. */
static hsp_status take_element(walk *at, element *taken) {
    *taken = (element){0};
    HSP_TRY(pass(at, 8, taken->start));
    const int64_t first = hsp_integer_at(at->word, taken->start, 0);
    taken->type = first & 0xffff;
    if (first > 0xffff) {
        taken->bytes = first >> 16;
        memmove(taken->start, taken->start + 4, 4);
        return taken->bytes <= 4 ? HSP_OK : refuse("a tag is impossible");
    }
    taken->bytes = hsp_integer_at(at->word, taken->start, 1);
    return taken->type == MAT_T_MATRIX ? HSP_OK
                                       : pass(at, hsp_round_up(taken->bytes, 8), taken->start);
}

/* Passes over an element that must hold from `least` to `most` numbers, of any type. */
static hsp_status take_numbers(walk *at, double least, double most, element *taken) {
    static const int widths[] = {
        [MAT_T_INT8] = 1,  [MAT_T_UINT8] = 1,  [MAT_T_INT16] = 2,  [MAT_T_UINT16] = 2,
        [MAT_T_INT32] = 4, [MAT_T_UINT32] = 4, [MAT_T_SINGLE] = 4, [MAT_T_DOUBLE] = 8,
        [MAT_T_INT64] = 8, [MAT_T_UINT64] = 8, [MAT_T_UTF8] = 1,   [MAT_T_UTF16] = 2,
        [MAT_T_UTF32] = 4};
    HSP_TRY(take_element(at, taken));
    const int width = taken->type < HSP_COUNT(widths) ? widths[taken->type] : 0;
    const double bytes = (double)taken->bytes;
    const bool fits = width > 0 && bytes >= least * width && bytes <= most * width;
    return fits ? HSP_OK : refuse("a variable's data does not fit its size");
}

/* Gives the number of a structure's fields. Their names have one length, which comes first. */
static hsp_status take_field_names(walk *at, int64_t *fields) {
    element taken;
    HSP_TRY(take_numbers(at, 1, 1, &taken));
    const int64_t length = hsp_integer_at(at->word, taken.start, 0);
    HSP_TRY(take_numbers(at, 0, UINT32_MAX, &taken));
    *fields = length > 0 ? taken.bytes / length : 0;
    return HSP_OK;
}

/* Passes over a variable up to its members, and gives their number. */
static hsp_status take_contents(walk *at, double *members) {
    element taken;
    HSP_TRY(take_numbers(at, 2, 2, &taken));
    const int64_t flags = hsp_integer_at(at->word, taken.start, 0);
    const int64_t class = flags & 0xff;
    if (class == MAT_C_OPAQUE) { /* an object, which has no dimensions */
        return HSP_OK;
    }
    HSP_TRY(take_numbers(at, 2, MOST_DIMENSIONS, &taken));
    double count = 1;
    for (int64_t i = 0; i < taken.bytes / 4; i++) {
        count *= (double)hsp_integer_at(at->word, taken.start, i);
    }
    const double columns = (double)hsp_integer_at(at->word, taken.start, 1);
    HSP_TRY(take_numbers(at, 0, UINT32_MAX, &taken));
    int64_t fields = class == MAT_C_CELL || class == MAT_C_FUNCTION;
    HSP_TRY(class == MAT_C_STRUCT ? take_field_names(at, &fields) : HSP_OK);
    *members = count * (double)fields;
    if (class == MAT_C_SPARSE) { /* rows, the offsets of the columns, and values */
        HSP_TRY(take_numbers(at, 0, UINT32_MAX, &taken));
        HSP_TRY(take_numbers(at, columns + 1, columns + 1, &taken));
    }
    const bool numeric = class >= MAT_C_DOUBLE && class <= MAT_C_UINT64;
    for (int part = 0; (numeric || class == MAT_C_SPARSE) && part <= !!(flags & MAT_F_COMPLEX);
         part++) {
        const hsp_status status =
            take_numbers(at, numeric ? count : 0, numeric ? count : UINT32_MAX, &taken);
        if (class == MAT_C_UINT8 && (flags & MAT_F_LOGICAL) != 0 && taken.type == MAT_T_INT32) {
            return hsp_fail(HSP_ERROR_INPUT,
                            "the file holds a sparse logical matrix, which Octave writes in a form "
                            "of its own; save double() of it, or save with -text");
        }
        HSP_TRY(status);
    }
    return HSP_OK;
}

/* Octave miscounts the bytes of some variables, so those at the top may end early. */
static hsp_status check_variable(walk *at, int depth) {
    element tag;
    HSP_TRY(take_element(at, &tag));
    if (tag.type != MAT_T_MATRIX || depth > DEEPEST) {
        return refuse("a variable is missing, or nested too deeply");
    }
    const int64_t end = at->position + tag.bytes;
    double members = 0;
    HSP_TRY(tag.bytes > 0 ? take_contents(at, &members) : HSP_OK);
    if (members * 8 > (double)tag.bytes || (depth > 0 && at->position > end)) {
        return refuse("a variable's data does not fit its size");
    }
    for (int64_t member = 0; member < (int64_t)members; member++) {
        HSP_TRY(check_variable(at, depth + 1));
    }
    return pass(at, depth > 0 ? end - at->position : INT64_MAX, NULL);
}

static hsp_status check_compressed(walk *at) {
    z_stream inflater = {0};
    if (inflateInit(&inflater) != Z_OK) {
        return hsp_fail(HSP_ERROR_MEMORY, "out of host memory while unpacking");
    }
    at->inflater = &inflater;
    const hsp_status status = check_variable(at, 0);
    at->inflater = NULL;
    inflateEnd(&inflater);
    return status;
}

hsp_status hsp_check_matlab_5(hsp_reader *reader, bool swapped) {
    hsp_cursor *cursor = &reader->cursors[0];
    for (int64_t position = HSP_MATLAB_HEADER_BYTES; position < cursor->stream.size;) {
        walk at = {.cursor = cursor, .word = {'u', 4, swapped}};
        const char *tag;
        HSP_TRY(hsp_reader_place(reader, cursor, position));
        HSP_TRY(hsp_cursor_require(cursor, 8, &tag));
        const bool compressed = hsp_integer_at(at.word, tag, 0) == MAT_T_COMPRESSED;
        const int64_t end = position + 8 + hsp_integer_at(at.word, tag, 1);
        if (end > cursor->stream.size) {
            return refuse("a variable reaches beyond its end");
        }
        HSP_TRY(compressed ? HSP_OK : hsp_reader_place(reader, cursor, position));
        at.unread = end - hsp_cursor_position(cursor);
        HSP_TRY(compressed ? check_compressed(&at) : check_variable(&at, 0));
        position = end;
    }
    return HSP_OK;
}
