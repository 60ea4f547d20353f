#include "format/attributes.h"

#include "base/arithmetic.h"

#include <math.h>

hsp_attributes hsp_measure_attributes(const hsp_csr *csr) {
    int32_t longest = 0;
    int32_t empty = 0;
    int64_t squares = 0;
    int64_t spans = 0;
#pragma omp parallel for reduction(max : longest) reduction(+ : empty, squares, spans)
    for (int32_t row = 0; row < csr->rows; row++) {
        const int32_t length = hsp_csr_length(csr, row);
        const int32_t *columns = csr->columns + csr->offsets[row];
        longest = HSP_MAX(longest, length);
        empty += length == 0;
        squares += (int64_t)length * length;
        spans += length > 0 ? columns[length - 1] - columns[0] : 0;
    }
    const double rows = HSP_MAX(csr->rows, 1);
    const double mean = hsp_csr_entries(csr) / rows;
    return (hsp_attributes){
        .longest_row = longest,
        .empty_rows = empty,
        .mean_row = mean,
        .row_spread = sqrt(fmax((double)squares / rows - mean * mean, 0)),
        .mean_span = (double)spans / rows,
    };
}

double hsp_gather_share(const hsp_csr *csr, size_t element_size) {
    enum {
        PROBES = 32,
        LENGTH = 2048,
        CACHE = 1024 /* sectors, directly mapped */
    };
    const int32_t entries = hsp_csr_entries(csr);
    const int32_t length = HSP_MIN(entries, LENGTH);
    int misses = 0;
    for (int probe = 0; probe < PROBES; probe++) {
        const int32_t *columns = csr->columns + hsp_mix(probe + 1) % (entries - length + 1);
        uint32_t cache[CACHE] = {0};
        for (int32_t i = 0; i < length; i++) {
            const uint32_t sector = (uint32_t)(columns[i] * element_size / 32) + 1;
            uint32_t *line = &cache[hsp_mix(sector) % CACHE];
            misses += *line != sector;
            *line = sector;
        }
    }
    return misses / ((double)PROBES * HSP_MAX(length, 1));
}

double hsp_mean_node_size(const hsp_csr *csr) {
    double entries = 1;
    double listed = 1;
    for (int sample = 0; sample < 4096; sample++) {
        const int32_t row = (int32_t)(hsp_mix(sample + 1) % csr->rows);
        entries += hsp_csr_length(csr, row);
        listed +=
            row > 0 && hsp_csr_rows_match(csr, row, row - 1, 0) ? 0 : hsp_csr_length(csr, row);
    }
    return entries / listed;
}
