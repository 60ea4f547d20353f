/* The distributed product. */
#include "matrix/matrix.h"

static bool is_vector(const hsp_product *product) {
    return product->k == 1 && product->x_stride == 1 && product->y_stride == 1;
}

/* Whether a part's own block has a kernel for this shape. If not, its wide block does the work. */
static bool suits(const hsp_part *part, const hsp_product *product) {
    const hsp_block *block = part->block;
    return is_vector(product) || block->format == &hsp_csr_binned_format ||
           (product->k > 1 && product->k <= block->widest);
}

static hsp_block *block_for(const hsp_part *part, const hsp_product *product) {
    return suits(part, product) ? part->block : part->wide;
}

/* Our kernels read a row of X at a time, so they get a transposed copy of a column-major one. */
static bool transposes(const hsp_matrix *matrix, const hsp_product *product) {
    return product->column_major && !block_for(&matrix->local, product)->format->vendor;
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

hsp_status hsp_matrix_reserve(hsp_matrix *matrix, const hsp_product *product) {
    if (product->k >
        matrix->halo_columns) { /* agreed: a rank with no room could not even exchange */
        matrix->generation++;
        HSP_TRY(hsp_transport_agree(matrix->context->transport,
                                    hsp_halo_reserve(&matrix->halo, product->k)));
        matrix->halo_columns = product->k;
    }
    HSP_TRY(reserve_part(&matrix->local, product));
    HSP_TRY(reserve_part(&matrix->remote, product));
    const int64_t count = (int64_t)matrix->split.local.width * product->k;
    const size_t size = hsp_element_size(matrix->precision);
    if (transposes(matrix, product) && count * (int64_t)size > matrix->transposed.bytes) {
        hsp_pool_release(&matrix->transposed);
        matrix->x_by_rows = hsp_pool_take(&matrix->transposed, count, size);
        return matrix->transposed.status;
    }
    return HSP_OK;
}

static void multiply_local(const hsp_matrix *matrix, hsp_product product) {
    if (transposes(matrix, &product)) {
        const hsp_gather copy = {
            matrix->split.local.width, product.k,         NULL,          product.x,
            {1, product.x_stride},     matrix->x_by_rows, {product.k, 1}};
        hsp_launch(matrix->context->device,
                   &(hsp_task){HSP_KERNEL_gather, matrix->precision, .gather = copy});
        product.x = matrix->x_by_rows;
        product.x_stride = product.k;
    }
    hsp_block_multiply(block_for(&matrix->local, &product), product);
}

static void multiply_remote(const hsp_matrix *matrix, hsp_product product, const void *ghosts) {
    if (matrix->remote.block != NULL) {
        const hsp_block *block = block_for(&matrix->remote, &product);
        product.x = ghosts;
        product.x_stride = product.k;
        product.beta = 1;
        product.z = product.y;
        product.dot.add = true;
        hsp_block_multiply(block, product);
    }
}

/* w . y as a pass of its own, for kernels that cannot fuse it. Those calls have beta = 0. */
static void queue_dot(const hsp_matrix *matrix, const hsp_product *product, const void *w) {
    const hsp_task task = {HSP_KERNEL_step, matrix->precision,
                           .step = {.step = HSP_STEP_dot,
                                    .k = product->k,
                                    .rows = matrix->split.local.rows,
                                    .vectors = {(void *)w, product->y},
                                    .new_sums = product->dot.sums,
                                    .stop = (int *)product->stop}};
    hsp_launch(matrix->context->device, &task);
}

void hsp_matrix_apply(hsp_matrix *matrix, hsp_product product) {
    const void *w = product.w;
    if (product.k > 1 || !matrix->local.block->format->fuses_dot) {
        product.w = NULL;
    }
    hsp_phases *phases = &matrix->phases;
    hsp_halo_begin(&matrix->halo, product.k, product.x,
                   hsp_strides_of(product.column_major, product.x_stride));
    hsp_phase_begin(phases, HSP_PHASE_LOCAL);
    multiply_local(matrix, product);
    hsp_phase_end(phases, HSP_PHASE_LOCAL);
    const void *ghosts = hsp_halo_end(&matrix->halo);
    hsp_phase_begin(phases, HSP_PHASE_REMOTE);
    multiply_remote(matrix, product, ghosts);
    hsp_phase_end(phases, HSP_PHASE_REMOTE);
    if (product.w != w) {
        queue_dot(matrix, &product, w);
    }
    hsp_phases_collect(phases);
}
