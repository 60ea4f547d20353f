#include "base/csr.h"

#include "base/number.h"

int32_t hsp_csr_find(const hsp_csr *csr, int32_t row, int32_t column) {
    int32_t low = csr->offsets[row];
    int32_t count = hsp_csr_length(csr, row);
    while (count > 1) {
        const int32_t half = count / 2;
        low += csr->columns[low + half] <= column ? half : 0;
        count -= half;
    }
    return count == 1 && csr->columns[low] == column ? low : -1;
}

bool hsp_csr_rows_match(const hsp_csr *csr, int32_t row, int32_t other, int32_t shift) {
    const int32_t *mine = csr->columns + csr->offsets[row];
    const int32_t *theirs = csr->columns + csr->offsets[other];
    const int32_t length = hsp_csr_length(csr, row);
    bool same = length == hsp_csr_length(csr, other);
    for (int32_t i = 0; same && i < length; i++) {
        same = mine[i] - theirs[i] == shift;
    }
    return same;
}

bool hsp_csr_is_symmetric(const hsp_csr *csr) {
    /* If every lower entry has its mirror and the triangles are equally full, so has every upper.
     */
    bool mirrored = csr->rows == csr->width;
    int64_t surplus = 0;
#pragma omp parallel for schedule(dynamic, 4096) reduction(+ : surplus)
    for (int32_t row = 0; row < csr->rows; row++) {
        bool going;
#pragma omp atomic read
        going = mirrored;
        for (int32_t entry = csr->offsets[row]; going && entry < csr->offsets[row + 1]; entry++) {
            const int32_t column = csr->columns[entry];
            surplus += (column > row) - (column < row);
            if (column < row) {
                const int32_t mirror = hsp_csr_find(csr, column, row);
                if (mirror < 0 || hsp_bits(csr->values[mirror]) != hsp_bits(csr->values[entry])) {
#pragma omp atomic write
                    mirrored = false;
                }
            }
        }
    }
    return mirrored && surplus == 0;
}

int64_t hsp_sizes_to_starts(int32_t *sizes, int64_t count) {
    int64_t total = 0;
    for (int64_t i = 0; i < count; i++) {
        const int32_t size = sizes[i];
        sizes[i] = (int32_t)total;
        total += size;
    }
    sizes[count] = (int32_t)total;
    return total;
}
