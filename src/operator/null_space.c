/* The null space that the caller gives a matrix, kept on the host as an orthonormal basis. */
#include "base/arithmetic.h"
#include "operator/operator.h"

#include <math.h>
#include <string.h>

enum {
    MOST_VECTORS = 1024
};

/* Collective. */
static double dot(const hsp_team *team, const double *u, const double *v, int32_t count) {
    double sum = 0;
    for (int32_t i = 0; i < count; i++) {
        sum += u[i] * v[i];
    }
    return hsp_team_sum_real(team, sum);
}

static void divide(double *v, int32_t count, double divisor) {
    for (int32_t i = 0; i < count; i++) {
        v[i] /= divisor;
    }
}

/* Collective. Makes vector `number` orthonormal to those before it, by Gram-Schmidt twice. */
static hsp_status orthonormalize(const hsp_team *team, double *basis, int32_t count, int number) {
    double *v = basis + (int64_t)number * count;
    double peak = 0;
    for (int32_t i = 0; i < count; i++) {
        peak = isnan(v[i]) ? INFINITY : fmax(peak, fabs(v[i]));
    }
    peak = hsp_team_max_real(team, peak);
    if (peak == 0 || isinf(peak)) {
        return hsp_fail(HSP_ERROR_INPUT, "vector %d of the null space (counting from 1) is %s",
                        number + 1, peak == 0 ? "zero" : "not finite");
    }
    divide(v, count, peak);
    const double before = sqrt(dot(team, v, v, count));
    for (int step = 0; step < 2 * number; step++) {
        const double *earlier = basis + (int64_t)(step % number) * count;
        const double component = dot(team, earlier, v, count);
        for (int32_t i = 0; i < count; i++) {
            v[i] -= component * earlier[i];
        }
    }
    const double after = sqrt(dot(team, v, v, count));
    if (after < 1e-8 * before) {
        return hsp_fail(HSP_ERROR_INPUT,
                        "vector %d of the null space (counting from 1) is a combination of those "
                        "before it",
                        number + 1);
    }
    divide(v, count, after);
    return HSP_OK;
}

/* From the caller's row-major vectors to one vector after another. */
static hsp_status fetch(const hsp_operator *matrix, int k, const double *vectors, hsp_arena *arena,
                        double **basis) {
    const int32_t count = matrix->split.local.width;
    if (k < 0 || k > MOST_VECTORS) {
        return hsp_fail(HSP_ERROR_INPUT, "a null space has from 0 to %d vectors, not %d",
                        MOST_VECTORS, k);
    }
    if (vectors == NULL && k > 0 && count > 0) {
        return hsp_fail(HSP_ERROR_INPUT, "hsp_matrix_set_null_space was given a NULL pointer");
    }
    double *by_rows = HSP_ARRAY(arena, double, (int64_t)count *k);
    *basis = HSP_ARRAY(arena, double, (int64_t)count *k);
    HSP_TRY(arena->status);
    HSP_TRY(
        hsp_device_transfer(matrix->context->device, by_rows, vectors, sizeof(double) * count * k));
    for (int64_t i = 0; i < (int64_t)count * k; i++) {
        (*basis)[i % k * count + i / k] = by_rows[i];
    }
    return HSP_OK;
}

static hsp_status replace(hsp_operator *matrix, int k, const double *vectors, hsp_arena *scratch) {
    const hsp_team *team = &matrix->context->team;
    double *basis = NULL;
    HSP_TRY(hsp_agree(team, fetch(matrix, k, vectors, scratch, &basis)));
    if (!hsp_team_same(team, k)) {
        return hsp_fail(HSP_ERROR_INPUT, "the ranks give different numbers of null vectors");
    }
    for (int number = 0; number < k; number++) {
        HSP_TRY(orthonormalize(team, basis, matrix->split.local.width, number));
    }
    HSP_TRY(hsp_team_check(team, 0));
    hsp_arena_drop(&matrix->arena, matrix->null_basis);
    hsp_arena_move(scratch, &matrix->arena, basis);
    matrix->null_basis = basis;
    matrix->null_count = k;
    matrix->version++;
    return HSP_OK;
}

hsp_status hsp_operator_set_null_space(hsp_operator *matrix, int k, const double *vectors) {
    hsp_arena scratch = {0};
    const hsp_status status = replace(matrix, k, vectors, &scratch);
    hsp_arena_release(&scratch);
    return status;
}
