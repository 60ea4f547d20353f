/* Scan and sort: the two steps of set-up that no loop over independent items can do. */
#include "base/csr.h"
#include "base/sort.h"
#include "kernels/cpu/cpu.h"

void hsp_cpu_scan(const hsp_scan *scan) {
    if (!scan->wide) {
        hsp_sizes_to_starts(scan->items, scan->count);
        return;
    }
    int64_t *items = scan->items;
    int64_t total = 0;
    for (int64_t i = 0; i < scan->count; i++) {
        const int64_t size = items[i];
        items[i] = total;
        total += size;
    }
    items[scan->count] = total;
}

void hsp_cpu_sort(const hsp_sort *sort) {
    if (sort->offsets == NULL) {
        hsp_sort_keys_from_bit(sort->keys, sort->spare, sort->count, sort->first_bit);
        return;
    }
#pragma omp parallel for schedule(dynamic, 1024) if (sort->count > HSP_CPU_SERIAL)
    for (int32_t row = 0; row < sort->rows; row++) {
        const int32_t first = sort->offsets[row];
        hsp_sort_keys_from_bit(sort->keys + first, sort->spare + first,
                               sort->offsets[row + 1] - first, sort->first_bit);
    }
}
