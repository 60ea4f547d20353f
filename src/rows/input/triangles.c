/* A symmetric file may list either of (i, j) and (j, i). With both, nobody can tell whether they
 * are one entry written twice or two to be summed. */
#include "rows/assembly/assemble.h"
#include "rows/input/loader.h"

#include <stdlib.h>

static bool uses_both_triangles(const hsp_entries *entries) {
    bool lower = false;
    bool upper = false;
#pragma omp parallel for reduction(| : lower, upper)
    for (int64_t i = 0; i < entries->count; i++) {
        lower |= entries->items[i].row > entries->items[i].column;
        upper |= entries->items[i].row < entries->items[i].column;
    }
    return lower && upper;
}

static int compare_columns(const void *first, const void *second) {
    const int64_t left = *(const int64_t *)first;
    const int64_t right = *(const int64_t *)second;
    return (left > right) - (left < right);
}

static bool is_listed(const hsp_slab *slab, int64_t row, int64_t column) {
    row -= slab->first_row;
    return row >= 0 && row < slab->rows &&
           bsearch(&column, slab->columns + slab->offsets[row],
                   (size_t)(slab->offsets[row + 1] - slab->offsets[row]), sizeof column,
                   compare_columns) != NULL;
}

/* Looks in the slab's rows for positions (i, j) with i < j for which (j, i) is listed too. Keeps
 * the first of them, by row and then by column, in `pair`. */
static hsp_status find_pair(const hsp_entries *entries, hsp_arena *arena, hsp_slab *slab,
                            int64_t pair[2]) {
    bool repeats;
    HSP_TRY(hsp_scatter_entries(entries, HSP_GENERAL, arena, slab));
    HSP_TRY(hsp_sort_rows(slab, &repeats));
    for (int64_t i = 0; i < entries->count; i++) {
        const int64_t row = entries->items[i].column;
        const int64_t column = entries->items[i].row;
        const bool less = row < pair[0] || (row == pair[0] && column < pair[1]);
        if (row < column && less && is_listed(slab, row, column)) {
            pair[0] = row;
            pair[1] = column;
        }
    }
    return HSP_OK;
}

hsp_status hsp_check_triangles(const hsp_loader *loader, const hsp_entries *entries,
                               hsp_slab slab) {
    const hsp_team *team = loader->team;
    int64_t pair[2] = {INT64_MAX, INT64_MAX};
    hsp_arena arena = {0};
    const hsp_status status =
        uses_both_triangles(entries) ? find_pair(entries, &arena, &slab, pair) : HSP_OK;
    hsp_arena_release(&arena);
    HSP_TRY(hsp_agree(team, status));
    const int64_t row = -hsp_team_max(team, -pair[0]);
    if (row == INT64_MAX) {
        return hsp_team_check(team, 0);
    }
    const int64_t column = hsp_team_max(team, pair[0] == row ? pair[1] : 0);
    return hsp_agree(team, team->rank == 0 ? hsp_refuse_both_triangles(&loader->reader, row, column)
                                           : HSP_OK);
}
