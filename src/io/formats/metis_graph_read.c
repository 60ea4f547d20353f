/* A METIS graph, as its adjacency matrix: a header, then each vertex's neighbours on a line. Edge
 * weights become the values, and the sizes and weights of vertices are passed over. */
#include "io/reader/file_format.h"

#include "base/arithmetic.h"

#include <inttypes.h>
#include <string.h>

typedef struct graph {
    int64_t leading; /* numbers before a vertex's neighbours */
    bool weighted;
    int64_t vertex; /* the next one */
    int64_t neighbours;
} graph;

static bool take_suffix(hsp_span *name, const char *suffix) {
    const int64_t length = (int64_t)strlen(suffix);
    const bool found = hsp_span_length(*name) >= length &&
                       hsp_word_is((hsp_span){name->last - length, name->last}, suffix);
    name->last -= found ? length : 0;
    return found;
}

static bool recognises(const hsp_reader *reader, hsp_span head) {
    (void)head;
    static const char *const packings[] = {".gz", ".bz2", ".xz", ".zst"};
    const char *path = reader->member[0] != '\0' ? reader->member : reader->path;
    hsp_span name = {path, path + strlen(path)};
    for (int i = 0; i < HSP_COUNT(packings); i++) {
        take_suffix(&name, packings[i]);
    }
    return take_suffix(&name, ".graph") || take_suffix(&name, ".mgraph") ||
           take_suffix(&name, ".metis");
}

static hsp_status open_graph(hsp_reader *reader) {
    hsp_span line;
    HSP_TRY(hsp_reader_content_line(reader, &line));
    reader->size_line = reader->line;
    int64_t header[4] = {0, 0, 0, 1};
    HSP_TRY(hsp_read_sizes(line, 2, 4, "VERTICES EDGES [FORMAT [WEIGHTS]]", header));
    const int64_t sizes = header[2] / 100;
    const int64_t vertex_weights = header[2] / 10 % 10;
    const int64_t edge_weights = header[2] % 10;
    if (sizes > 1 || vertex_weights > 1 || edge_weights > 1) {
        return hsp_fail(HSP_ERROR_INPUT,
                        "%" PRId64 " is not a METIS format; write up to three digits, each 0 or 1",
                        header[2]);
    }
    reader->shape = (hsp_shape){.rows = header[0], .columns = header[0], .entries = 2 * header[1]};
    HSP_TRY(hsp_reader_make_state(reader, sizeof(graph)));
    *(graph *)reader->state = (graph){.leading = sizes + vertex_weights * HSP_MAX(header[3], 1),
                                      .weighted = edge_weights};
    return HSP_OK;
}

static hsp_status read_vertex(hsp_reader *reader, hsp_span line, hsp_entries *batch) {
    graph *state = reader->state;
    const int64_t words = hsp_count_words(line) - state->leading;
    if (words < 0 || (state->weighted && words % 2 != 0)) {
        return hsp_fail(HSP_ERROR_INPUT, "a weight is missing; add it, or correct the format "
                                         "number in the header");
    }
    for (int64_t i = 0; i < state->leading; i++) {
        double ignored;
        HSP_TRY(hsp_word_to_real(hsp_take_word(&line), &ignored));
    }
    const int64_t neighbours = state->weighted ? words / 2 : words;
    HSP_TRY(hsp_entries_reserve(batch, neighbours));
    for (int64_t i = 0; i < neighbours; i++) {
        hsp_entry entry = {.row = state->vertex, .value = 1};
        const hsp_span word = hsp_take_word(&line);
        HSP_TRY(hsp_word_to_index(word, reader->shape.rows, "vertex", &entry.column));
        HSP_TRY(state->weighted ? hsp_word_to_real(hsp_take_word(&line), &entry.value) : HSP_OK);
        batch->items[batch->count++] = entry;
    }
    state->vertex++;
    state->neighbours += neighbours;
    return HSP_OK;
}

/* Editors drop the empty lines of isolated vertices at the end, so only the edges are counted. */
static hsp_status finish(hsp_reader *reader) {
    const graph *state = reader->state;
    reader->done = true;
    if (state->neighbours != reader->shape.entries) {
        return hsp_fail(HSP_ERROR_INPUT,
                        "too %s entries: the file lists %" PRId64 " neighbours, and the %" PRId64
                        " edges of line %" PRId64 " make %" PRId64
                        "; list each edge at both ends, or correct that line",
                        state->neighbours < reader->shape.entries ? "few" : "many",
                        state->neighbours, reader->shape.entries / 2, reader->size_line,
                        reader->shape.entries);
    }
    return HSP_OK;
}

static hsp_status next_vertices(hsp_reader *reader, hsp_entries *batch) {
    const graph *state = reader->state;
    for (int64_t bytes = 0; bytes < reader->step;) {
        hsp_span line;
        HSP_TRY(hsp_reader_line(reader, &reader->cursors[0], &line));
        if (line.first == NULL) {
            return finish(reader);
        }
        bytes += hsp_span_length(line) + 1;
        const hsp_span content = hsp_strip_comment(line);
        const bool empty = hsp_count_words(content) == 0;
        const bool past_end = state->vertex == reader->shape.rows;
        if (empty && (content.last < line.last || past_end || state->leading > 0)) {
            continue;
        }
        if (past_end) {
            return hsp_fail(HSP_ERROR_INPUT,
                            "the file has more than the %" PRId64 " vertices of line %" PRId64
                            ", with an empty line counting as one; correct either",
                            reader->shape.rows, reader->size_line);
        }
        HSP_TRY(read_vertex(reader, content, batch));
    }
    return HSP_OK;
}

const hsp_file_format hsp_metis_graph = {
    .recognises = recognises,
    .open = open_graph,
    .next = next_vertices,
};
