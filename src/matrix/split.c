#include "matrix/split.h"

#include "base/arithmetic.h"
#include "base/sort.h"

typedef struct range {
    int64_t first;
    int64_t end;
} range;

/* Columns ascend, so a row's owned ones lie together. */
static range owned_entries(const hsp_slab *slab, int64_t row, range owned) {
    range entries = {slab->offsets[row], slab->offsets[row + 1]};
    while (entries.first < entries.end && slab->columns[entries.first] < owned.first) {
        entries.first++;
    }
    while (entries.first < entries.end && slab->columns[entries.end - 1] >= owned.end) {
        entries.end--;
    }
    return entries;
}

static hsp_status split_local(const hsp_slab *slab, range owned, hsp_arena *arena,
                              hsp_arena *scratch, hsp_csr *local) {
    const int32_t rows = (int32_t)slab->rows;
    int32_t *offsets = HSP_ARRAY(arena, int32_t, rows + 1);
    HSP_TRY(arena->status);
#pragma omp parallel for
    for (int32_t row = 0; row < rows; row++) {
        const range entries = owned_entries(slab, row, owned);
        offsets[row] = (int32_t)(entries.end - entries.first);
    }
    const int64_t count = hsp_sizes_to_starts(offsets, rows);
    int32_t *columns = HSP_ARRAY(arena, int32_t, count);
    double *values = count < slab->offsets[rows] ? HSP_ARRAY(scratch, double, count) : NULL;
    HSP_TRY(arena->status);
    HSP_TRY(scratch->status);
#pragma omp parallel for schedule(guided, 4096)
    for (int32_t row = 0; row < rows; row++) {
        const int64_t shift = owned_entries(slab, row, owned).first - offsets[row];
        for (int32_t entry = offsets[row]; entry < offsets[row + 1]; entry++) {
            columns[entry] = (int32_t)(slab->columns[entry + shift] - owned.first);
            if (values != NULL) {
                values[entry] = slab->values[entry + shift];
            }
        }
    }
    *local = (hsp_csr){rows, (int32_t)(owned.end - owned.first), offsets, columns,
                       values ? values : slab->values};
    return HSP_OK;
}

/* Lists the boundary rows and their entries outside the owned columns. */
static void collect_remote(const hsp_slab *slab, range owned, hsp_split *split, int32_t *offsets) {
    int32_t count = 0;
    offsets[0] = 0;
    for (int32_t row = 0, boundary = 0; boundary < split->remote.rows; row++) {
        if (slab->offsets[row + 1] - slab->offsets[row] == hsp_csr_length(&split->local, row)) {
            continue;
        }
        for (int64_t entry = slab->offsets[row]; entry < slab->offsets[row + 1]; entry++) {
            if (slab->columns[entry] < owned.first || slab->columns[entry] >= owned.end) {
                split->remote_sources[count++] = (int32_t)entry;
            }
        }
        split->boundary_rows[boundary++] = row;
        offsets[boundary] = count;
    }
}

static hsp_status split_remote(const hsp_slab *slab, range owned, hsp_arena *arena,
                               hsp_arena *scratch, hsp_split *split) {
    const int32_t count = (int32_t)slab->offsets[slab->rows] - hsp_csr_entries(&split->local);
    int32_t rows = 0;
#pragma omp parallel for reduction(+ : rows)
    for (int32_t row = 0; row < split->local.rows; row++) {
        rows += slab->offsets[row + 1] - slab->offsets[row] > hsp_csr_length(&split->local, row);
    }
    int32_t *offsets = HSP_ARRAY(arena, int32_t, rows + 1);
    int32_t *columns = HSP_ARRAY(arena, int32_t, count);
    split->boundary_rows = HSP_ARRAY(arena, int32_t, rows);
    split->remote_sources = HSP_ARRAY(arena, int32_t, count);
    int64_t *ghosts = HSP_ARRAY(scratch, int64_t, count);
    int64_t *spare = HSP_ARRAY(scratch, int64_t, count);
    HSP_TRY(arena->status);
    HSP_TRY(scratch->status);

    split->remote = (hsp_csr){rows, 0, offsets, columns, NULL};
    collect_remote(slab, owned, split, offsets);
    for (int32_t entry = 0; entry < count; entry++) {
        ghosts[entry] = slab->columns[split->remote_sources[entry]];
    }
    split->remote.width = (int32_t)hsp_sort_distinct(ghosts, spare, count);
    hsp_arena_drop(scratch, spare);
    split->ghosts = ghosts = hsp_arena_resize(scratch, ghosts, split->remote.width, sizeof *ghosts);
    double *values = HSP_ARRAY(scratch, double, count);
    HSP_TRY(scratch->status);
    split->remote.values = values;
#pragma omp parallel for
    for (int32_t entry = 0; entry < count; entry++) {
        values[entry] = slab->values[split->remote_sources[entry]];
        columns[entry] =
            hsp_owner(ghosts, split->remote.width, slab->columns[split->remote_sources[entry]]);
    }
    return HSP_OK;
}

hsp_status hsp_split_rows(const hsp_rows *rows, hsp_arena *arena, hsp_arena *scratch,
                          hsp_split *split) {
    const int64_t first = hsp_rows_first_index(rows, HSP_AXIS_COLUMNS);
    const range owned = {first, first + hsp_rows_local_size(rows, HSP_AXIS_COLUMNS)};
    HSP_TRY(split_local(&rows->slab, owned, arena, scratch, &split->local));
    return split_remote(&rows->slab, owned, arena, scratch, split);
}

void hsp_list_local_sources(const hsp_split *split, int32_t *sources) {
    const int32_t remote_count = hsp_csr_entries(&split->remote);
    int32_t passed = 0;
    for (int32_t entry = 0; entry < hsp_csr_entries(&split->local); entry++) {
        while (passed < remote_count && split->remote_sources[passed] == entry + passed) {
            passed++;
        }
        sources[entry] = entry + passed;
    }
}
