/* The public products: their arguments, and what becomes of the neighbours when those are wrong. */
#include "comm/entry.h"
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

static hsp_status check_operand(hsp_matrix *matrix, const hsp_operand *operand) {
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
    if (operand->may_be_on_host) {
        return operand->memory ? HSP_OK : hsp_fail(HSP_ERROR_INPUT, "%s is NULL", operand->name);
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

/* An operand in bytes: `count` runs of `length`, each `stride` after the last. */
typedef struct runs {
    intptr_t start;
    int64_t count;
    int64_t length;
    int64_t stride;
} runs;

static runs runs_of(const hsp_operand *operand, int64_t size) {
    return (runs){(intptr_t)operand->memory, operand->column_major ? operand->k : operand->rows,
                  size * (operand->column_major ? operand->rows : operand->k),
                  size * operand->stride};
}

/* Two operands may interleave, as different columns of one array do. With equal strides their
 * runs meet in the same way throughout, so the first that reaches into the other decides. */
static bool overlap(runs low, runs high) {
    const intptr_t end = low.start + (low.count - 1) * low.stride + low.length;
    const int64_t count = low.stride == high.stride ? 1 : high.count;
    for (int64_t run = 0; run < count && high.start + run * high.stride < end; run++) {
        const int64_t offset = high.start + run * high.stride - low.start;
        const bool meets_next = offset % low.stride + high.length > low.stride;
        if (offset % low.stride < low.length || meets_next) {
            return true;
        }
    }
    return false;
}

hsp_status hsp_check_operands(hsp_matrix *matrix, const hsp_operand *in, const hsp_operand *out) {
    HSP_TRY(check_operand(matrix, in));
    HSP_TRY(check_operand(matrix, out));
    const runs read = runs_of(in, (int64_t)hsp_element_size(matrix->precision));
    const runs written = runs_of(out, (int64_t)hsp_element_size(matrix->precision));
    if (in->rows > 0 && out->rows > 0 &&
        (read.start < written.start ? overlap(read, written) : overlap(written, read))) {
        return hsp_fail(HSP_ERROR_INPUT, "%s and %s overlap, and must be two arrays", in->name,
                        out->name);
    }
    return HSP_OK;
}

static hsp_status check_product(hsp_matrix *matrix, const hsp_product *p) {
    const hsp_csr *local = &matrix->split.local;
    const hsp_operand x = {"x", p->x, local->width, p->k, p->column_major, p->x_stride, false};
    const hsp_operand y = {"y", p->y, local->rows, p->k, p->column_major, p->y_stride, false};
    return hsp_check_operands(matrix, &x, &y);
}

/* The neighbours are not stranded, but get NaN for a halo. The next wait tells them why. */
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
    HSP_ENTER(matrix);
    hsp_context *context = matrix->context;
    HSP_TRY(hsp_team_check(&context->team, 0));
    HSP_TRY(hsp_matrix_check_values(matrix));
    const bool valid = hsp_check_columns(layout, k) == HSP_OK;
    hsp_team_note_product(&context->team, valid ? k : 0);
    if (!valid || k > matrix->halo_columns) {
        HSP_TRY(hsp_halo_check_step(&matrix->halo));
        HSP_TRY(hsp_check_columns(layout, k));
    }
    if (context->transport->ops->queued && !matrix->multiplied) {
        /* The first exchange blocks, and so must not wait for a rank that is out of step. */
        HSP_TRY(hsp_agree(&context->team, HSP_OK));
        matrix->multiplied = true;
    }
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
        status = check_product(matrix, &product);
    }
    if (status != HSP_OK) {
        return stand_aside(matrix, k, status);
    }
    hsp_matrix_apply(matrix, product);
    return hsp_device_status(context->device);
}

hsp_status hsp_spmv(hsp_matrix *matrix, double alpha, const void *x, double beta, void *y) {
    HSP_REQUIRE(matrix);
    return hsp_spmm(matrix, HSP_ROW_MAJOR, 1, alpha, x, 1, beta, y, 1);
}
