/* A Chebyshev polynomial in D^-1 A. It needs products and no sums. With an even number of products
 * it stays positive definite even where the spectrum exceeds its estimated bound. */
#include "kernels/steps/sweep.h"
#include "operator/probes.h"
#include "precond/precond.h"

enum {
    POWER_STEPS = 24,
    HIGHEST_DEGREE = 100 /* as the option table has it */
};

typedef struct chebyshev {
    double lower; /* the eigenvalues between these are damped */
    double upper;
    /* On the device. */
    void *noise;
    double *sum;
    hsp_step_constants *coefficients; /* for each sweep, so that a graph holds none of them */
    void *iterate;                    /* takes turns with z */
    void *product;
} chebyshev;

static hsp_status analyse(hsp_precond *precond) {
    hsp_operator *matrix = precond->matrix;
    chebyshev *state = precond->state;
    hsp_pool *pool = &precond->pool;
    state->sum = hsp_pool_take(pool, 1, sizeof *state->sum);
    state->coefficients =
        hsp_pool_take(pool, precond->options->chebyshev_degree + 1, sizeof *state->coefficients);
    const hsp_status status = hsp_operator_upload_noise(matrix, pool, &state->noise);
    const hsp_product vector = {.k = 1, .x_stride = 1, .y_stride = 1};
    return hsp_agree(&matrix->context->team,
                     status ? status : hsp_operator_reserve(matrix, &vector));
}

static hsp_status reserve(hsp_precond *precond) {
    chebyshev *state = precond->state;
    const int32_t rows = precond->matrix->split.local.rows;
    const size_t row_bytes = precond->k * hsp_operator_element_size(precond->matrix);
    state->iterate = hsp_pool_take(&precond->vectors, rows, row_bytes);
    state->product = hsp_pool_take(&precond->vectors, rows, row_bytes);
    return hsp_agree(&precond->matrix->context->team, precond->vectors.status);
}

static void divide_by_diagonal(const void *self, const void *r, void *z) {
    const hsp_precond *precond = self;
    hsp_operator_queue_step(
        precond->matrix, (hsp_step_call){HSP_STEP_ON(scale, .z = z, .r = r, .d = precond->diagonal,
                                                     .factor = precond->factor),
                                         .k = 1});
}

/* Collective. The noise depends only on the caller's numbering. */
static double largest_eigenvalue(const hsp_precond *precond) {
    const chebyshev *state = precond->state;
    const hsp_probe probe = {precond->matrix, state->product, state->sum};
    return hsp_probe_radius(&probe, divide_by_diagonal, precond, state->noise, state->iterate,
                            POWER_STEPS);
}

/* The three-term recurrence of the Chebyshev iteration (Saad, 2003, algorithm 12.1). */
static void upload_coefficients(const hsp_precond *precond) {
    const chebyshev *state = precond->state;
    const int degree = precond->options->chebyshev_degree;
    const double centre = (state->upper + state->lower) / 2;
    const double radius = (state->upper - state->lower) / 2;
    hsp_step_constants coefficients[HIGHEST_DEGREE + 1] = {{precond->factor / centre}};
    double rho = radius / centre;
    for (int step = 1; step <= degree; step++) {
        const double next = 1 / (2 * centre / radius - rho);
        coefficients[step][HSP_WEIGHT] = precond->factor * 2 * next / radius;
        coefficients[step][HSP_MOMENTUM] = next * rho;
        rho = next;
    }
    hsp_device_transfer(precond->pool.device, state->coefficients, coefficients,
                        (degree + 1) * sizeof *coefficients);
}

static hsp_status update(hsp_precond *precond, const hsp_diagonal_survey *survey) {
    const hsp_options *options = precond->options;
    chebyshev *state = precond->state;
    HSP_TRY(hsp_jacobi_update(precond, survey));
    state->upper = options->chebyshev_upper != HSP_AUTO ? options->chebyshev_upper
                                                        : 1.1 * largest_eigenvalue(precond);
    state->lower = options->chebyshev_lower != HSP_AUTO
                       ? options->chebyshev_lower
                       : state->upper / (4 * pow(options->chebyshev_degree + 1, 2));
    if (state->lower >= state->upper && state->upper > 0) {
        return hsp_fail(HSP_ERROR_INPUT,
                        "chebyshev-lower must be under the upper bound, which is %g", state->upper);
    }
    upload_coefficients(precond);
    return hsp_context_wait(precond->matrix->context);
}

static void apply(hsp_precond *precond, const void *r, void *z, const int *stop) {
    const chebyshev *state = precond->state;
    const int degree = precond->options->chebyshev_degree;
    void *const iterates[2] = {z, state->iterate}; /* by the parity of the sweeps that are left */
    hsp_operator_queue_step(precond->matrix,
                            (hsp_step_call){HSP_STEP_ON(first_sweep, .y = iterates[degree % 2],
                                                        .x = iterates[(degree + 1) % 2], .b = r,
                                                        .d = precond->diagonal),
                                            precond->k, .stored_constants = state->coefficients[0],
                                            .stop = (int *)stop});
    for (int left = degree - 1; left >= 0; left--) {
        hsp_operator_sweep(precond->matrix,
                           (hsp_sweep){.k = precond->k,
                                       .factors = state->coefficients[degree - left],
                                       .diagonal = precond->diagonal,
                                       .b = r,
                                       .x = iterates[(left + 1) % 2],
                                       .y = iterates[left % 2],
                                       .scratch = state->product,
                                       .stop = stop});
    }
}

static void report(const hsp_precond *precond, cJSON *object) {
    const chebyshev *state = precond->state;
    cJSON_AddNumberToObject(object, "chebyshev_lower", state->lower);
    cJSON_AddNumberToObject(object, "chebyshev_upper", state->upper);
}

const hsp_precond_ops hsp_chebyshev_precond = {
    .name = "chebyshev",
    .state_size = sizeof(chebyshev),
    .analyse = analyse,
    .reserve = reserve,
    .update = update,
    .apply = apply,
    .report = report,
};
