#include "io/formats/writers.h"

static char *encode_elements(const void *data, int64_t first, int64_t last, char *text) {
    const hsp_block *block = data;
    for (int64_t element = first; element < last; element++) {
        const bool ends_row = (element + 1) % block->k == 0;
        text = hsp_print_real(text, block->values[element], ends_row ? '\n' : ' ');
    }
    return text;
}

void hsp_write_plain_vectors(hsp_funnel *funnel, const hsp_block *block) {
    hsp_funnel_items(funnel, encode_elements, block, block->rows * block->k);
}
