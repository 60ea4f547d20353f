/* The distributed product. */
#include "kernels/steps/driver.h"
#include "kernels/steps/sweep.h"
#include "operator/operator.h"

static bool is_vector(const hsp_product *product) {
    return product->k == 1 && product->x_stride == 1 && product->y_stride == 1;
}

/* Whether a part's own block has a kernel for this shape. If not, its wide block does the work. */
static bool suits(const hsp_part *part, const hsp_product *product) {
    const hsp_block *block = part->block;
    return is_vector(product) || block->format->any_shape ||
           (product->k > 1 && product->k <= block->widest);
}

static hsp_block *block_for(const hsp_part *part, const hsp_product *product) {
    return suits(part, product) ? part->block : part->wide;
}

/* Our kernels read a row of X at a time, so they get a transposed copy of a column-major one. */
static bool transposes(const hsp_operator *matrix, const hsp_product *product) {
    return product->column_major && !block_for(&matrix->local, product)->format->vendor;
}

/* They can write a column-major Y, but in short runs, which only the cache joins cheaply. */
static bool transposes_y(const hsp_operator *matrix, const hsp_product *product) {
    const int64_t bytes =
        (int64_t)hsp_element_size(matrix->precision) * matrix->split.local.rows * product->k;
    return matrix->local.block->format->writes_rows_only ||
           bytes > matrix->context->device->cache_bytes / 4;
}

void hsp_operator_add_recording(hsp_operator *matrix, hsp_recording *recording, hsp_graph *graph) {
    if (graph != NULL) {
        *recording = (hsp_recording){graph, matrix->recordings};
        matrix->recordings = recording;
    }
}

void hsp_operator_discard_recording(hsp_operator *matrix, hsp_recording *recording) {
    hsp_device *device = matrix->context->device;
    hsp_recording **link = &matrix->recordings;
    while (*link != NULL && *link != recording) {
        link = &(*link)->next;
    }
    if (*link != NULL) {
        hsp_device_drain(device);
        device->ops->discard(device, recording->graph);
        *link = recording->next;
        *recording = (hsp_recording){0};
    }
}

void hsp_operator_discard_recordings(hsp_operator *matrix) {
    while (matrix->recordings != NULL) {
        hsp_operator_discard_recording(matrix, matrix->recordings);
    }
}

static hsp_status reserve_part(hsp_part *part, const hsp_product *product) {
    if (part->block == NULL) {
        return HSP_OK;
    }
    if (!suits(part, product) && part->wide == NULL) {
        HSP_TRY(hsp_part_widen(part));
    }
    return hsp_block_prepare(block_for(part, product), product->k, product->column_major);
}

hsp_status hsp_operator_reserve(hsp_operator *matrix, const hsp_product *product) {
    if (product->k > matrix->halo.capacity) {
        hsp_operator_discard_recordings(matrix);
        HSP_TRY(hsp_halo_reserve(&matrix->halo, product->k));
    }
    if (matrix->rests) { /* it has failed to wake */
        return HSP_OK;
    }
    HSP_TRY(reserve_part(&matrix->local, product));
    HSP_TRY(reserve_part(&matrix->remote, product));
    if (transposes(matrix, product) && product->k > matrix->transposed_columns) {
        hsp_pool *pool = &matrix->transposed;
        const size_t row_bytes = product->k * hsp_element_size(matrix->precision);
        hsp_pool_release(pool);
        matrix->x_by_rows = hsp_pool_take(pool, matrix->split.local.width, row_bytes);
        matrix->y_by_rows = hsp_pool_take(pool, matrix->split.local.rows, row_bytes);
        matrix->transposed_columns = pool->status == HSP_OK ? product->k : 0;
        return pool->status;
    }
    return HSP_OK;
}

static void copy(const hsp_operator *matrix, hsp_gather all) {
    hsp_launch_gather(matrix->context->device, matrix->precision, all);
}

static hsp_product transpose_operands(const hsp_operator *matrix, hsp_product p) {
    const hsp_csr *local = &matrix->split.local;
    const hsp_strides by_rows = {p.k, 1};
    copy(matrix,
         (hsp_gather){local->width, p.k, NULL, p.x, {1, p.x_stride}, matrix->x_by_rows, by_rows});
    if (transposes_y(matrix, &p)) {
        if (p.beta != 0) {
            copy(matrix,
                 (hsp_gather){
                     local->rows, p.k, NULL, p.z, {1, p.y_stride}, matrix->y_by_rows, by_rows});
        }
        p.column_major = false;
        p.z = p.y = matrix->y_by_rows;
        p.y_stride = p.k;
    }
    p.x = matrix->x_by_rows;
    p.x_stride = p.k;
    return p;
}

static void transpose_result(const hsp_operator *matrix, const hsp_product *p) {
    const int32_t rows = matrix->split.local.rows;
    copy(matrix,
         (hsp_gather){rows, p->k, NULL, matrix->y_by_rows, {p->k, 1}, p->y, {1, p->y_stride}});
}

static void multiply_remote(const hsp_operator *matrix, hsp_product product, const void *ghosts) {
    if (matrix->remote.block != NULL) {
        const hsp_block *block = block_for(&matrix->remote, &product);
        product.x = ghosts;
        product.x_stride = product.k;
        hsp_make_additive(&product);
        hsp_block_multiply(block, product);
    }
}

/* w . y as a pass of its own, for kernels that cannot fuse it. Those calls have beta = 0. */
static void queue_dot(const hsp_operator *matrix, const hsp_product *product, const void *w) {
    hsp_operator_queue_step(matrix,
                            (hsp_step_call){.bound = HSP_STEP_ON(dot, .x = w, .y = product->y),
                                            .k = product->k,
                                            .new_sums = product->dot.sums,
                                            .stop = (int *)product->stop});
}

static bool fuses(const hsp_operator *matrix, int k) {
    return k == 1 && matrix->local.block->format->fuses;
}

void hsp_operator_apply(hsp_operator *matrix, hsp_product product) {
    const void *w = product.w;
    if (!fuses(matrix, product.k)) {
        product.w = NULL;
    }
    hsp_phases *phases = &matrix->phases;
    hsp_halo_begin(&matrix->halo, product.k, product.x,
                   hsp_strides_of(product.column_major, product.x_stride));
    hsp_phase_begin(phases, HSP_PHASE_LOCAL);
    const hsp_product run =
        transposes(matrix, &product) ? transpose_operands(matrix, product) : product;
    hsp_block_multiply(block_for(&matrix->local, &run), run);
    hsp_phase_end(phases, HSP_PHASE_LOCAL);
    const void *ghosts = hsp_halo_end(&matrix->halo);
    hsp_phase_begin(phases, HSP_PHASE_REMOTE);
    multiply_remote(matrix, run, ghosts);
    if (run.column_major != product.column_major) {
        transpose_result(matrix, &product);
    }
    hsp_phase_end(phases, HSP_PHASE_REMOTE);
    if (product.w != w) {
        queue_dot(matrix, &product, w);
    }
    hsp_phases_collect(phases);
}

void hsp_operator_sweep(hsp_operator *matrix, hsp_sweep sweep) {
    hsp_product residual = {.alpha = -1,
                            .beta = 1,
                            .x = sweep.x,
                            .z = sweep.b,
                            .y = sweep.scratch,
                            .stop = sweep.stop,
                            .k = sweep.k,
                            .x_stride = sweep.k,
                            .y_stride = sweep.k};
    if (fuses(matrix, sweep.k)) {
        residual.y = sweep.y;
        residual.epilogue = (hsp_epilogue){sweep.factors, sweep.diagonal, sweep.x};
        hsp_operator_apply(matrix, residual);
        return;
    }
    hsp_operator_apply(matrix, residual);
    hsp_operator_queue_step(matrix,
                            (hsp_step_call){HSP_STEP_ON(sweep, .y = sweep.y, .x = sweep.x,
                                                        .r = sweep.scratch, .d = sweep.diagonal),
                                            sweep.k, .stored_constants = sweep.factors,
                                            .stop = (int *)sweep.stop});
}
