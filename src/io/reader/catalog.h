/* A catalog lists the named arrays of a file that can hold several, and chooses among them. */
#ifndef HSP_IO_READER_CATALOG_H
#define HSP_IO_READER_CATALOG_H

#include "io/reader/file_format.h"

enum {
    HSP_ITEM_NAME_SIZE = 256
};

typedef struct hsp_item {
    char name[HSP_ITEM_NAME_SIZE]; /* a structure's field is named like Problem.A */
    int64_t rows;
    int64_t columns;
    bool sparse;
    const char *refusal; /* why it cannot be read, and the remedy; NULL if it can */
    void *details;       /* the format's own */
} hsp_item;

/* A zeroed catalog is empty. Its items lie in the reader's arena. */
typedef struct hsp_catalog {
    hsp_item *items;
    int count;
    const hsp_item *chosen;
} hsp_catalog;

hsp_status hsp_catalog_add(hsp_reader *reader, hsp_catalog *catalog, const hsp_item *item);

/* NULL if there is none of that name. */
const hsp_item *hsp_catalog_find(const hsp_catalog *catalog, const char *name);

/* Chooses the item that FILE:NAME names, or else the only one that suits what the reader wants. If
 * several do, the failure lists them. */
hsp_status hsp_catalog_choose(const hsp_reader *reader, hsp_catalog *catalog);

/* Chooses the item named b beside the chosen one, if there is one and its length fits. */
bool hsp_catalog_choose_rhs(const hsp_reader *reader, hsp_catalog *catalog);

#define HSP_DIMENSIONS_REFUSAL "the array has more than two dimensions; reshape it to two"

#endif
