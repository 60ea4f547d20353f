/* Writes in this machine's byte order, which the header states. */
#include "io/formats/writers.h"

#include "base/arithmetic.h"
#include "io/formats/numpy/header.h"

#include <endian.h>
#include <inttypes.h>
#include <string.h>

enum {
    PREAMBLE_BYTES = 10,
    HEADER_BYTES = 128 /* with the preamble; NumPy pads to a multiple of 64 */
};

/* An array of up to two dimensions, of which this rank has `count` elements. */
typedef struct array {
    const char *member; /* NULL outside an archive */
    char kind;
    int bytes;
    int dimensions;
    int64_t sizes[2];
    const void *elements; /* doubles, int64_t or characters, by the kind */
    int64_t count;
    int64_t addend; /* for each integer */
} array;

static char *encode_elements(const void *data, int64_t first, int64_t last, char *bytes) {
    const array *of = data;
    if (of->kind != 'i') {
        const size_t length = (size_t)((last - first) * of->bytes);
        return mempcpy(bytes, (const char *)of->elements + first * of->bytes, length);
    }
    for (int64_t i = first; i < last; i++) {
        const int64_t wide = ((const int64_t *)of->elements)[i] + of->addend;
        const int32_t narrow = (int32_t)wide;
        bytes = of->bytes == 8 ? mempcpy(bytes, &wide, 8) : mempcpy(bytes, &narrow, 4);
    }
    return bytes;
}

static void write_array(hsp_writer *writer, array of) {
    char sizes[48] = "";
    int64_t bytes = of.bytes;
    for (int i = 0; i < of.dimensions; i++) {
        const size_t used = strlen(sizes);
        snprintf(sizes + used, sizeof sizes - used, i == 0 ? "%" PRId64 "," : " %" PRId64,
                 of.sizes[i]);
        bytes *= of.sizes[i];
    }
    const char native = BYTE_ORDER == LITTLE_ENDIAN ? '<' : '>';
    char header[HEADER_BYTES] = HSP_NUMPY_SIGNATURE "\1\0"; /* version 1.0 */
    header[PREAMBLE_BYTES - 2] = HEADER_BYTES - PREAMBLE_BYTES;
    const int used =
        PREAMBLE_BYTES + snprintf(header + PREAMBLE_BYTES, sizeof header - PREAMBLE_BYTES,
                                  "{'descr': '%c%c%d', 'fortran_order': False, 'shape': (%s), }",
                                  of.kind == 'S' ? '|' : native, of.kind, of.bytes, sizes);
    memset(header + used, ' ', sizeof header - (size_t)used);
    header[HEADER_BYTES - 1] = '\n';
    if (of.member != NULL) {
        hsp_begin_member(writer, of.member, HEADER_BYTES + bytes);
    }
    hsp_write_once(writer, header, sizeof header);
    hsp_write_items(writer, encode_elements, &of, of.count);
}

void hsp_write_numpy_vectors(hsp_writer *writer, const char *member,
                             const hsp_vector_slab *vectors) {
    write_array(writer, (array){member,
                                'f',
                                8,
                                vectors->k == 1 ? 1 : 2,
                                {vectors->global_rows, vectors->k},
                                vectors->values,
                                vectors->rows * vectors->k,
                                0});
}

void hsp_write_scipy_matrix(hsp_writer *writer, const hsp_slab *slab, int64_t global_entries) {
    const int64_t entries = slab->offsets[slab->rows];
    const int64_t before = hsp_team_sum_before(writer->team, entries);
    const int64_t shape[] = {slab->global_rows, slab->global_columns};
    const int width = HSP_MAX(HSP_MAX(shape[0], shape[1]), global_entries) > INT32_MAX ? 8 : 4;
    /* Rank 0 writes what all ranks have, and the first offset. */
    const int64_t first_rank = writer->team->rank == 0;
    const array arrays[] = {
        {"format.npy", 'S', 3, 0, {0}, "csr", first_rank, 0},
        {"shape.npy", 'i', 8, 1, {2}, shape, 2 * first_rank, 0},
        {"indptr.npy",
         'i',
         width,
         1,
         {shape[0] + 1},
         slab->offsets + 1 - first_rank,
         slab->rows + first_rank,
         before},
        {"indices.npy", 'i', width, 1, {global_entries}, slab->columns, entries, 0},
        {"data.npy", 'f', 8, 1, {global_entries}, slab->values, entries, 0},
    };
    for (int i = 0; i < HSP_COUNT(arrays); i++) {
        write_array(writer, arrays[i]);
    }
}
