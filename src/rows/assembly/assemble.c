#include "rows/assembly/assemble.h"

#include "base/arithmetic.h"

#include <omp.h>

enum {
    BLOCK = 128
};

/* Copies those of `count` entries and their mirror images that fall in rows [first, first + rows).
 * It has no branch on the row, which a shuffled file would mispredict every other time. */
static inline int pick(const hsp_entry *entries, int64_t count, hsp_symmetry symmetry,
                       int64_t first, uint64_t rows, hsp_entry picked[2 * BLOCK]) {
    int kept = 0;
    for (int64_t i = 0; i < count; i++) {
        const hsp_entry entry = entries[i];
        picked[kept] = entry;
        kept += (uint64_t)(entry.row - first) < rows;
        if (symmetry != HSP_GENERAL) {
            picked[kept] = (hsp_entry){entry.column, entry.row, symmetry * entry.value};
            kept += ((uint64_t)(entry.column - first) < rows) & (entry.row != entry.column);
        }
    }
    return kept;
}

/* One pass of a counting sort by row. While slab.columns is NULL, it counts each row's entries in
 * offsets[row + 1]. In the second pass offsets[row + 1] is the row's next free place, and each
 * entry is stored there. Every thread scans all entries and takes those of its own rows, so a row's
 * entries keep their order. */
static void scan_stretch(const hsp_entry *items, hsp_stretch stretch, hsp_symmetry symmetry,
                         const hsp_slab slab) {
    const int threads = omp_get_num_threads();
    const int64_t first = hsp_even_start(slab.rows, threads, omp_get_thread_num());
    const int64_t rows = hsp_even_start(slab.rows, threads, omp_get_thread_num() + 1) - first;
    for (int64_t done = stretch.first; done < stretch.end; done += BLOCK) {
        hsp_entry picked[2 * BLOCK];
        int64_t slots[2 * BLOCK];
        const int count = pick(items + done, HSP_MIN(BLOCK, stretch.end - done), symmetry,
                               slab.first_row + first, (uint64_t)rows, picked);
        for (int i = 0; i < count; i++) {
            slots[i] = slab.offsets[picked[i].row - slab.first_row + 1]++;
        }
        for (int i = 0; slab.columns != NULL && i < count; i++) {
            __builtin_prefetch(&slab.columns[slots[i]], 1);
            __builtin_prefetch(&slab.values[slots[i]], 1);
        }
        for (int i = 0; slab.columns != NULL && i < count; i++) {
            slab.columns[slots[i]] = picked[i].column;
            slab.values[slots[i]] = picked[i].value;
        }
    }
}

static void scan(const hsp_entries *entries, hsp_symmetry symmetry, const hsp_slab slab) {
    const hsp_stretch whole = {.end = entries->count};
    for (int i = 0; i < HSP_MAX(entries->stretch_count, 1); i++) {
        scan_stretch(entries->items, entries->stretches ? entries->stretches[i] : whole, symmetry,
                     slab);
    }
}

hsp_status hsp_scatter_entries(const hsp_entries *entries, hsp_symmetry symmetry, hsp_arena *arena,
                               hsp_slab *slab) {
    slab->offsets = HSP_ZEROS(arena, int64_t, slab->rows + 1);
    if (slab->offsets == NULL) {
        return HSP_ERROR_MEMORY;
    }
    slab->columns = NULL;
#pragma omp parallel if (entries->count > HSP_ENTRIES_FOR_THREADS)
    scan(entries, symmetry, *slab);

    int64_t total = 0;
    for (int64_t row = 0; row < slab->rows; row++) {
        const int64_t length = slab->offsets[row + 1];
        slab->offsets[row + 1] = total;
        total += length;
    }
    slab->columns = HSP_ARRAY(arena, int64_t, total);
    slab->values = HSP_ARRAY(arena, double, total);
    HSP_TRY(arena->status);
#pragma omp parallel if (entries->count > HSP_ENTRIES_FOR_THREADS)
    scan(entries, symmetry, *slab);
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
