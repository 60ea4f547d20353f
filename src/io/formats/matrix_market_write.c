#include "io/formats/writers.h"

#include "base/arithmetic.h"

#include <inttypes.h>

enum {
    HEADER_BYTES = 128
};

static char *encode_entries(const void *data, int64_t first, int64_t last, char *text) {
    const hsp_slab *slab = data;
    int64_t row = hsp_owner(slab->offsets, (int)slab->rows, first);
    for (int64_t entry = first; entry < last; entry++) {
        while (slab->offsets[row + 1] <= entry) {
            row++;
        }
        text = hsp_print_integer(text, slab->first_row + row + 1, ' ');
        text = hsp_print_integer(text, slab->columns[entry] + 1, ' ');
        text = hsp_print_real(text, slab->values[entry], '\n');
    }
    return text;
}

void hsp_write_market_matrix(hsp_funnel *funnel, const hsp_slab *slab, int64_t global_entries) {
    char header[HEADER_BYTES];
    const int length = snprintf(header, sizeof header,
                                "%%%%MatrixMarket matrix coordinate real general\n"
                                "%" PRId64 " %" PRId64 " %" PRId64 "\n",
                                slab->global_rows, slab->global_columns, global_entries);
    hsp_funnel_header(funnel, header, (size_t)length);
    hsp_funnel_items(funnel, encode_entries, slab, slab->offsets[slab->rows]);
}

typedef struct block_column {
    const hsp_block *block;
    int column;
} block_column;

static char *encode_column(const void *data, int64_t first, int64_t last, char *text) {
    const block_column *of = data;
    for (int64_t row = first; row < last; row++) {
        text = hsp_print_real(text, of->block->values[row * of->block->k + of->column], '\n');
    }
    return text;
}

void hsp_write_market_array_header(hsp_funnel *funnel, int64_t global_rows, int k) {
    char header[HEADER_BYTES];
    const int length =
        snprintf(header, sizeof header,
                 "%%%%MatrixMarket matrix array real general\n%" PRId64 " %d\n", global_rows, k);
    hsp_funnel_header(funnel, header, (size_t)length);
}

void hsp_write_market_vectors(hsp_funnel *funnel, const hsp_block *block) {
    hsp_write_market_array_header(funnel, block->global_rows, block->k);
    for (int column = 0; column < block->k; column++) {
        hsp_funnel_items(funnel, encode_column, &(block_column){block, column}, block->rows);
    }
}
