/* A stable merge sort of each row's columns, with their values. */
#include "rows/assembly/assemble.h"

#include "base/arithmetic.h"

#include <string.h>

enum {
    SHORT_ROW = 48, /* up to here insertion is quicker, and needs no spare room */
    ROWS_PER_TASK = 1024
};

typedef struct run {
    int64_t *columns;
    double *values;
} run;

static run advance(run items, int64_t count) {
    return (run){items.columns + count, items.values + count};
}

static void insertion_sort(run items, int64_t count) {
    for (int64_t next = 1; next < count; next++) {
        const int64_t column = items.columns[next];
        const double value = items.values[next];
        int64_t slot = next;
        for (; slot > 0 && items.columns[slot - 1] > column; slot--) {
            items.columns[slot] = items.columns[slot - 1];
            items.values[slot] = items.values[slot - 1];
        }
        items.columns[slot] = column;
        items.values[slot] = value;
    }
}

/* Merges [0, middle) with [middle, count), through spare room for the second. */
static void merge(run items, int64_t middle, int64_t count, run spare) {
    int64_t left = middle;
    int64_t right = count - middle;
    memcpy(spare.columns, items.columns + middle, (size_t)right * sizeof(int64_t));
    memcpy(spare.values, items.values + middle, (size_t)right * sizeof(double));
    while (right > 0) {
        const int64_t slot = left + right - 1;
        const bool from_left = left > 0 && items.columns[left - 1] > spare.columns[right - 1];
        const run largest = from_left ? advance(items, --left) : advance(spare, --right);
        items.columns[slot] = *largest.columns;
        items.values[slot] = *largest.values;
    }
}

static void merge_sort(run items, int64_t count, run spare) {
    for (int64_t first = 0; first < count; first += SHORT_ROW) {
        insertion_sort(advance(items, first), HSP_MIN(SHORT_ROW, count - first));
    }
    for (int64_t width = SHORT_ROW; width < count; width *= 2) {
        for (int64_t first = 0; first + width < count; first += 2 * width) {
            merge(advance(items, first), width, HSP_MIN(2 * width, count - first), spare);
        }
    }
}

static bool ascends(const int64_t *columns, int64_t count) {
    bool ascending = true;
    for (int64_t i = 1; i < count; i++) {
        ascending &= columns[i - 1] < columns[i];
    }
    return ascending;
}

/* Sorts the rows that it can, which with no spare room are the short ones. */
static void sort_pass(const hsp_slab *slab, const run *spare, bool *repeats, bool *unfinished) {
    bool repeated = false;
    bool left_over = false;
#pragma omp parallel for if (slab->rows > ROWS_PER_TASK) schedule(dynamic, ROWS_PER_TASK)          \
    reduction(||                                                                                   \
              : repeated, left_over)
    for (int64_t row = 0; row < slab->rows; row++) {
        const int64_t start = slab->offsets[row];
        const int64_t count = slab->offsets[row + 1] - start;
        const run items = advance((run){slab->columns, slab->values}, start);
        if (ascends(items.columns, count)) {
            continue;
        }
        if (count <= SHORT_ROW) {
            insertion_sort(items, count);
        } else if (spare != NULL) {
            merge_sort(items, count, advance(*spare, start / 2));
        } else {
            left_over = true;
            continue;
        }
        repeated = repeated || !ascends(items.columns, count);
    }
    *repeats = repeated;
    *unfinished = left_over;
}

hsp_status hsp_sort_rows(hsp_slab *slab, bool *repeats) {
    bool unfinished;
    sort_pass(slab, NULL, repeats, &unfinished);
    if (!unfinished) {
        return HSP_OK;
    }
    /* The second run of a merge is at most half its row. */
    const int64_t half = slab->offsets[slab->rows] / 2;
    hsp_arena arena = {0};
    const run spare = {HSP_ARRAY(&arena, int64_t, half), HSP_ARRAY(&arena, double, half)};
    const hsp_status status = arena.status;
    if (status == HSP_OK) {
        sort_pass(slab, &spare, repeats, &unfinished);
    }
    hsp_arena_release(&arena);
    return status;
}
