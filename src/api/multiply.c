/* The public products: their arguments, and what becomes of the neighbours when those are wrong. */
#include "api/matrix.h"
#include "comm/entry.h"
#include "operator/ordered.h"

static hsp_status check_product(hsp_operator *matrix, const hsp_product *p) {
    const hsp_csr *local = &matrix->split.local;
    const hsp_operand x = {"x", p->x, local->width, p->k, p->column_major, p->x_stride, false};
    const hsp_operand y = {"y", p->y, local->rows, p->k, p->column_major, p->y_stride, false};
    return hsp_check_operands(matrix, &x, &y);
}

/* The neighbours are not stranded, but get NaN for a halo. The next wait tells them why. */
static hsp_status stand_aside(hsp_operator *matrix, int k, hsp_status status) {
    hsp_context *context = matrix->context;
    if (context->team.size == 1 || k > matrix->halo.capacity) { /* every rank knows already */
        return status;
    }
    hsp_context_postpone(context, status);
    hsp_halo_begin(&matrix->halo, k, NULL, (hsp_strides){k, 1});
    hsp_halo_end(&matrix->halo);
    return status;
}

/* The first product with some k makes the host wait for its own exchange, while NCCL connects or
 * CUDA loads a kernel. So that exchange must not be waiting for a rank that is out of step. */
static hsp_status agree_on_k(hsp_operator *matrix, hsp_layout layout, int k) {
    hsp_context *context = matrix->context;
    const bool valid = hsp_check_columns(layout, k) == HSP_OK;
    const bool waits_in_queue =
        context->transport->ops->abort != NULL && !context->device->ops->immediate;
    const uint64_t bit = (uint64_t)1 << ((unsigned)k % 64);
    const bool may_block = waits_in_queue && (matrix->agreed_k & bit) == 0;
    hsp_team_note_product(&context->team, valid ? k : 0);
    if (!valid || k > matrix->halo.capacity || may_block) {
        HSP_TRY(hsp_halo_check_step(&matrix->halo));
        HSP_TRY(hsp_check_columns(layout, k));
    }
    if (may_block) {
        HSP_TRY(hsp_agree(&context->team, HSP_OK));
        matrix->agreed_k |= bit;
    }
    return HSP_OK;
}

static hsp_status multiply(hsp_operator *matrix, hsp_layout layout, int k, double alpha,
                           const void *x, int64_t ldx, double beta, void *y, int64_t ldy) {
    hsp_context *context = matrix->context;
    HSP_TRY(hsp_team_check(&context->team, 0));
    HSP_TRY(hsp_operator_check_values(matrix));
    HSP_TRY(agree_on_k(matrix, layout, k));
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
    /* Reserving is collective for a new k, so a rank that cannot wake takes part all the same. */
    const hsp_status awake = hsp_operator_wake(matrix);
    hsp_status status = hsp_operator_reserve(matrix, &product);
    status = awake ? awake : status;
    if (status == HSP_OK) {
        status = check_product(matrix, &product);
    }
    if (status != HSP_OK) {
        return stand_aside(matrix, k, status);
    }
    hsp_operator_apply(matrix, product);
    return hsp_device_status(context->device);
}

hsp_status hsp_spmm(hsp_matrix *matrix, hsp_layout layout, int k, double alpha, const void *x,
                    int64_t ldx, double beta, void *y, int64_t ldy) {
    HSP_ENTER(matrix);
    return multiply(&matrix->op, layout, k, alpha, x, ldx, beta, y, ldy);
}

hsp_status hsp_spmv(hsp_matrix *matrix, double alpha, const void *x, double beta, void *y) {
    HSP_REQUIRE(matrix);
    return hsp_spmm(matrix, HSP_ROW_MAJOR, 1, alpha, x, 1, beta, y, 1);
}
