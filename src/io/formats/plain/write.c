#include "io/formats/writers.h"

#include "base/arithmetic.h"

#include <string.h>

/* Beside commas, a whole number gets a point. Otherwise "1,5" could be taken for one number. */
static char *print_value(char *text, double value, char separator, char after) {
    char *end = hsp_print_real(text, value, after);
    if (separator == ',' && text + strspn(text, "-0123456789") == end - 1) {
        end = mempcpy(end - 1, (const char[]){'.', '0', after}, 3);
    }
    return end;
}

typedef struct text_table {
    const void *rows; /* a slab of either kind */
    char separator;
} text_table;

static char *encode_elements(const void *data, int64_t first, int64_t last, char *text) {
    const text_table *table = data;
    const hsp_vector_slab *vectors = table->rows;
    for (int64_t element = first; element < last; element++) {
        const bool ends_row = (element + 1) % vectors->k == 0;
        text = print_value(text, vectors->values[element], table->separator,
                           (char)(ends_row ? '\n' : table->separator));
    }
    return text;
}

void hsp_write_plain_vectors(hsp_writer *writer, char separator, const hsp_vector_slab *vectors) {
    hsp_write_items(writer, encode_elements, &(text_table){vectors, separator},
                    vectors->rows * vectors->k);
}

static char *encode_entries(const void *data, int64_t first, int64_t last, char *text) {
    const text_table *table = data;
    const hsp_slab *slab = table->rows;
    int64_t row = hsp_owner(slab->offsets, (int)slab->rows, first);
    for (int64_t entry = first; entry < last; entry++) {
        while (slab->offsets[row + 1] <= entry) {
            row++;
        }
        text = hsp_print_integer(text, slab->first_row + row + 1, table->separator);
        text = hsp_print_integer(text, slab->columns[entry] + 1, table->separator);
        text = print_value(text, slab->values[entry], table->separator, '\n');
    }
    return text;
}

void hsp_write_entries(hsp_writer *writer, char separator, const hsp_slab *slab) {
    hsp_write_items(writer, encode_entries, &(text_table){slab, separator},
                    slab->offsets[slab->rows]);
}

void hsp_write_triplets(hsp_writer *writer, char separator, const hsp_slab *slab) {
    hsp_write_entries(writer, separator, slab);
    const int64_t last = slab->offsets[slab->rows] - 1;
    const bool has_corner = slab->rows > 0 && slab->first_row + slab->rows == slab->global_rows &&
                            slab->offsets[slab->rows - 1] <= last &&
                            slab->columns[last] == slab->global_columns - 1 &&
                            slab->values[last] != 0;
    if (hsp_team_all(writer->team, !has_corner)) {
        char line[HSP_ITEM_BYTES];
        char *end = hsp_print_integer(line, slab->global_rows, separator);
        end = hsp_print_integer(end, slab->global_columns, separator);
        end = print_value(end, 0, separator, '\n');
        hsp_write_once(writer, line, (size_t)(end - line));
    }
}
