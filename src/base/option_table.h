/* The declaration of an option. */
#ifndef HSP_BASE_OPTION_TABLE_H
#define HSP_BASE_OPTION_TABLE_H

#include "base/options.h"

typedef enum hsp_option_type {
    HSP_TYPE_CHOICE,
    HSP_TYPE_INTEGER,
    HSP_TYPE_REAL,
    HSP_TYPE_PATH
} hsp_option_type;

typedef struct hsp_option {
    const char *name;
    hsp_scope scope;
    hsp_option_type type;
    size_t offset;        /* of its field in hsp_options */
    const char *fallback; /* the default; if it is "auto", then "auto" is a legal value */
    const char *minimum;
    const char *maximum;
    const char *(*choice)(int index);
    bool shapes_vectors; /* decides their type, location or numbering: barred from HSP_OPTIONS */
    bool pinned;         /* says what a call reads: HSP_OPTIONS leaves it alone */
    bool by_rank;        /* may differ from rank to rank */
    bool partitions;     /* a partition takes it too */
    const char *help;
} hsp_option;

/* The table itself lies above all the layers whose choices it lists. */
typedef struct hsp_option_table {
    const hsp_option *options;
    int count;
} hsp_option_table;

bool hsp_option_takes_auto(const hsp_option *option);
const char *hsp_scope_name(hsp_scope scope);

#endif
