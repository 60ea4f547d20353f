#include "operator/probes.h"

#include "kernels/steps/driver.h"

hsp_status hsp_probe_open(hsp_probe *probe, hsp_operator *matrix, hsp_pool *pool) {
    const hsp_product vector = {.k = 1, .x_stride = 1, .y_stride = 1};
    const hsp_team *team = &matrix->context->team;
    probe->matrix = matrix;
    probe->product = hsp_operator_take_vector(matrix, pool);
    probe->sums = HSP_TAKE_ZEROS(pool, double, HSP_STEP_SUMS);
    HSP_TRY(hsp_agree(team, pool->status));
    return hsp_agree(team, hsp_operator_reserve(matrix, &vector));
}

static hsp_product product_of(const hsp_probe *probe, double alpha, const void *x) {
    return (hsp_product){
        .alpha = alpha, .x = x, .y = probe->product, .k = 1, .x_stride = 1, .y_stride = 1};
}

void hsp_probe_multiply(const hsp_probe *probe, const void *w, const void *x, int sum) {
    hsp_product form = product_of(probe, 1, x);
    form.w = w;
    form.dot.sums = probe->sums + sum;
    hsp_operator_apply(probe->matrix, form);
}

void hsp_probe_read(const hsp_probe *probe, int count, double *sums) {
    hsp_context *context = probe->matrix->context;
    memset(sums, 0, count * sizeof *sums);
    hsp_device_read(context->device, sums, probe->sums, count * sizeof *sums);
    hsp_team_reduce(&context->team, sums, count, MPI_DOUBLE, MPI_SUM);
}

/* u . A v - v . A u adds up a random term for each row. */
double hsp_probe_skew(const hsp_probe *probe, const void *u, const void *v) {
    double forms[2];
    hsp_probe_multiply(probe, u, v, 0);
    hsp_probe_multiply(probe, v, u, 1);
    hsp_probe_read(probe, 2, forms);
    return fabs(forms[0] - forms[1]) / sqrt(fmax((double)probe->matrix->split.global_rows, 1));
}

double hsp_probe_square(const hsp_probe *probe, const void *x) {
    double square;
    hsp_operator_queue_step(probe->matrix, (hsp_step_call){HSP_STEP_ON(square, .x = x), .k = 1,
                                                           .new_sums = probe->sums});
    hsp_probe_read(probe, 1, &square);
    return square;
}

double hsp_probe_radius(const hsp_probe *probe, hsp_probed_inverse *invert, const void *self,
                        const void *noise, void *iterate, int steps) {
    double length = sqrt(hsp_probe_square(probe, noise));
    for (int step = 0; step < steps && length > 0; step++) {
        hsp_operator_apply(probe->matrix, product_of(probe, 1 / length, step ? iterate : noise));
        invert(self, probe->product, iterate);
        length = sqrt(hsp_probe_square(probe, iterate));
    }
    return length;
}
