#include "io/formats/market_system.h"

#include "base/arithmetic.h"
#include "io/reader/catalog.h"

#include <inttypes.h>

static const char *const section_names[] = {"the diagonal", "b", "x"};

hsp_status hsp_read_amgx_comment(hsp_span line, hsp_market_system *system) {
    static const char *const keywords[] = {"diagonal", "rhs", "solution"};
    hsp_span word = hsp_take_word(&line);
    if (!hsp_word_is(word, "%%amgx") && !hsp_word_is(word, "%%nvamg")) {
        return HSP_OK;
    }
    system->from_amgx = true;
    while (hsp_span_length(word = hsp_take_word(&line)) > 0) {
        for (int kind = 0; kind < HSP_SECTIONS; kind++) {
            system->sections[kind].present |= hsp_word_is(word, keywords[kind]);
        }
        if (hsp_word_is(word, "base0")) {
            system->table.shifts[0] = 1;
            system->table.shifts[1] = 1;
            system->table.range_remedy = "correct it or the size line, or remove base0";
        } else if (hsp_is_digit(*word.first)) {
            HSP_TRY(hsp_word_to_integer(word, &system->block_sizes[1]));
            system->block_sizes[0] = system->block_sizes[system->block_sizes[0] == 0];
        }
    }
    return HSP_OK;
}

hsp_status hsp_read_lis_flags(const int64_t flags[3], hsp_market_system *system) {
    if (flags[0] > 1 || flags[1] > 1 || flags[2] != 0 || system->from_amgx) {
        return hsp_fail(HSP_ERROR_INPUT,
                        "the numbers after the sizes are not Lis's flags for text; write \"ROWS "
                        "COLUMNS ENTRIES\", and for Lis add 1 or 0 for b and for x");
    }
    system->from_lis = true;
    system->sections[HSP_SECTION_RHS].present = flags[0] != 0;
    system->sections[HSP_SECTION_GUESS].present = flags[1] != 0;
    return HSP_OK;
}

/* Passes over whole lines until they have held `wanted` numbers, or the file ends. */
static hsp_status pass_numbers(hsp_reader *reader, int64_t wanted, int64_t *passed) {
    hsp_span line = {"", ""};
    for (*passed = 0; *passed < wanted && line.first != NULL; *passed += hsp_count_words(line)) {
        HSP_TRY(hsp_reader_content_line(reader, &line));
    }
    return HSP_OK;
}

static hsp_status pass_entries(hsp_reader *reader) {
    for (int64_t passed = 0; passed < reader->shape.entries;) {
        hsp_span line;
        HSP_TRY(hsp_reader_line(reader, &reader->cursors[0], &line));
        if (line.first == NULL) {
            return hsp_fail(HSP_ERROR_INPUT,
                            "the file ends within the %" PRId64 " entries that line %" PRId64
                            " promises; correct that line or, if it is truncated, copy it again",
                            reader->shape.entries, reader->size_line);
        }
        passed += hsp_count_words(hsp_strip_comment(hsp_take_word(&line)));
    }
    return HSP_OK;
}

static int64_t numbers_in(const hsp_market_system *system, int kind) {
    const int64_t per_row =
        kind == HSP_SECTION_DIAGONAL ? system->block_sizes[0] : 1 + system->from_lis;
    return system->sections[kind].present ? system->order * per_row : 0;
}

/* Only the count of all that follows the entries tells whether the vectors have their lengths. */
static hsp_status count_rest(hsp_reader *reader, bool *with_lengths) {
    const hsp_market_system *system = reader->state;
    int64_t expected = 0;
    int vectors = 0;
    for (int kind = 0; kind < HSP_SECTIONS; kind++) {
        expected += numbers_in(system, kind);
        vectors += kind != HSP_SECTION_DIAGONAL && system->sections[kind].present;
    }
    int64_t found;
    HSP_TRY(pass_numbers(reader, INT64_MAX, &found));
    *with_lengths = system->from_amgx && found == expected + vectors;
    if (found != expected && !*with_lengths) {
        return hsp_fail(HSP_ERROR_INPUT,
                        "%" PRId64 " numbers follow the %" PRId64 " entries, and the header "
                        "announces %" PRId64 "%s; correct the header or, if the file is "
                        "truncated, copy it again",
                        found, reader->shape.entries, expected,
                        system->from_amgx && vectors > 0 ? " and each vector's length" : "");
    }
    return HSP_OK;
}

static hsp_status pass_length(hsp_reader *reader, int kind) {
    const hsp_market_system *system = reader->state;
    hsp_span line;
    int64_t length = 0;
    HSP_TRY(hsp_reader_content_line(reader, &line));
    HSP_TRY(hsp_read_sizes(line, 1, 1, "LENGTH", &length));
    if (length != system->order && length != system->order / system->block_sizes[0]) {
        return hsp_fail(HSP_ERROR_INPUT,
                        "the length of %s is %" PRId64 ", and the matrix needs %" PRId64
                        "; correct it",
                        section_names[kind], length, system->order);
    }
    return HSP_OK;
}

static hsp_status find_sections(hsp_reader *reader) {
    hsp_market_system *system = reader->state;
    HSP_TRY(pass_entries(reader));
    const hsp_mark rest = hsp_reader_mark(reader);
    system->table.end = rest.position;
    bool with_lengths;
    HSP_TRY(count_rest(reader, &with_lengths));
    HSP_TRY(hsp_reader_go_to(reader, rest));
    for (int kind = 0; kind < HSP_SECTIONS; kind++) {
        hsp_section *section = &system->sections[kind];
        if (section->present && with_lengths && kind != HSP_SECTION_DIAGONAL) {
            HSP_TRY(pass_length(reader, kind));
        }
        int64_t passed;
        section->start = hsp_reader_mark(reader);
        HSP_TRY(pass_numbers(reader, numbers_in(system, kind), &passed));
        section->end = hsp_reader_mark(reader).position;
        if (passed != numbers_in(system, kind)) {
            return hsp_fail(HSP_ERROR_INPUT, "%s ends within this line; break the line there",
                            section_names[kind]);
        }
    }
    return HSP_OK;
}

static hsp_status begin_section(hsp_reader *reader, int kind, bool *found) {
    hsp_market_system *system = reader->state;
    const hsp_section *section = &system->sections[kind];
    *found = section->present;
    if (!section->present) {
        return HSP_OK;
    }
    const bool diagonal = kind == HSP_SECTION_DIAGONAL;
    system->table = (hsp_table){.indices = system->from_lis,
                                .values = system->from_lis ? 1 : HSP_ANY_COUNT,
                                .remedy = "write an index and a value on each line of a vector",
                                .end = section->end,
                                .block = diagonal ? system->block_sizes[0] : 0};
    if (!diagonal) {
        reader->shape = (hsp_shape){.counted = true, .distinct = true};
        hsp_set_dense_shape(&reader->shape, system->order, 1,
                            system->from_lis ? HSP_INDEXED : HSP_BY_COLUMNS);
    }
    reader->done = false;
    return hsp_reader_go_to(reader, section->start);
}

/* Gives the kind of the section that is wanted, or the diagonal's for the matrix. */
static hsp_status choose(hsp_reader *reader, int *kind) {
    hsp_market_system *system = reader->state;
    hsp_catalog catalog = {0};
    const hsp_item matrix = {"A",  reader->shape.rows, reader->shape.columns, true,
                             NULL, system->sections};
    HSP_TRY(hsp_catalog_add(reader, &catalog, &matrix));
    for (int vector = HSP_SECTION_RHS; vector < HSP_SECTIONS; vector++) {
        hsp_item item = {.rows = system->order, .columns = 1, .details = &system->sections[vector]};
        item.name[0] = section_names[vector][0];
        const bool wanted = reader->length != HSP_ANY_MATRIX && system->sections[vector].present;
        HSP_TRY(wanted ? hsp_catalog_add(reader, &catalog, &item) : HSP_OK);
    }
    HSP_TRY(hsp_catalog_choose(reader, &catalog));
    *kind = (int)((const hsp_section *)catalog.chosen->details - system->sections);
    return HSP_OK;
}

static hsp_status check_header(const hsp_reader *reader) {
    const hsp_market_system *system = reader->state;
    const int64_t *block = system->block_sizes;
    if (system->table.indices != 2 || system->order != reader->shape.columns) {
        return hsp_fail(HSP_ERROR_INPUT, "only a square coordinate matrix can be followed by a "
                                         "diagonal, b or x; correct the header");
    }
    if (system->sections[HSP_SECTION_DIAGONAL].present &&
        (block[0] != HSP_MAX(block[1], 1) || system->order % block[0] != 0 ||
         (double)system->order * (double)block[0] > 0x1p53 || reader->shape.symmetry == HSP_SKEW)) {
        return hsp_fail(HSP_ERROR_INPUT, "a separate diagonal needs square blocks that divide the "
                                         "matrix, and no skew symmetry; correct the header");
    }
    return HSP_OK;
}

hsp_status hsp_open_market_system(hsp_reader *reader) {
    hsp_market_system *system = reader->state;
    const hsp_section *sections = system->sections;
    system->order = reader->shape.rows;
    system->block_sizes[0] = HSP_MAX(system->block_sizes[0], 1);
    int kind;
    HSP_TRY(choose(reader, &kind));
    if (!sections[HSP_SECTION_DIAGONAL].present && !sections[HSP_SECTION_RHS].present &&
        !sections[HSP_SECTION_GUESS].present) {
        return HSP_OK;
    }
    HSP_TRY(check_header(reader));
    HSP_TRY(hsp_reader_allow_return(reader));
    const hsp_mark entries = hsp_reader_mark(reader);
    HSP_TRY(find_sections(reader));
    if (kind != HSP_SECTION_DIAGONAL) {
        return begin_section(reader, kind, &(bool){false});
    }
    reader->shape.entries += numbers_in(system, HSP_SECTION_DIAGONAL);
    reader->shape.splittable = false;
    reader->shape.counted = true;
    return hsp_reader_go_to(reader, entries);
}

hsp_status hsp_market_system_next(hsp_reader *reader, hsp_entries *batch) {
    const hsp_market_system *system = reader->state;
    HSP_TRY(hsp_table_next(reader, batch));
    const bool after_entries = reader->done && system->table.indices == 2;
    return after_entries ? begin_section(reader, HSP_SECTION_DIAGONAL, &(bool){false}) : HSP_OK;
}

hsp_status hsp_market_system_rhs(hsp_reader *reader, bool *found) {
    return begin_section(reader, HSP_SECTION_RHS, found);
}

hsp_status hsp_market_system_guess(hsp_reader *reader, bool *found) {
    return begin_section(reader, HSP_SECTION_GUESS, found);
}
