/* What a block looks like, in a few numbers. */
#ifndef HSP_FORMAT_ATTRIBUTES_H
#define HSP_FORMAT_ATTRIBUTES_H

#include "base/csr.h"

typedef struct hsp_attributes {
    int32_t longest_row;
    int32_t empty_rows;
    double mean_row;
    double row_spread; /* the standard deviation of the row length */
    double mean_span;  /* from a row's first column to its last */
} hsp_attributes;

hsp_attributes hsp_measure_attributes(const hsp_csr *csr);

/* On a sample: the share of the entries whose 32-byte sector of x no entry has read just before. */
double hsp_gather_share(const hsp_csr *csr, size_t element_size);

/* On a sample: how many consecutive rows have the same columns, as the unknowns of a node do. */
double hsp_mean_node_size(const hsp_csr *csr);

/* Whether rows reach over more of X than a cache holds, at one line per row of X. */
static inline bool hsp_is_scattered(hsp_attributes attributes, int64_t cache_bytes) {
    return attributes.mean_span * 128 > (double)cache_bytes;
}

#endif
