#include "io/reader/catalog.h"

#include <inttypes.h>
#include <string.h>

enum {
    MOST_ITEMS = 100000,
    LISTED_BYTES = 400 /* so that the remedy still fits in the message */
};

hsp_status hsp_catalog_add(hsp_reader *reader, hsp_catalog *catalog, const hsp_item *item) {
    if (catalog->count == MOST_ITEMS) {
        return hsp_fail(HSP_ERROR_INPUT,
                        "the file holds more than %d arrays; save the one you "
                        "need by itself",
                        MOST_ITEMS);
    }
    const int64_t count = catalog->count;
    if ((count & (count - 1)) == 0) { /* the room doubles at each power of two */
        hsp_item *items =
            hsp_arena_resize(&reader->arena, catalog->items, 2 * count + 1, sizeof *items);
        HSP_TRY(items ? HSP_OK : HSP_ERROR_MEMORY);
        catalog->items = items;
    }
    catalog->items[catalog->count++] = *item;
    return HSP_OK;
}

const hsp_item *hsp_catalog_find(const hsp_catalog *catalog, const char *name) {
    for (int i = 0; i < catalog->count; i++) {
        if (strcmp(catalog->items[i].name, name) == 0) {
            return &catalog->items[i];
        }
    }
    return NULL;
}

static bool has_length(const hsp_item *item, int64_t length) {
    return (item->rows == length && item->columns > 0) ||
           (item->rows == 1 && item->columns == length);
}

/* How well an item suits, from 0 for not at all. The candidates are the items that suit best. */
static int suitability(const hsp_item *item, int64_t length) {
    const bool square = item->rows == item->columns;
    if (length != HSP_ANY_MATRIX) {
        return !has_length(item, length) ? 0 : square && length > 1 ? 1 : 2;
    }
    if (strcmp(item->name, "Problem.A") == 0) { /* as the SuiteSparse collection names it */
        return 3;
    }
    return item->rows <= 1 || item->columns <= 1 ? 0 : square || item->sparse ? 2 : 1;
}

typedef struct listing {
    char text[LISTED_BYTES + HSP_ITEM_NAME_SIZE + 80];
} listing;

static listing list_items(const hsp_catalog *catalog, int64_t length, int least_suitability) {
    listing list = {""};
    int used = 0;
    for (int i = 0; i < catalog->count; i++) {
        const hsp_item *item = &catalog->items[i];
        if (suitability(item, length) < least_suitability) {
            continue;
        }
        if (used > LISTED_BYTES) {
            snprintf(list.text + used, sizeof list.text - (size_t)used, " and more");
            break;
        }
        used += snprintf(list.text + used, sizeof list.text - (size_t)used,
                         "%s%s (%" PRId64 " x %" PRId64 ")", used > 0 ? ", " : "", item->name,
                         item->rows, item->columns);
    }
    return list;
}

static hsp_status choose_best(const hsp_reader *reader, hsp_catalog *catalog) {
    int best = -1;
    int candidates = 0;
    for (int i = 0; i < catalog->count; i++) {
        const int own = suitability(&catalog->items[i], reader->length);
        if (own > best) {
            best = own;
            candidates = 0;
            catalog->chosen = &catalog->items[i];
        }
        candidates += own == best;
    }
    const bool matrix = reader->length == HSP_ANY_MATRIX;
    if (candidates > 1 && best == 0 && !matrix) {
        return hsp_fail(HSP_ERROR_INPUT,
                        "the matrix needs vectors of length %" PRId64 ", and the file holds %s; "
                        "give a file that has such a vector",
                        reader->length, list_items(catalog, reader->length, 0).text);
    }
    if (candidates > 1) {
        return hsp_fail(
            HSP_ERROR_INPUT, "several arrays could be the %s: %s; choose one, as in %s:%s",
            matrix ? "matrix" : "vector", list_items(catalog, reader->length, best).text,
            reader->path, catalog->chosen->name);
    }
    return HSP_OK;
}

hsp_status hsp_catalog_choose(const hsp_reader *reader, hsp_catalog *catalog) {
    if (catalog->count == 0) {
        return hsp_fail(HSP_ERROR_INPUT, "the file holds no array of numbers, outside cells and "
                                         "objects; save the array by itself");
    }
    if (reader->name.choice[0] == '\0') {
        HSP_TRY(choose_best(reader, catalog));
    } else {
        catalog->chosen = hsp_catalog_find(catalog, reader->name.choice);
    }
    if (catalog->chosen == NULL) {
        return hsp_fail(HSP_ERROR_INPUT, "no array of numbers has that name; choose among %s",
                        list_items(catalog, reader->length, 0).text);
    }
    if (catalog->chosen->refusal != NULL) {
        return hsp_fail(HSP_ERROR_INPUT, "%s%s%s", catalog->chosen->name,
                        catalog->chosen->name[0] ? ": " : "", catalog->chosen->refusal);
    }
    return HSP_OK;
}

bool hsp_catalog_choose_rhs(const hsp_reader *reader, hsp_catalog *catalog) {
    const char *matrix = catalog->chosen->name;
    const char *dot = strrchr(matrix, '.');
    char name[HSP_ITEM_NAME_SIZE + 1];
    snprintf(name, sizeof name, "%.*sb", dot ? (int)(dot + 1 - matrix) : 0, matrix);
    const hsp_item *rhs = hsp_catalog_find(catalog, name);
    if (rhs == NULL || rhs == catalog->chosen || rhs->refusal || !has_length(rhs, reader->length)) {
        return false;
    }
    catalog->chosen = rhs;
    return true;
}
