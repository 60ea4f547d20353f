/* A Chebyshev polynomial in D^-1 A. It needs products and no sums. With an even number of products
 * it stays positive definite even where the spectrum exceeds its estimated bound. */
#include "precond/precond.h"

#include <math.h>

enum {
    POWER_STEPS = 24
};

typedef struct chebyshev {
    void *direction;
    void *product;
} chebyshev;

static void multiply(const hsp_precond *precond, int k, const void *x, void *y, const int *stop) {
    hsp_matrix_apply(
        precond->matrix,
        (hsp_product){
            .alpha = 1, .x = x, .y = y, .stop = stop, .k = k, .x_stride = k, .y_stride = k});
}

static void run(const hsp_precond *precond, hsp_step_call call) {
    call.rows = precond->matrix->split.local.rows;
    hsp_launch(precond->pool.device,
               &(hsp_task){HSP_KERNEL_step, precond->matrix->precision, .step = call});
}

/* Collective. The power method, from a vector that depends only on the caller's numbering. Every
 * rank divides by the same sums, and so finds the same value. */
static double largest_eigenvalue(const hsp_precond *precond, void *v, void *av, double *sum) {
    double length = 1;
    for (int step = 0; step <= POWER_STEPS && length > 0; step++) {
        if (step > 0) {
            multiply(precond, 1, v, av, NULL);
            run(precond, (hsp_step_call){HSP_STEP_scale, 1, .vectors = {v, av, precond->diagonal},
                                         .constants = {precond->factor / length}});
        }
        double square = 0;
        run(precond, (hsp_step_call){HSP_STEP_dot, 1, .vectors = {v, v}, .new_sums = sum});
        hsp_device_transfer(precond->pool.device, &square, sum, sizeof square);
        length = sqrt(hsp_team_sum_real(&precond->matrix->context->team, square));
    }
    return length;
}

static hsp_status set_up(hsp_precond *precond, double *diagonal) {
    hsp_matrix *matrix = precond->matrix;
    const hsp_options *options = precond->options;
    const int32_t rows = matrix->split.local.rows;
    const size_t row_bytes = precond->k * hsp_matrix_element_size(matrix);
    HSP_TRY(hsp_jacobi_set_up(precond, diagonal));
    hsp_matrix_fill_noise(matrix, diagonal);
    chebyshev *state = precond->state = HSP_ARRAY(&precond->arena, chebyshev, 1);
    void *start = hsp_matrix_upload(matrix, &precond->pool, diagonal, rows);
    void *direction = hsp_pool_take(&precond->pool, rows, row_bytes);
    void *product = hsp_pool_take(&precond->pool, rows, row_bytes);
    double *sum = hsp_pool_take(&precond->pool, 1, sizeof *sum);
    const hsp_product vector = {.k = 1, .x_stride = 1, .y_stride = 1};
    HSP_TRY(hsp_agree(&matrix->context->team, state == NULL ? HSP_ERROR_MEMORY
                                              : precond->pool.status
                                                  ? precond->pool.status
                                                  : hsp_matrix_reserve(matrix, &vector)));

    const double upper = options->chebyshev_upper != HSP_AUTO
                             ? options->chebyshev_upper
                             : 1.1 * largest_eigenvalue(precond, start, product, sum);
    const double lower = options->chebyshev_lower != HSP_AUTO
                             ? options->chebyshev_lower
                             : upper / (4 * pow(options->chebyshev_degree + 1, 2));
    *state = (chebyshev){direction, product};
    precond->bounds[0] = lower;
    precond->bounds[1] = upper;
    if (lower >= upper && upper > 0) {
        return hsp_fail(HSP_ERROR_INPUT,
                        "chebyshev-lower must be under the upper bound, which is %g", upper);
    }
    return hsp_context_wait(matrix->context);
}

static void apply(hsp_precond *precond, const void *r, void *z, const int *stop) {
    const chebyshev *state = precond->state;
    const double centre = (precond->bounds[1] + precond->bounds[0]) / 2;
    const double radius = (precond->bounds[1] - precond->bounds[0]) / 2;
    double rho = radius / centre;
    run(precond, (hsp_step_call){HSP_STEP_chebyshev_first, precond->k,
                                 .vectors = {z, state->direction, (void *)r, precond->diagonal},
                                 .constants = {precond->factor / centre}, .stop = (int *)stop});
    for (int degree = 0; degree < precond->options->chebyshev_degree; degree++) {
        const double next = 1 / (2 * centre / radius - rho);
        multiply(precond, precond->k, z, state->product, stop);
        run(precond, (hsp_step_call){HSP_STEP_chebyshev_next, precond->k,
                                     .vectors = {z, state->direction, (void *)r, state->product,
                                                 precond->diagonal},
                                     .constants = {precond->factor * 2 * next / radius, next * rho},
                                     .stop = (int *)stop});
        rho = next;
    }
}

const hsp_precond_ops hsp_chebyshev_precond = {
    .name = "chebyshev", .set_up = set_up, .apply = apply};
