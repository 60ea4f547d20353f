/* The distributed product. */
#include "matrix/matrix.h"

#include <stdio.h>

static hsp_strides strides_of(bool column_major, int64_t stride) {
    return column_major ? (hsp_strides){1, stride} : (hsp_strides){stride, 1};
}

/* w . y as a pass of its own, for kernels that cannot fuse it. Those calls have beta = 0. */
static void queue_dot(const hsp_matrix *matrix, const hsp_product *product) {
    const hsp_task task = {HSP_KERNEL_step, matrix->precision,
                           .step = {.step = HSP_STEP_dot,
                                    .k = product->k,
                                    .rows = matrix->split.local.rows,
                                    .vectors = {(void *)product->w, product->y},
                                    .new_sums = product->dot.sums}};
    hsp_launch(matrix->context->device, &task);
}

void hsp_matrix_apply(hsp_matrix *matrix, hsp_product product) {
    const hsp_product asked = product;
    if (matrix->local.block->format->vendor) {
        product.w = NULL;
    }
    hsp_halo_begin(&matrix->halo, product.k, product.x,
                   strides_of(product.column_major, product.x_stride));
    hsp_block_multiply(matrix->local.block, product);
    product.x = hsp_halo_end(&matrix->halo);
    if (matrix->remote.block != NULL) {
        product.beta = 1;
        product.z = product.y;
        product.dot.add = true;
        hsp_block_multiply(matrix->remote.block, product);
    }
    if (asked.w != product.w) {
        queue_dot(matrix, &asked);
    }
}

hsp_status hsp_matrix_check_vector(const hsp_matrix *matrix, const char *name, const void *memory,
                                   int64_t count) {
    hsp_device *device = matrix->context->device;
    if (count > 0 && (memory == NULL || !device->ops->holds(device, memory))) {
        return hsp_fail(HSP_ERROR_INPUT, "%s is not in the memory of device=%s; see hsp_alloc",
                        name, device->ops->name);
    }
    return HSP_OK;
}

/* The driver's look-up costs as much as a small product, so it is done once per pair. */
static hsp_status check_operands(hsp_matrix *matrix, const void *x, const void *y) {
    const hsp_csr *local = &matrix->split.local;
    if (x == y && local->rows > 0 && local->width > 0) {
        return hsp_fail(HSP_ERROR_INPUT, "x and y must be two arrays");
    }
    if (x != matrix->checked[0] || y != matrix->checked[1] || x == NULL || y == NULL) {
        HSP_TRY(hsp_matrix_check_vector(matrix, "x", x, local->width));
        HSP_TRY(hsp_matrix_check_vector(matrix, "y", y, local->rows));
        matrix->checked[0] = x;
        matrix->checked[1] = y;
    }
    return HSP_OK;
}

hsp_status hsp_spmv(hsp_matrix *matrix, double alpha, const void *x, double beta, void *y) {
    HSP_TRY(hsp_matrix_check_values(matrix));
    hsp_device *device = matrix->context->device;
    const hsp_status status = check_operands(matrix, x, y);
    if (status != HSP_OK) {
        /* The neighbours are not stranded, but get a wrong halo: the next wait must tell them. */
        if (matrix->context->team.size > 1 && matrix->context->pending[0] == '\0') {
            snprintf(matrix->context->pending, HSP_MESSAGE_SIZE, "%s", hsp_last_error());
        }
        hsp_halo_begin(&matrix->halo, 1, NULL, (hsp_strides){1, 1});
        hsp_halo_end(&matrix->halo);
        return status;
    }
    hsp_matrix_apply(matrix, (hsp_product){.alpha = alpha,
                                           .beta = beta,
                                           .x = x,
                                           .z = y,
                                           .y = y,
                                           .k = 1,
                                           .x_stride = 1,
                                           .y_stride = 1});
    return hsp_device_status(device);
}
