#include "io/formats/writers.h"

#include <inttypes.h>

enum {
    HEADER_BYTES = 128
};

void hsp_write_market_matrix(hsp_writer *writer, const hsp_slab *slab, int64_t global_entries) {
    char header[HEADER_BYTES];
    const int length = snprintf(header, sizeof header,
                                "%%%%MatrixMarket matrix coordinate real general\n"
                                "%" PRId64 " %" PRId64 " %" PRId64 "\n",
                                slab->global_rows, slab->global_columns, global_entries);
    hsp_write_once(writer, header, (size_t)length);
    hsp_write_entries(writer, ' ', slab);
}

typedef struct vector_column {
    const hsp_vector_slab *vectors;
    int column;
} vector_column;

static char *encode_column(const void *data, int64_t first, int64_t last, char *text) {
    const vector_column *of = data;
    for (int64_t row = first; row < last; row++) {
        text = hsp_print_real(text, of->vectors->values[row * of->vectors->k + of->column], '\n');
    }
    return text;
}

void hsp_write_market_array_header(hsp_writer *writer, int64_t global_rows, int k) {
    char header[HEADER_BYTES];
    const int length =
        snprintf(header, sizeof header,
                 "%%%%MatrixMarket matrix array real general\n%" PRId64 " %d\n", global_rows, k);
    hsp_write_once(writer, header, (size_t)length);
}

void hsp_write_market_vectors(hsp_writer *writer, const hsp_vector_slab *vectors) {
    hsp_write_market_array_header(writer, vectors->global_rows, vectors->k);
    for (int column = 0; column < vectors->k; column++) {
        hsp_write_items(writer, encode_column, &(vector_column){vectors, column}, vectors->rows);
    }
}
