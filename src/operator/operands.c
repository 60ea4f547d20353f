/* Checking the dense arrays that a caller gives to a product or a solve. */
#include "operator/operator.h"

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

static hsp_status check_operand(hsp_operator *matrix, const hsp_operand *operand) {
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

hsp_status hsp_check_operands(hsp_operator *matrix, const hsp_operand *in, const hsp_operand *out) {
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
