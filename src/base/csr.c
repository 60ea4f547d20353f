#include "base/csr.h"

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
