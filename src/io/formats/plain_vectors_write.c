#include "io/formats/writers.h"

static char *encode_elements(const void *data, int64_t first, int64_t last, char *text) {
    const hsp_vector_slab *vectors = data;
    for (int64_t element = first; element < last; element++) {
        const bool ends_row = (element + 1) % vectors->k == 0;
        text = hsp_print_real(text, vectors->values[element], ends_row ? '\n' : ' ');
    }
    return text;
}

void hsp_write_plain_vectors(hsp_writer *writer, const hsp_vector_slab *vectors) {
    hsp_write_items(writer, encode_elements, vectors, vectors->rows * vectors->k);
}
