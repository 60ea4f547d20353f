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

#endif
