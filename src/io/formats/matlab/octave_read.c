/* Octave's text format, which its `save` writes by default. Each variable is a header of lines like
 * "# name: A", "# type: matrix" and "# rows: 3", and then its data. A structure or a cell is a
 * header that says how many variables follow as its members. */
#include "io/formats/table.h"

#include "base/arithmetic.h"
#include "io/reader/catalog.h"

#include <string.h>

enum {
    DEEPEST = 64
};

typedef struct variable {
    char name[HSP_ITEM_NAME_SIZE];
    char type[64];
    int64_t rows;
    int64_t columns;
    int64_t entries; /* of a sparse matrix */
    int64_t length;  /* a structure's fields */
    bool by_columns; /* the sizes are under "ndims", and the values one a line */
    bool beyond_two_dimensions;
    hsp_mark start; /* of the data */
    int64_t end;
} variable;

/* A structure or cell whose members are being listed. */
typedef struct container {
    const variable *header;
    int64_t members_left;
    bool listed; /* its members can be named */
} container;

typedef struct octave {
    hsp_table table;
    hsp_catalog catalog;
    container containers[DEEPEST];
    int depth;
} octave;

/* Takes "# KEY:" off the front of a line, if it is there. */
static bool take_key(hsp_span *line, const char *key) {
    hsp_span rest = *line;
    const hsp_span mark = hsp_take_word(&rest);
    if ((!hsp_word_is(mark, "#") && !hsp_word_is(mark, "%")) ||
        !hsp_word_is(hsp_take_word(&rest), key)) {
        return false;
    }
    *line = rest;
    return true;
}

static bool recognises(const hsp_reader *reader, hsp_span head) {
    (void)reader;
    bool named = false;
    for (hsp_span line; (line = hsp_take_line(&head)).first != NULL;) {
        if (hsp_count_words(hsp_strip_comment(line)) > 0) {
            break;
        }
        if (named && take_key(&line, "type:")) {
            return true;
        }
        named |= take_key(&line, "name:");
    }
    return false;
}

static bool type_has(const variable *header, const char *word) {
    return strstr(header->type, word) != NULL;
}

static hsp_status read_dimensions(hsp_reader *reader, variable *header) {
    hsp_span line;
    HSP_TRY(hsp_reader_content_line(reader, &line));
    header->by_columns = true;
    header->beyond_two_dimensions = hsp_count_words(line) > 2;
    HSP_TRY(hsp_read_sizes(hsp_take_word(&line), 1, 1, "ROWS COLUMNS", &header->rows));
    do { /* the later dimensions count as columns */
        int64_t size = 0;
        HSP_TRY(hsp_read_sizes(hsp_take_word(&line), 1, 1, "ROWS COLUMNS", &size));
        header->columns = (int64_t)HSP_MIN((double)header->columns * (double)size, 0x1p53);
    } while (hsp_count_words(line) > 0);
    return HSP_OK;
}

/* Heeds a line that may belong to the variable's header. The data starts after the last such. */
static hsp_status read_key(hsp_reader *reader, hsp_span line, variable *header) {
    hsp_cursor *cursor = &reader->cursors[0];
    if (take_key(&line, "type:")) {
        snprintf(header->type, sizeof header->type, "%s", hsp_excerpt_of(line).text);
    } else if (take_key(&line, "rows:")) {
        HSP_TRY(hsp_read_sizes(line, 1, 1, "# rows: ROWS", &header->rows));
    } else if (take_key(&line, "columns:")) {
        HSP_TRY(hsp_read_sizes(line, 1, 1, "# columns: COLUMNS", &header->columns));
    } else if (take_key(&line, "nnz:")) {
        HSP_TRY(hsp_read_sizes(line, 1, 1, "# nnz: ENTRIES", &header->entries));
    } else if (take_key(&line, "size:")) {
        HSP_TRY(hsp_read_sizes(line, 1, 1, "# size: ROWS", &header->rows));
        header->columns = header->rows;
    } else if (take_key(&line, "ndims:")) {
        HSP_TRY(read_dimensions(reader, header));
    } else if (take_key(&line, "length:")) {
        HSP_TRY(hsp_read_sizes(line, 1, 1, "# length: LENGTH", &header->length));
        if (type_has(header, "string")) { /* which could hold anything */
            HSP_TRY(hsp_cursor_seek(cursor, hsp_cursor_position(cursor) + header->length));
        }
    } else {
        return HSP_OK;
    }
    header->start = hsp_reader_mark(reader);
    return HSP_OK;
}

static const char *refusal_of(const variable *header) {
    if (type_has(header, "complex")) {
        return HSP_COMPLEX_REFUSAL;
    }
    if (type_has(header, "range") || type_has(header, "permutation")) {
        return "a range or a permutation is not read; save full() of it";
    }
    return header->beyond_two_dimensions ? HSP_DIMENSIONS_REFUSAL : NULL;
}

/* Adds a variable whose header has been read to the catalog, or else to the containers. */
static hsp_status list_variable(hsp_reader *reader, variable *header) {
    octave *state = reader->state;
    while (state->depth > 0 && state->containers[state->depth - 1].members_left == 0) {
        state->depth--;
    }
    hsp_item item = {
        "", header->rows, header->columns, type_has(header, "sparse"), refusal_of(header), header};
    container *parent = state->depth > 0 ? &state->containers[state->depth - 1] : NULL;
    const int length =
        snprintf(item.name, sizeof item.name, "%s%s%s", parent ? parent->header->name : "",
                 parent ? "." : "", header->name);
    const bool listed = (parent == NULL || parent->listed) && length < HSP_ITEM_NAME_SIZE;
    memcpy(header->name, item.name, sizeof item.name);
    if (parent != NULL) {
        parent->members_left--;
    }
    if (type_has(header, "struct") || type_has(header, "cell") || type_has(header, "class")) {
        if (state->depth == DEEPEST) {
            return hsp_fail(HSP_ERROR_INPUT,
                            "the variables are nested too deeply; save the one you need by itself");
        }
        const double cells = HSP_MIN((double)header->rows * (double)header->columns, 0x1p53);
        state->containers[state->depth++] =
            (container){header, type_has(header, "cell") ? (int64_t)cells : header->length,
                        listed && type_has(header, "scalar")};
        return HSP_OK;
    }
    const bool numeric =
        type_has(header, "matrix") || type_has(header, "scalar") || type_has(header, "range");
    return listed && numeric ? hsp_catalog_add(reader, &state->catalog, &item) : HSP_OK;
}

static hsp_status list_variables(hsp_reader *reader) {
    variable *header = NULL;
    for (;;) {
        const int64_t position = hsp_reader_mark(reader).position;
        hsp_span line;
        HSP_TRY(hsp_reader_line(reader, &reader->cursors[0], &line));
        if (line.first != NULL && !take_key(&line, "name:")) {
            HSP_TRY(header ? read_key(reader, line, header) : HSP_OK);
            continue;
        }
        if (header != NULL) {
            header->end = position;
            HSP_TRY(list_variable(reader, header));
        }
        if (line.first == NULL) {
            return HSP_OK;
        }
        header = HSP_ARRAY(&reader->arena, variable, 1);
        HSP_TRY(header ? HSP_OK : HSP_ERROR_MEMORY);
        *header = (variable){.rows = 1, .columns = 1};
        const hsp_span name = hsp_take_word(&line);
        snprintf(header->name, sizeof header->name, "%.*s", (int)hsp_span_length(name), name.first);
    }
}

static hsp_status begin_chosen(hsp_reader *reader) {
    octave *state = reader->state;
    const variable *header = state->catalog.chosen->details;
    hsp_shape *shape = &reader->shape;
    hsp_table *table = &state->table;
    *table = (hsp_table){.values = HSP_ANY_COUNT,
                         .remedy = "write a row, a column and a value on each line",
                         .end = header->end};
    hsp_set_dense_shape(shape, header->rows, header->columns,
                        header->by_columns ? HSP_BY_COLUMNS : HSP_BY_ROWS);
    if (type_has(header, "sparse")) {
        *shape = (hsp_shape){
            .rows = header->rows, .columns = header->columns, .entries = header->entries};
        table->indices = 2;
        table->values = 1;
    } else if (type_has(header, "diagonal")) {
        shape->order = HSP_INDEXED;
        shape->entries = HSP_MIN(header->rows, header->columns);
        table->block = 1;
    }
    reader->size_line = header->start.line;
    return hsp_reader_go_to(reader, header->start);
}

static hsp_status open_octave(hsp_reader *reader) {
    HSP_TRY(hsp_reader_allow_return(reader));
    HSP_TRY(hsp_reader_make_state(reader, sizeof(octave)));
    HSP_TRY(list_variables(reader));
    reader->line = 0;
    HSP_TRY(hsp_catalog_choose(reader, &((octave *)reader->state)->catalog));
    return begin_chosen(reader);
}

static hsp_status find_rhs(hsp_reader *reader, bool *found) {
    *found = hsp_catalog_choose_rhs(reader, &((octave *)reader->state)->catalog);
    return *found ? begin_chosen(reader) : HSP_OK;
}

const hsp_file_format hsp_octave_text = {
    .has_choices = true,
    .recognises = recognises,
    .open = open_octave,
    .next = hsp_table_next,
    .find_rhs = find_rhs,
};
