/* Refusing values that the matrix's precision cannot hold.
 *
 * Overflow is always refused. A value that underflows loses digits, or becomes zero. That is
 * harmless, as for the noise of an assembly, if the change is small beside the largest entry in its
 * row and beside the largest in its column. Small is 2^-20 in f32. It is 2^-5 in f16, whose range
 * is so narrow that ordinary data reach below it. Any other underflow is refused. */
#include "kernels/loops/range.h"
#include "operator/operator.h"

#include <inttypes.h>

enum {
    LOCAL,
    REMOTE,
    BLOCKS
};

/* Collective. Each owner hears the peaks of its columns from its neighbours, and tells them the
 * largest. */
static hsp_status share_column_peaks(const hsp_operator *matrix, const hsp_peaked_block *blocks,
                                     hsp_arena *arena, hsp_pool *scratch) {
    hsp_device *device = scratch->device;
    const hsp_team *team = &matrix->context->team;
    const hsp_exchange_plan *outward = &matrix->halo.plan;
    const hsp_exchange_plan inward = hsp_plan_of_replies(outward);
    const int64_t count = hsp_peers_total(&outward->send);
    const size_t size = sizeof(uint64_t);
    const size_t ghost_bytes = blocks[REMOTE].a.width * size;
    uint64_t *of_ghosts = HSP_ARRAY(arena, uint64_t, blocks[REMOTE].a.width);
    uint64_t *heard = HSP_ARRAY(arena, uint64_t, count);
    uint64_t *on_device = HSP_TAKE(scratch, uint64_t, count);
    HSP_TRY(hsp_agree(team, arena->status ? arena->status : scratch->status));

    HSP_TRY(hsp_agree(
        team, hsp_device_transfer(device, of_ghosts, blocks[REMOTE].column_peaks, ghost_bytes)));
    HSP_TRY(hsp_deliver(team, &inward, of_ghosts, heard, size));
    HSP_TRY(hsp_agree(team, hsp_device_transfer(device, on_device, heard, count * size)));
    HSP_FOR(device, raise_peaks, count, .heard = on_device, .columns = matrix->halo.wanted,
            .peaks = blocks[LOCAL].column_peaks);
    hsp_launch_gather(
        device, HSP_F64,
        (hsp_gather){
            count, 1, matrix->halo.wanted, blocks[LOCAL].column_peaks, {1, 1}, on_device, {1, 1}});
    HSP_TRY(hsp_agree(team, hsp_device_transfer(device, heard, on_device, count * size)));
    HSP_TRY(hsp_deliver(team, outward, heard, of_ghosts, size));
    return hsp_agree(
        team, hsp_device_transfer(device, blocks[REMOTE].column_peaks, of_ghosts, ghost_bytes));
}

/* Refuses the first unfit value. `unfit` has a zeroed range for each block. */
static hsp_status check_blocks(const hsp_operator *matrix, const hsp_peaked_block *blocks,
                               hsp_range *unfit) {
    hsp_device *device = matrix->context->device;
    const bool half = matrix->precision == HSP_F16;
    const double overflow = half ? 65520 : 0x1.ffffffp127;
    for (int i = 0; i < BLOCKS; i++) {
        HSP_FOR(device, find_unfit_values, hsp_stretches(blocks[i].a.entries), .block = blocks[i],
                .overflow = overflow, .step = half ? 0x1p-24 : 0x1p-149,
                .harmless = half ? 0x1p-5 : 0x1p-20, .unfit = &unfit[i]);
    }
    hsp_range found[BLOCKS] = {{0}};
    HSP_TRY(hsp_device_transfer(device, found, unfit, sizeof found));
    const int first =
        hsp_range_least(found[REMOTE]) >> 32 < hsp_range_least(found[LOCAL]) >> 32 ? REMOTE : LOCAL;
    if (hsp_range_is_empty(found[first])) {
        return HSP_OK;
    }
    const uint64_t key = hsp_range_least(found[first]);
    double value = 0;
    HSP_TRY(HSP_READ(device, &value, blocks[first].a.values + (key & UINT32_MAX)));
    return hsp_fail(HSP_ERROR_INPUT,
                    "the matrix's value %g in row %" PRId64
                    " (counting from 1) is too %s for %s; scale the matrix, or use f64",
                    value, hsp_operator_original_row(matrix, (int32_t)(key >> 32)) + 1,
                    fabs(value) >= overflow ? "large" : "small",
                    hsp_precision_name(matrix->precision));
}

static hsp_status check_values(const hsp_operator *matrix, hsp_split_values values,
                               hsp_arena *arena) {
    const hsp_team *team = &matrix->context->team;
    const hsp_split *split = &matrix->split;
    HSP_SCRATCH_POOL(scratch, matrix->context->device);
    uint64_t *row_peaks = HSP_TAKE_ZEROS(&scratch, uint64_t, split->local.rows);
    hsp_peaked_block blocks[BLOCKS] = {
        {split->local, NULL, row_peaks, HSP_TAKE_ZEROS(&scratch, uint64_t, split->local.width)},
        {split->remote.csr, split->remote.row_map, row_peaks,
         HSP_TAKE_ZEROS(&scratch, uint64_t, split->remote.csr.width)}};
    blocks[LOCAL].a.values = values.local;
    blocks[REMOTE].a.values = values.remote;
    hsp_range *unfit = HSP_TAKE_ZEROS(&scratch, hsp_range, BLOCKS);
    HSP_TRY(hsp_agree(team, scratch.status));
    for (int i = 0; i < BLOCKS; i++) {
        HSP_FOR(scratch.device, find_peaks, hsp_stretches(blocks[i].a.entries), .block = blocks[i]);
    }
    HSP_TRY(share_column_peaks(matrix, blocks, arena, &scratch));
    return hsp_agree(team, check_blocks(matrix, blocks, unfit));
}

hsp_status hsp_operator_check_range(const hsp_operator *matrix, hsp_split_values values) {
    const hsp_block *remote = matrix->remote.block;
    const bool out_of_range = matrix->local.block->out_of_range || (remote && remote->out_of_range);
    if (matrix->precision == HSP_F64 || matrix->auxiliary ||
        hsp_team_all(&matrix->context->team, !out_of_range)) {
        return HSP_OK;
    }
    hsp_arena arena = {0};
    const hsp_status status = check_values(matrix, values, &arena);
    hsp_arena_release(&arena);
    return status;
}
