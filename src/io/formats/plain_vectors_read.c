/* Vectors as plain text: a row a line, a vector a column, and no header. */
#include "io/formats/table.h"

static bool recognises(const hsp_reader *reader, hsp_span head) {
    (void)head;
    return reader->length != HSP_ANY_MATRIX;
}

/* The first row gives the number of vectors. Their length is taken on trust, and counted later. */
static hsp_status open_plain(hsp_reader *reader) {
    hsp_cursor *cursor = &reader->cursors[0];
    hsp_span line;
    HSP_TRY(hsp_reader_content_line(reader, &line));
    if (line.first == NULL) {
        return hsp_fail(HSP_ERROR_INPUT, "the file holds no numbers; write one row a line");
    }
    const int64_t vectors = hsp_count_words(line);
    cursor->next = line.first - cursor->buffer; /* the table reads this line again */
    reader->line--;
    hsp_set_dense_shape(&reader->shape, reader->length, vectors, HSP_BY_ROWS);
    reader->shape.splittable = true;
    HSP_TRY(hsp_reader_make_state(reader, sizeof(hsp_table)));
    *(hsp_table *)reader->state = (hsp_table){
        .values = vectors,
        .remedy = "give every row as many as the first or, if this is Matrix Market, add the "
                  "missing banner",
    };
    return HSP_OK;
}

const hsp_file_format hsp_plain_vectors = {
    .recognises = recognises,
    .open = open_plain,
    .next = hsp_table_next,
    .split = hsp_table_split,
};
