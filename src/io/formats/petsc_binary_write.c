#include "io/formats/writers.h"

#include "base/arithmetic.h"
#include "io/formats/petsc_binary.h"

/* Item i is element first + i * stride. */
typedef struct array {
    const void *elements;
    int bytes;
    int64_t first;
    int64_t stride;
} array;

static char *encode_lengths(const void *data, int64_t first, int64_t last, char *bytes) {
    const array *of = data;
    const int64_t *offsets = of->elements;
    for (int64_t row = first; row < last; row++) {
        bytes = hsp_put_integer(bytes, of->bytes, offsets[row + 1] - offsets[row]);
    }
    return bytes;
}

static char *encode_integers(const void *data, int64_t first, int64_t last, char *bytes) {
    const array *of = data;
    for (int64_t i = first; i < last; i++) {
        bytes = hsp_put_integer(bytes, of->bytes, ((const int64_t *)of->elements)[i]);
    }
    return bytes;
}

static char *encode_reals(const void *data, int64_t first, int64_t last, char *bytes) {
    const array *of = data;
    const double *values = of->elements;
    for (int64_t i = first; i < last; i++) {
        bytes = hsp_put_real(bytes, of->bytes, values[of->first + i * of->stride]);
    }
    return bytes;
}

static void write_header(hsp_writer *writer, int index_bytes, const int64_t *words, int count) {
    char header[4 * sizeof(int64_t)];
    const array integers = {.elements = words, .bytes = index_bytes};
    const char *end = encode_integers(&integers, 0, count, header);
    hsp_write_once(writer, header, (size_t)(end - header));
}

void hsp_write_petsc_matrix(hsp_writer *writer, hsp_petsc_widths widths, const hsp_slab *slab,
                            int64_t global_entries) {
    const int64_t words[] = {HSP_PETSC_MAT, slab->global_rows, slab->global_columns,
                             global_entries};
    const array offsets = {.elements = slab->offsets, .bytes = widths.index_bytes};
    const array columns = {.elements = slab->columns, .bytes = widths.index_bytes};
    const array values = {.elements = slab->values, .bytes = widths.value_bytes, .stride = 1};
    write_header(writer, widths.index_bytes, words, HSP_COUNT(words));
    hsp_write_items(writer, encode_lengths, &offsets, slab->rows);
    hsp_write_items(writer, encode_integers, &columns, slab->offsets[slab->rows]);
    hsp_write_items(writer, encode_reals, &values, slab->offsets[slab->rows]);
}

void hsp_write_petsc_vectors(hsp_writer *writer, hsp_petsc_widths widths,
                             const hsp_vector_slab *vectors) {
    const int64_t words[] = {HSP_PETSC_VEC, vectors->global_rows};
    for (int column = 0; column < vectors->k; column++) {
        const array values = {vectors->values, widths.value_bytes, column, vectors->k};
        write_header(writer, widths.index_bytes, words, HSP_COUNT(words));
        hsp_write_items(writer, encode_reals, &values, vectors->rows);
    }
}
