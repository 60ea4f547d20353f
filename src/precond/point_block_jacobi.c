/* The inverses of the small blocks on the diagonal. Blocks are aligned to the global rows; one that
 * two ranks share is cut in two. */
#include "base/arithmetic.h"
#include "precond/precond.h"

typedef struct point_blocks {
    hsp_diagonal_blocks blocks;
    /* On the device. */
    hsp_slotted_values entries;
    double *work;
    void *inverses;
    hsp_range *singular;
} point_blocks;

static hsp_status analyse(hsp_precond *precond) {
    const hsp_operator *matrix = precond->matrix;
    point_blocks *state = precond->state;
    hsp_pool *pool = &precond->pool;
    int size = precond->options->block_size;
    HSP_TRY(size == HSP_AUTO ? hsp_operator_find_node_size(matrix, &size) : HSP_OK);
    const int32_t rows = matrix->split.local.rows;
    state->blocks = (hsp_diagonal_blocks){rows, size, (int)(matrix->split.first_row % size)};
    state->work = hsp_pool_take(pool, rows, size * sizeof(double));
    state->inverses =
        hsp_is_single(matrix) ? hsp_pool_take(pool, rows, size * sizeof(float)) : state->work;
    state->singular = hsp_pool_take(pool, 1, sizeof *state->singular);
    return hsp_agree(&matrix->context->team,
                     hsp_operator_find_blocks(matrix, size, pool, &state->entries));
}

static hsp_status update(hsp_precond *precond, const hsp_diagonal_survey *survey) {
    (void)survey;
    const point_blocks *state = precond->state;
    const hsp_diagonal_blocks blocks = state->blocks;
    hsp_device *device = precond->pool.device;
    hsp_range singular = {0};
    device->ops->clear(device, state->singular, sizeof singular);
    HSP_FOR(device, invert_blocks,
            blocks.rows > 0 ? hsp_divide_up(blocks.rows + blocks.lead, blocks.size) : 0,
            .single = hsp_is_single(precond->matrix), .blocks = blocks, .entries = state->entries,
            .work = state->work, .inverses = state->inverses, .singular = state->singular);
    HSP_TRY(hsp_agree(&precond->matrix->context->team,
                      hsp_device_transfer(device, &singular, state->singular, sizeof singular)));
    return hsp_precond_refuse_rows(precond, singular, "begins a singular diagonal block");
}

static void apply(hsp_precond *precond, const void *r, void *z, const int *stop) {
    const point_blocks *state = precond->state;
    HSP_FOR(precond->pool.device, apply_blocks, (int64_t)state->blocks.rows * precond->k,
            .single = hsp_is_single(precond->matrix), .k = precond->k, .blocks = state->blocks,
            .inverses = state->inverses, .r = r, .z = z, .stop = stop);
}

static void report(const hsp_precond *precond, cJSON *object) {
    const point_blocks *state = precond->state;
    cJSON_AddNumberToObject(object, "block_size", state->blocks.size);
}

const hsp_precond_ops hsp_point_block_jacobi_precond = {
    .name = "point-block-jacobi",
    .state_size = sizeof(point_blocks),
    .analyse = analyse,
    .update = update,
    .apply = apply,
    .report = report,
};
