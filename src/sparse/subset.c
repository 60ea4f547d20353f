#include "sparse/subset.h"

/* One more than the members need, so that the universe itself has a rank. */
static int64_t words_of(int64_t universe) {
    return universe / 64 + 1;
}

hsp_status hsp_subset_start(hsp_pool *pool, int64_t universe, hsp_subset *set) {
    *set = (hsp_subset){.words = HSP_TAKE_ZEROS(pool, uint64_t, words_of(universe)),
                        .ranks = HSP_TAKE(pool, int32_t, words_of(universe) + 1),
                        .universe = (int32_t)universe};
    return pool->status;
}

hsp_status hsp_subset_finish(hsp_device *device, hsp_subset *set) {
    const int64_t words = words_of(set->universe);
    HSP_FOR(device, count_members, words, .set = *set);
    HSP_SCAN(device, set->ranks, words);
    return HSP_READ(device, &set->count, set->ranks + words);
}

void hsp_subset_drop(hsp_pool *pool, hsp_subset *set) {
    hsp_pool_drop(pool, set->words);
    hsp_pool_drop(pool, set->ranks);
    *set = (hsp_subset){0};
}

const int32_t *hsp_subset_list(hsp_pool *pool, hsp_subset set) {
    int32_t *members = HSP_TAKE(pool, int32_t, (int64_t)set.count + 1);
    if (members != NULL) {
        HSP_FOR(pool->device, list_members, words_of(set.universe), .set = set, .members = members);
    }
    return members;
}

hsp_status hsp_submatrix_find_rows(hsp_pool *pool, const hsp_csr *whole, hsp_submatrix *part) {
    HSP_TRY(hsp_subset_start(pool, whole->rows, &part->rows));
    HSP_FOR(pool->device, mark_rows_with_members, whole->rows, .offsets = whole->offsets,
            .entries = part->entries, .rows = part->rows);
    HSP_TRY(hsp_subset_finish(pool->device, &part->rows));
    part->csr =
        (hsp_csr){.rows = part->rows.count, .width = whole->width, .entries = part->entries.count};
    return HSP_OK;
}

hsp_status hsp_submatrix_extract(hsp_pool *pool, const hsp_csr *whole, uint32_t first_column,
                                 hsp_submatrix *part, hsp_csr *rest) {
    const int32_t others = whole->entries - part->csr.entries;
    int32_t *offsets = HSP_TAKE(pool, int32_t, part->csr.rows + 1);
    int32_t *columns = HSP_TAKE(pool, int32_t, part->csr.entries);
    int32_t *other_offsets = rest ? HSP_TAKE(pool, int32_t, whole->rows + 1) : NULL;
    int32_t *other_columns = rest ? HSP_TAKE(pool, int32_t, others) : NULL;
    part->row_map = hsp_subset_list(pool, part->rows);
    HSP_TRY(pool->status);
    HSP_FOR(pool->device, offsets_of_members, part->csr.rows + 1, .offsets = whole->offsets,
            .entries = part->entries, .rows = part->row_map, .result = offsets);
    HSP_FOR(pool->device, split_columns, whole->entries, .entries = part->entries,
            .columns = whole->columns, .first_column = first_column, .of_members = columns,
            .of_others = other_columns);
    part->csr.offsets = offsets;
    part->csr.columns = columns;
    if (rest != NULL) {
        HSP_FOR(pool->device, offsets_of_others, whole->rows + 1, .offsets = whole->offsets,
                .entries = part->entries, .result = other_offsets);
        *rest = (hsp_csr){whole->rows, whole->width, others, other_offsets, other_columns, NULL};
    }
    return HSP_OK;
}
