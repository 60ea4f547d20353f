/* What a matrix on the device looks like, in a few numbers. */
#ifndef HSP_SPARSE_ATTRIBUTES_H
#define HSP_SPARSE_ATTRIBUTES_H

#include "device/pool.h"
#include "kernels/loops/csr.h"

typedef struct hsp_attributes {
    int32_t longest_row;
    int32_t empty_rows;
    int32_t in_short_rows; /* entries, by the bins of csr-binned */
    int32_t in_long_rows;
    double mean_row;
    double row_spread; /* the standard deviation of the row length */
    double mean_span;  /* from a row's first column to its last */
    /* These two come from samples. */
    double gather_share; /* of the entries whose 32-byte sector of x none has read just before */
    double node_size;    /* how many consecutive rows have the same columns */
} hsp_attributes;

/* `element_size` is that of x. */
hsp_status hsp_measure_attributes(hsp_device *device, const hsp_csr *csr, size_t element_size,
                                  hsp_attributes *attributes);

/* Whether the matrix equals its transpose, in pattern and in the bits of its values. */
hsp_status hsp_check_symmetry(hsp_device *device, const hsp_csr *csr, bool *symmetric);

/* Whether rows reach over more of X than a cache holds, at one line per row of X. */
static inline bool hsp_is_scattered(hsp_attributes attributes, int64_t cache_bytes) {
    return attributes.mean_span * 128 > (double)cache_bytes;
}

static inline int64_t hsp_csr_bytes(const hsp_csr *csr, size_t element_size) {
    return csr->entries * (int64_t)(4 + element_size) + 4 * ((int64_t)csr->rows + 1);
}

#endif
