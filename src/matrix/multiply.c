/* The public products: their arguments, and what becomes of the neighbours when those are wrong. */
#include "matrix/matrix.h"

#include <inttypes.h>

enum {
    MOST_COLUMNS = 1 << 24 /* and the largest row-major stride: a row's bytes then fit 32 bits */
};

hsp_status hsp_check_columns(hsp_layout layout, int k) {
    if ((layout != HSP_ROW_MAJOR && layout != HSP_COLUMN_MAJOR) || k < 1 || k > MOST_COLUMNS) {
        return hsp_fail(HSP_ERROR_INPUT, "the layout must be an hsp_layout, and k from 1 to %d",
                        MOST_COLUMNS);
    }
    return HSP_OK;
}

hsp_status hsp_check_operand(hsp_matrix *matrix, const hsp_operand *operand) {
    hsp_device *device = matrix->context->device;
    const int64_t least = operand->column_major ? operand->rows : operand->k;
    if (operand->rows == 0) {
        return HSP_OK;
    }
    if (operand->stride < least || (!operand->column_major && operand->stride > MOST_COLUMNS)) {
        return hsp_fail(HSP_ERROR_INPUT,
                        "the leading dimension of %s is %" PRId64 ", and must be at least %" PRId64
                        "%s",
                        operand->name, operand->stride, least,
                        operand->column_major ? "" : " and at most 2^24");
    }
    /* The driver's look-up is a fair part of a small product, so the last two are remembered. */
    if (operand->memory != NULL &&
        (operand->memory == matrix->checked[0] || operand->memory == matrix->checked[1])) {
        return HSP_OK;
    }
    if (operand->memory == NULL || !device->ops->holds(device, operand->memory)) {
        return hsp_fail(HSP_ERROR_INPUT, "%s is not in the memory of device=%s; see hsp_alloc",
                        operand->name, device->ops->name);
    }
    matrix->checked[1] = matrix->checked[0];
    matrix->checked[0] = operand->memory;
    return HSP_OK;
}

static hsp_status check_operands(hsp_matrix *matrix, const hsp_product *p) {
    const hsp_csr *local = &matrix->split.local;
    if (p->x == p->y && local->rows > 0 && local->width > 0) {
        return hsp_fail(HSP_ERROR_INPUT, "x and y must be two arrays");
    }
    HSP_TRY(hsp_check_operand(
        matrix, &(hsp_operand){"x", p->x, local->width, p->k, p->column_major, p->x_stride}));
    return hsp_check_operand(
        matrix, &(hsp_operand){"y", p->y, local->rows, p->k, p->column_major, p->y_stride});
}

/* The neighbours are not stranded, but get a wrong halo: the next wait must tell them. */
static hsp_status stand_aside(hsp_matrix *matrix, int k, hsp_status status) {
    hsp_context *context = matrix->context;
    if (context->team.size == 1 || k > matrix->halo_columns) { /* every rank knows already */
        return status;
    }
    hsp_context_postpone(context, status);
    hsp_halo_begin(&matrix->halo, k, NULL, (hsp_strides){k, 1});
    hsp_halo_end(&matrix->halo);
    return status;
}

hsp_status hsp_spmm(hsp_matrix *matrix, hsp_layout layout, int k, double alpha, const void *x,
                    int64_t ldx, double beta, void *y, int64_t ldy) {
    HSP_TRY(hsp_matrix_check_values(matrix));
    HSP_TRY(hsp_check_columns(layout, k));
    hsp_product product = {.alpha = alpha,
                           .beta = beta,
                           .x = x,
                           .z = y,
                           .y = y,
                           .k = k,
                           .column_major = layout == HSP_COLUMN_MAJOR,
                           .x_stride = ldx,
                           .y_stride = ldy};
    if (k == 1 && product.column_major) {
        product.column_major = false;
        product.x_stride = product.y_stride = 1;
    }
    hsp_status status = hsp_matrix_reserve(matrix, &product);
    if (status == HSP_OK) {
        status = check_operands(matrix, &product);
    }
    if (status != HSP_OK) {
        return stand_aside(matrix, k, status);
    }
    hsp_matrix_apply(matrix, product);
    return hsp_device_status(matrix->context->device);
}

hsp_status hsp_spmv(hsp_matrix *matrix, double alpha, const void *x, double beta, void *y) {
    return hsp_spmm(matrix, HSP_ROW_MAJOR, 1, alpha, x, 1, beta, y, 1);
}
