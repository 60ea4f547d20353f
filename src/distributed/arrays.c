#include "distributed/arrays.h"

#include "distributed/ranges.h"
#include "sparse/distinct.h"

#include <inttypes.h>

static size_t index_size(hsp_indices indices) {
    return indices.wide ? sizeof(int64_t) : sizeof(int32_t);
}

static hsp_indices reach_indices(hsp_pool *scratch, hsp_indices given, int64_t count) {
    given.array = hsp_pool_reach(scratch, given.array, count, index_size(given));
    return given;
}

static hsp_status read_offsets(const hsp_csr_arrays *arrays, hsp_split *split, hsp_csr *whole) {
    const int rank = split->team->rank;
    hsp_device *device = split->pool.device;
    if (whole->rows == 0) {
        whole->offsets = HSP_TAKE_ZEROS(&split->pool, int32_t, 1);
        return split->pool.status;
    }
    if (arrays->offsets.array == NULL) {
        return hsp_fail(HSP_ERROR_INPUT, "the offsets of rank %d are NULL", rank);
    }
    HSP_SCRATCH_POOL(scratch, device);
    const hsp_indices given = reach_indices(&scratch, arrays->offsets, whole->rows + 1);
    hsp_offset_check *on_device = HSP_TAKE_ZEROS(&scratch, hsp_offset_check, 1);
    int32_t *offsets = HSP_TAKE(&split->pool, int32_t, whole->rows + 1);
    HSP_TRY(scratch.status ? scratch.status : split->pool.status);
    HSP_FOR(device, read_offsets, whole->rows + 1, .given = given, .rows = whole->rows,
            .offsets = offsets, .check = on_device);
    hsp_offset_check check = {0};
    HSP_TRY(HSP_READ(device, &check, on_device));
    if (check.first != 0) {
        return hsp_fail(
            HSP_ERROR_INPUT,
            "the offsets of rank %d do not begin with %d; see index-base and index-bits", rank,
            given.base);
    }
    if (!hsp_range_is_empty(check.falls)) {
        return hsp_fail(HSP_ERROR_INPUT,
                        "the offsets of rank %d fall at local row %" PRIu64
                        ", read as %zu-bit integers",
                        rank, hsp_range_least(check.falls) + given.base, 8 * index_size(given));
    }
    HSP_TRY(hsp_check_given(split->team, check.last, arrays->columns.array && arrays->values));
    whole->offsets = offsets;
    whole->entries = split->given = (int32_t)check.last;
    return HSP_OK;
}

/* `stray` is a key of hsp_column_check. */
static hsp_status refuse_column(const hsp_split *split, hsp_indices given, uint64_t stray) {
    union {
        int32_t narrow;
        int64_t wide;
    } column = {0};
    const char *place = (const char *)given.array + (stray & UINT32_MAX) * index_size(given);
    HSP_TRY(hsp_device_transfer(split->pool.device, &column, place, index_size(given)));
    return hsp_fail(HSP_ERROR_INPUT,
                    "entry (%" PRId64 ", %" PRId64 ") lies outside the %" PRId64 " x %" PRId64
                    " matrix; indices are global and count from %d",
                    split->first_row + (int64_t)(stray >> 32) + given.base,
                    given.wide ? column.wide : column.narrow, split->global_rows,
                    split->global_columns, given.base);
}

/* The ghosts are the distinct columns of the remote entries. */
static hsp_status number_ghosts(hsp_indices given, hsp_split *split, int32_t width,
                                int32_t *columns) {
    hsp_device *device = split->pool.device;
    const int32_t count = split->remote.entries.count;
    HSP_SCRATCH_POOL(scratch, device);
    const int32_t *remote = hsp_subset_list(&scratch, split->remote.entries);
    int64_t *keys = HSP_TAKE(&scratch, int64_t, count);
    HSP_TRY(scratch.status);
    HSP_FOR(device, list_remote_columns, count, .given = given, .remote = remote, .columns = keys);
    const int64_t *ghosts = NULL;
    int32_t ghost_count = 0;
    HSP_TRY(hsp_list_distinct(&scratch, keys, count, split->global_columns, &ghosts, &ghost_count));
    int64_t *on_host = HSP_ARRAY(&split->arena, int64_t, ghost_count);
    HSP_TRY(split->arena.status);
    HSP_FOR(device, number_ghosts, count, .given = given, .remote = remote, .ghosts = ghosts,
            .ghost_count = ghost_count, .width = width, .columns = columns);
    split->ghosts = on_host;
    split->remote.csr.width = ghost_count;
    return hsp_device_transfer(device, on_host, ghosts, ghost_count * sizeof *ghosts);
}

static hsp_status read_columns(const hsp_csr_arrays *arrays, hsp_split *split, hsp_csr *whole,
                               bool *disordered) {
    hsp_device *device = split->pool.device;
    HSP_SCRATCH_POOL(scratch, device);
    const hsp_indices given = reach_indices(&scratch, arrays->columns, whole->entries);
    hsp_column_check *on_device = HSP_TAKE_ZEROS(&scratch, hsp_column_check, 1);
    HSP_TRY(scratch.status);
    int32_t *columns = HSP_TAKE(&split->pool, int32_t, whole->entries);
    hsp_subset *remote = &split->remote.entries;
    HSP_TRY(hsp_subset_start(&split->pool, whole->entries, remote));
    HSP_FOR_LANES(device, read_columns, hsp_stretches(whole->entries), HSP_STRETCH / 4, .a = *whole,
                  .given = given, .first_column = split->first_column,
                  .global_columns = split->global_columns, .columns = columns, .remote = *remote,
                  .check = on_device);
    hsp_column_check check = {0};
    HSP_TRY(HSP_READ(device, &check, on_device));
    if (!hsp_range_is_empty(check.strays)) {
        return refuse_column(split, given, hsp_range_least(check.strays));
    }
    whole->columns = columns;
    *disordered = check.disordered;
    if (whole->width < split->global_columns) {
        HSP_TRY(hsp_subset_finish(device, remote));
    }
    return remote->count > 0 ? number_ghosts(given, split, whole->width, columns) : HSP_OK;
}

/* Sorts each row, and leaves one entry for each column in it. */
static hsp_status sort_rows(hsp_split *split, hsp_csr *whole) {
    hsp_pool *pool = &split->pool;
    hsp_device *device = pool->device;
    HSP_SCRATCH_POOL(scratch, device);
    int64_t *keys = HSP_TAKE(&scratch, int64_t, split->given);
    HSP_TRY(scratch.status);
    HSP_FOR(device, key_columns, split->given, .columns = whole->columns, .keys = keys);
    hsp_pool_drop(pool, whole->columns);
    hsp_subset_drop(pool, &split->remote.entries);
    HSP_TRY(hsp_sort_on_device(device, (hsp_sort){.keys = keys,
                                                  .count = split->given,
                                                  .first_bit = HSP_PLACE_BITS,
                                                  .end_bit = HSP_PLACE_BITS + 32,
                                                  .offsets = whole->offsets,
                                                  .rows = whole->rows}));
    hsp_subset *duplicates = &split->assembly.duplicates;
    HSP_TRY(hsp_subset_start(pool, split->given, duplicates));
    HSP_FOR(device, mark_duplicates, hsp_stretches(split->given), .a = *whole, .keys = keys,
            .duplicates = *duplicates);
    HSP_TRY(hsp_subset_finish(device, duplicates));

    whole->entries = split->given - duplicates->count;
    int32_t *sources = HSP_TAKE(pool, int32_t, split->given);
    int32_t *offsets = HSP_TAKE(pool, int32_t, whole->rows + 1);
    int32_t *columns = HSP_TAKE(pool, int32_t, whole->entries);
    HSP_TRY(hsp_subset_start(pool, whole->entries, &split->remote.entries));
    HSP_FOR(device, merge_duplicates, split->given, .keys = keys, .duplicates = *duplicates,
            .width = whole->width, .sources = sources, .columns = columns,
            .remote = split->remote.entries);
    HSP_FOR(device, offsets_of_others, whole->rows + 1, .offsets = whole->offsets,
            .entries = *duplicates, .result = offsets);
    hsp_pool_drop(pool, whole->offsets);
    whole->offsets = offsets;
    whole->columns = columns;
    split->assembly.sources = sources;
    return hsp_subset_finish(device, &split->remote.entries);
}

hsp_status hsp_read_pattern(const hsp_csr_arrays *arrays, hsp_split *split, hsp_csr *whole) {
    bool disordered = false;
    HSP_TRY(read_offsets(arrays, split, whole));
    HSP_TRY(read_columns(arrays, split, whole, &disordered));
    split->own_first = arrays->own_first;
    if (disordered && arrays->own_first) {
        return hsp_fail(HSP_ERROR_INPUT,
                        "value-order=own-first needs columns that ascend in each row and do not "
                        "repeat, and those of rank %d do not",
                        split->team->rank);
    }
    return disordered ? sort_rows(split, whole) : HSP_OK;
}
