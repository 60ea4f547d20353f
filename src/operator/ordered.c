#include "operator/ordered.h"

#include "kernels/loops/permute.h"

/* A format that already profits from the numbering gains too little. The rule rests on timings of a
 * GPU, so a CPU is left alone. */
bool hsp_ordering_pays(const hsp_operator *matrix) {
    const hsp_team *team = &matrix->context->team;
    if (matrix->context->device->ops->gpu == NULL || matrix->has_locality) {
        return false;
    }
    const bool gains = matrix->local.block->format->needs == HSP_NEEDS_NOTHING &&
                       hsp_needs_ordering(&matrix->local.source);
    return 2 * hsp_team_sum(team, gains) > team->size;
}

static void rest(hsp_operator *matrix) {
    hsp_part *parts[] = {&matrix->local, &matrix->remote};
    for (int i = 0; i < HSP_COUNT(parts); i++) {
        hsp_block_destroy(parts[i]->block);
        hsp_block_destroy(parts[i]->wide);
        parts[i]->block = parts[i]->wide = NULL;
    }
    matrix->rests = true;
}

static hsp_status rebuild(hsp_operator *matrix, hsp_split_values values) {
    HSP_TRY(hsp_part_build(matrix, &matrix->local, values.local));
    if (matrix->split.remote.csr.entries > 0) {
        HSP_TRY(hsp_part_build(matrix, &matrix->remote, values.remote));
    }
    matrix->rests = false;
    return HSP_OK;
}

static hsp_status permute(const hsp_operator *matrix, bool back, hsp_pool *scratch,
                          hsp_split_values *values) {
    const hsp_ordered *copy = matrix->ordered;
    const hsp_split_values before = *values;
    HSP_TRY(hsp_permute_values(&matrix->split, &copy->op.split, &copy->permutation, back, scratch,
                               values));
    hsp_pool_drop(scratch, before.local);
    return HSP_OK;
}

hsp_status hsp_ordered_recall(const hsp_operator *matrix, hsp_pool *scratch,
                              hsp_split_values *values) {
    HSP_TRY(hsp_operator_recall(&matrix->ordered->op, scratch, values));
    return permute(matrix, true, scratch, values);
}

hsp_status hsp_operator_wake(hsp_operator *matrix) {
    matrix->in_use = true;
    if (!matrix->rests) {
        return HSP_OK;
    }
    HSP_SCRATCH_POOL(scratch, matrix->context->device);
    hsp_split_values values = {0};
    HSP_TRY(hsp_ordered_recall(matrix, &scratch, &values));
    matrix->rounded = hsp_operator_is_rounded(matrix);
    return rebuild(matrix, values);
}

hsp_status hsp_ordered_follow_values(hsp_operator *matrix, hsp_split_values values) {
    if (matrix->ordered == NULL) {
        return HSP_OK;
    }
    HSP_SCRATCH_POOL(scratch, matrix->context->device);
    HSP_TRY(hsp_agree(&matrix->context->team, permute(matrix, false, &scratch, &values)));
    return hsp_operator_set_values(&matrix->ordered->op, values);
}

static double *carry_table(hsp_ordered *copy, const double *table, int rows_each, int width) {
    const int64_t count = (int64_t)copy->op.split.local.rows / rows_each * width;
    double *moved = HSP_TAKE(&copy->op.modes.pool, double, count);
    HSP_FOR(copy->op.context->device, carry_table, moved ? count : 0,
            .places = copy->permutation.places, .rows_each = rows_each, .width = width,
            .from = table, .to = moved);
    return moved;
}

/* Coordinates of nodes that the order has torn apart are left out. No solver then uses the copy. */
hsp_status hsp_ordered_follow_modes(hsp_operator *matrix) {
    hsp_ordered *copy = matrix->ordered;
    if (copy == NULL) {
        return HSP_OK;
    }
    const hsp_modes *given = &matrix->modes;
    hsp_modes *modes = &copy->op.modes;
    hsp_pool_release(&modes->pool);
    *modes = *given;
    modes->pool = (hsp_pool){matrix->context->device, .kind = HSP_CACHED};
    const int size = HSP_MAX(given->node_size, 1);
    modes->dimensions = copy->node_size % size == 0 ? given->dimensions : 0;
    modes->coordinates = carry_table(copy, given->coordinates, size, modes->dimensions);
    modes->vectors = carry_table(copy, given->vectors, 1, given->count);
    copy->op.version++;
    const hsp_status status = hsp_agree(&matrix->context->team, modes->pool.status);
    if (status != HSP_OK) {
        modes->dimensions = modes->count = 0;
    }
    return status;
}

static hsp_status carry_null_space(const hsp_operator *matrix, hsp_arena *arena, double **basis) {
    const int32_t rows = matrix->split.local.rows;
    const int32_t *order = NULL;
    *basis = HSP_ARRAY(arena, double, (int64_t)rows * matrix->null_count);
    HSP_TRY(arena->status);
    HSP_TRY(HSP_FETCH(matrix->context->device, arena, matrix->ordered->permutation.order,
                      matrix->null_count > 0 ? rows : 0, &order));
    for (int64_t first = 0; first < (int64_t)rows * matrix->null_count; first += rows) {
        for (int32_t row = 0; row < rows; row++) {
            (*basis)[first + row] = matrix->null_basis[first + order[row]];
        }
    }
    return HSP_OK;
}

hsp_status hsp_ordered_follow_null_space(hsp_operator *matrix) {
    if (matrix->ordered == NULL) {
        return HSP_OK;
    }
    hsp_operator *copy = &matrix->ordered->op;
    hsp_arena arena = {0};
    double *basis = NULL;
    const hsp_status status =
        hsp_agree(&matrix->context->team, carry_null_space(matrix, &arena, &basis));
    if (status == HSP_OK) {
        hsp_arena_drop(&copy->arena, copy->null_basis);
        hsp_arena_move(&arena, &copy->arena, basis);
        copy->null_basis = basis;
        copy->null_count = matrix->null_count;
        copy->version++;
    }
    hsp_arena_release(&arena);
    return status;
}

/* `values` enter in the owner's order, and `moved` tells whether they leave in the copy's. */
static hsp_status fill_copy(hsp_operator *matrix, hsp_pool *scratch, hsp_split_values *values,
                            bool *moved) {
    hsp_ordered *copy = matrix->ordered;
    const hsp_team *team = &matrix->context->team;
    HSP_TRY(hsp_order_split(&matrix->split, copy->node_size, &copy->op.split, &copy->permutation));
    copy->op.given_rows = copy->permutation.order;
    const hsp_status status = permute(matrix, false, scratch, values);
    *moved = status == HSP_OK;
    HSP_TRY(hsp_agree(team, status));
    HSP_TRY(hsp_operator_build(&copy->op, *values));
    HSP_TRY(hsp_ordered_follow_modes(matrix));
    return hsp_ordered_follow_null_space(matrix);
}

/* The owner gets its blocks back. If even that fails, it is lost. */
static void give_up(hsp_operator *matrix, hsp_pool *scratch, hsp_split_values values, bool moved) {
    scratch->status = HSP_OK;
    hsp_status status = matrix->rests && moved ? permute(matrix, true, scratch, &values) : HSP_OK;
    hsp_ordered_release(matrix);
    status = status || !matrix->rests ? status : rebuild(matrix, values);
    matrix->lost = !hsp_team_all(&matrix->context->team, status == HSP_OK);
}

hsp_status hsp_operator_order(hsp_operator *matrix, int node_size) {
    hsp_context *context = matrix->context;
    HSP_SCRATCH_POOL(scratch, context->device);
    hsp_split_values values = {0};
    hsp_arena arena = {0};
    hsp_ordered *copy = HSP_ARRAY(&arena, hsp_ordered, 1);
    hsp_status status =
        arena.status ? arena.status : hsp_operator_recall(matrix, &scratch, &values);
    status = hsp_agree(&context->team, status);
    if (status != HSP_OK) {
        hsp_arena_release(&arena);
        return status;
    }
    matrix->rounded = hsp_operator_is_rounded(matrix);
    *copy = (hsp_ordered){.op = {.arena = arena,
                                 .context = context,
                                 .options = matrix->options,
                                 .original_rows = matrix->original_rows,
                                 .rounded = matrix->rounded,
                                 .has_locality = true,
                                 .phases.device = matrix->phases.device},
                          .node_size = node_size};
    matrix->ordered = copy;
    if (!matrix->in_use) {
        rest(matrix);
    }
    bool moved = false;
    status = fill_copy(matrix, &scratch, &values, &moved);
    if (status != HSP_OK) {
        give_up(matrix, &scratch, values, moved);
    }
    return status;
}

void hsp_ordered_release(hsp_operator *matrix) {
    if (matrix->ordered != NULL) {
        hsp_operator_release(&matrix->ordered->op); /* whose arena holds the copy */
        matrix->ordered = NULL;
    }
}
