#include "rows/input/assemble.h"

#include "base/arithmetic.h"

#include <omp.h>

enum {
    ENTRIES_FOR_THREADS = 1 << 14
};

/* A thread scans all entries for a range of rows of its own, which keeps their order. */
typedef struct row_range {
    int64_t first;
    uint64_t count;
} row_range;

static row_range range_of_thread(const hsp_slab *slab) {
    const int threads = omp_get_num_threads();
    const int64_t first = hsp_even_start(slab->rows, threads, omp_get_thread_num());
    const int64_t last = hsp_even_start(slab->rows, threads, omp_get_thread_num() + 1);
    return (row_range){slab->first_row + first, (uint64_t)(last - first)};
}

static inline bool holds(row_range range, int64_t row) {
    return (uint64_t)(row - range.first) < range.count;
}

static void count_rows(const hsp_entries *entries, hsp_symmetry symmetry, const hsp_slab slab) {
    const row_range range = range_of_thread(&slab);
    const hsp_entry *end = entries->items + entries->count;
    for (const hsp_entry *entry = entries->items; entry < end; entry++) {
        if (holds(range, entry->row)) {
            slab.offsets[entry->row - slab.first_row + 1]++;
        }
        if (symmetry != HSP_GENERAL && entry->row != entry->column && holds(range, entry->column)) {
            slab.offsets[entry->column - slab.first_row + 1]++;
        }
    }
}

static inline void place(const hsp_slab *slab, int64_t row, int64_t column, double value) {
    const int64_t slot = slab->offsets[row - slab->first_row + 1]++;
    slab->columns[slot] = column;
    slab->values[slot] = value;
}

/* offsets[row + 1] walks from the start of the row to its end. */
static void fill_rows(const hsp_entries *entries, hsp_symmetry symmetry, const hsp_slab slab) {
    const row_range range = range_of_thread(&slab);
    const hsp_entry *end = entries->items + entries->count;
    for (const hsp_entry *entry = entries->items; entry < end; entry++) {
        if (holds(range, entry->row)) {
            place(&slab, entry->row, entry->column, entry->value);
        }
        if (symmetry != HSP_GENERAL && entry->row != entry->column && holds(range, entry->column)) {
            place(&slab, entry->column, entry->row, symmetry * entry->value);
        }
    }
}

hsp_status hsp_scatter_entries(const hsp_entries *entries, hsp_symmetry symmetry, hsp_arena *arena,
                               hsp_slab *slab) {
    slab->offsets = HSP_ZEROS(arena, int64_t, slab->rows + 1);
    if (slab->offsets == NULL) {
        return HSP_ERROR_MEMORY;
    }
    if (entries->count > 0) {
#pragma omp parallel if (entries->count > ENTRIES_FOR_THREADS)
        count_rows(entries, symmetry, *slab);
    }
    int64_t total = 0;
    for (int64_t row = 0; row < slab->rows; row++) {
        const int64_t length = slab->offsets[row + 1];
        slab->offsets[row + 1] = total;
        total += length;
    }
    slab->columns = HSP_ARRAY(arena, int64_t, total);
    slab->values = HSP_ARRAY(arena, double, total);
    HSP_TRY(arena->status);
    if (entries->count > 0) {
#pragma omp parallel if (entries->count > ENTRIES_FOR_THREADS)
        fill_rows(entries, symmetry, *slab);
    }
    return HSP_OK;
}

void hsp_merge_rows(hsp_slab *slab, int32_t *targets) {
    int64_t kept = 0;
    int64_t entry = 0;
    for (int64_t row = 0; row < slab->rows; row++) {
        const int64_t start = kept;
        for (; entry < slab->offsets[row + 1]; entry++) {
            const double value = slab->values[entry];
            if (kept > start && slab->columns[kept - 1] == slab->columns[entry]) {
                slab->values[kept - 1] += value;
            } else {
                slab->columns[kept] = slab->columns[entry];
                slab->values[kept++] = value;
            }
            if (targets != NULL) {
                targets[(int64_t)value] = (int32_t)(kept - 1);
            }
        }
        slab->offsets[row + 1] = kept;
    }
}

hsp_status hsp_assemble(hsp_entries *entries, hsp_symmetry symmetry, hsp_arena *arena,
                        hsp_slab *slab) {
    const hsp_status status = hsp_scatter_entries(entries, symmetry, arena, slab);
    hsp_entries_release(entries);
    HSP_TRY(status);
    bool repeats;
    HSP_TRY(hsp_sort_rows(slab, &repeats));
    if (repeats) {
        hsp_merge_rows(slab, NULL);
    }
    return HSP_OK;
}
