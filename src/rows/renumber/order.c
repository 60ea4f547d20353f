/* order=locality for rows on the host: the device finds the order, and they move like a partition
 * in which every row stays on its rank. */
#include "rows/renumber/renumber.h"
#include "sparse/locality.h"

/* The entries in the rank's own columns, on the device. */
static hsp_status upload_own_block(const hsp_slab *slab, hsp_arena *arena, hsp_pool *scratch,
                                   hsp_csr *block) {
    int32_t *offsets = HSP_ARRAY(arena, int32_t, slab->rows + 1);
    int32_t *columns = HSP_ARRAY(arena, int32_t, slab->offsets[slab->rows]);
    HSP_TRY(arena->status);
    int32_t count = offsets[0] = 0;
    for (int64_t row = 0; row < slab->rows; row++) {
        for (int64_t entry = slab->offsets[row]; entry < slab->offsets[row + 1]; entry++) {
            const int64_t column = slab->columns[entry] - slab->first_row;
            columns[count] = (int32_t)column;
            count += column >= 0 && column < slab->rows;
        }
        offsets[row + 1] = count;
    }
    *block = (hsp_csr){(int32_t)slab->rows, (int32_t)slab->rows, count,
                       HSP_UPLOAD(scratch, offsets, slab->rows + 1),
                       .columns = HSP_UPLOAD(scratch, columns, count)};
    hsp_arena_drop(arena, columns);
    return scratch->status;
}

static hsp_status find_places(const hsp_rows *rows, int node_size, hsp_arena *arena,
                              int32_t **places) {
    hsp_device *device = rows->context->device;
    HSP_SCRATCH_POOL(scratch, device);
    hsp_csr block = {0};
    HSP_TRY(upload_own_block(&rows->slab, arena, &scratch, &block));
    int32_t *on_device = HSP_TAKE(&scratch, int32_t, block.rows);
    *places = HSP_ARRAY(arena, int32_t, block.rows);
    HSP_TRY(arena->status ? arena->status : scratch.status);
    const bool whole = rows->slab.first_row % node_size == 0 && block.rows % node_size == 0;
    HSP_TRY(hsp_order_for_locality(device, &block, whole ? node_size : 1, on_device));
    return hsp_device_transfer(device, *places, on_device, block.rows * sizeof **places);
}

static hsp_status order_rows(hsp_rows *rows, int node_size, hsp_arena *arena) {
    const hsp_team *team = &rows->context->team;
    const int64_t count = rows->slab.rows;
    int32_t *places = NULL;
    int64_t *parts = HSP_ARRAY(arena, int64_t, count);
    /* An axis may have moved in the partition while the other has not. */
    int64_t *originals[] = {HSP_ARRAY(arena, int64_t, count), HSP_ARRAY(arena, int64_t, count)};
    HSP_TRY(hsp_agree(team, arena->status ? arena->status
                                          : find_places(rows, node_size, arena, &places)));
    for (int64_t row = 0; row < count; row++) {
        parts[row] = team->rank;
    }
    hsp_renumbering numbers;
    HSP_TRY(
        hsp_renumber_axis(team, rows->axes[HSP_AXIS_ROWS].starts, parts, places, arena, &numbers));
    HSP_TRY(hsp_move_entries(rows, &numbers, &numbers));
    hsp_arena_move(arena, &rows->arena, places);
    for (hsp_axis axis = HSP_AXIS_ROWS; axis <= HSP_AXIS_COLUMNS; axis++) {
        hsp_distribution *dealt = &rows->axes[axis];
        for (int64_t row = 0; row < count; row++) {
            originals[axis][places[row]] =
                dealt->original ? dealt->original[row] : rows->slab.first_row + row;
        }
        hsp_arena_move(arena, &rows->arena, originals[axis]);
        dealt->original = originals[axis];
        dealt->original_starts = dealt->original_starts ? dealt->original_starts : dealt->starts;
        dealt->places = places;
    }
    return HSP_OK;
}

hsp_status hsp_order_rows(hsp_rows *rows) {
    const hsp_team *team = &rows->context->team;
    if (!hsp_team_all(team, rows->slab.rows == hsp_rows_local_size(rows, HSP_AXIS_COLUMNS))) {
        return hsp_fail(HSP_ERROR_INPUT,
                        "order=locality needs each rank to own as many columns as rows");
    }
    const int given = rows->context->options.block_size;
    const int node_size = given != HSP_AUTO ? given : hsp_describe_task(rows, 2, false).node_size;
    hsp_arena arena = {0};
    const hsp_status status = order_rows(rows, node_size, &arena);
    hsp_arena_release(&arena);
    return status;
}
