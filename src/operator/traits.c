#include "operator/traits.h"

#include "kernels/loops/traits.h"
#include "kernels/steps/driver.h"

/* On the device. */
typedef struct survey {
    uint64_t *kinds;
    double *sums;
    void *noise[2];
    void *work;
} survey;

/* What a survey comes to, over all ranks. */
typedef struct findings {
    uint64_t kinds;
    double balanced_rows;
    bool symmetric;
} findings;

static hsp_status reserve_vector(hsp_operator *matrix) {
    const hsp_product vector = {.k = 1, .x_stride = 1, .y_stride = 1};
    return hsp_agree(&matrix->context->team, hsp_operator_reserve(matrix, &vector));
}

static void *take_vector(const hsp_operator *matrix, hsp_pool *pool) {
    return hsp_pool_take(pool, matrix->split.local.rows, hsp_operator_element_size(matrix));
}

/* For noise u and v, u . A v - v . A u is about the root of the rows times the relative size of A's
 * skew part. */
static hsp_status run_survey(hsp_operator *matrix, const survey *s, bool skips_lone_rows,
                             findings *found) {
    enum {
        BALANCED = 2,
        SUMS
    };
    hsp_device *device = matrix->context->device;
    const hsp_team *team = &matrix->context->team;
    HSP_FOR_LANES(device, survey_traits, matrix->split.local.rows, hsp_operator_row_steps(matrix),
                  .a = hsp_operator_rows(matrix), .seed = matrix->split.first_row + 1,
                  .skips_lone_rows = skips_lone_rows, .kinds = s->kinds, .balanced = s->work,
                  .noise = {s->noise[0], s->noise[1]});
    hsp_operator_queue_step(matrix, (hsp_step_call){HSP_STEP_ON(square, .x = s->work), .k = 1,
                                                    .new_sums = s->sums + BALANCED});
    for (int i = 0; i < 2; i++) {
        hsp_operator_apply(matrix, (hsp_product){.alpha = 1,
                                                 .x = s->noise[i],
                                                 .y = s->work,
                                                 .w = s->noise[!i],
                                                 .dot.sums = s->sums + i,
                                                 .k = 1,
                                                 .x_stride = 1,
                                                 .y_stride = 1});
    }
    double sums[SUMS] = {0};
    hsp_device_read(device, sums, s->sums, sizeof sums);
    HSP_TRY(hsp_agree(team, HSP_READ(device, &found->kinds, s->kinds)));
    HSP_TRY(hsp_team_reduce(team, &found->kinds, 1, MPI_UINT64_T, MPI_BOR));
    HSP_TRY(hsp_team_reduce(team, sums, SUMS, MPI_DOUBLE, MPI_SUM));
    const double rounding = hsp_is_single(matrix) ? 1e-5 : 1e-9;
    found->balanced_rows = sums[BALANCED];
    found->symmetric =
        fabs(sums[0] - sums[1]) <= rounding * sqrt((double)matrix->split.global_rows);
    return HSP_OK;
}

static bool has_both(uint64_t kinds, uint64_t some, uint64_t others) {
    return (kinds & some) != 0 && (kinds & others) != 0;
}

hsp_status hsp_measure_traits(hsp_operator *matrix, hsp_traits *traits) {
    HSP_TRY(reserve_vector(matrix));
    HSP_SCRATCH_POOL(scratch, matrix->context->device);
    survey s = {0};
    s.kinds = HSP_TAKE_ZEROS(&scratch, uint64_t, 1);
    s.sums = HSP_TAKE_ZEROS(&scratch, double, HSP_STEP_SUMS);
    s.noise[0] = take_vector(matrix, &scratch);
    s.noise[1] = take_vector(matrix, &scratch);
    s.work = take_vector(matrix, &scratch);
    HSP_TRY(hsp_agree(&matrix->context->team, scratch.status));

    findings whole = {0};
    HSP_TRY(run_survey(matrix, &s, false, &whole));
    findings rest = whole;
    const uint64_t kinds = whole.kinds;
    if (!whole.symmetric && (kinds & (HSP_POSITIVE_LONE_ROW | HSP_NEGATIVE_LONE_ROW))) {
        HSP_TRY(run_survey(matrix, &s, true, &rest));
    }
    const bool hollow = kinds & HSP_HOLLOW_ROW;
    const bool mixed = has_both(kinds, HSP_POSITIVE_ROW, HSP_NEGATIVE_ROW);
    const bool mixed_with_lone_rows = has_both(kinds, HSP_POSITIVE_ROW | HSP_POSITIVE_LONE_ROW,
                                               HSP_NEGATIVE_ROW | HSP_NEGATIVE_LONE_ROW);
    *traits = (hsp_traits){
        .finite = !(kinds & HSP_NOT_FINITE_ROW),
        .hollow = hollow,
        .elliptic = 2 * whole.balanced_rows > (double)matrix->split.global_rows,
        .symmetric = rest.symmetric,
        .one_sign = !hollow && !mixed,
        .lone_rows_differ = rest.symmetric != whole.symmetric || mixed != mixed_with_lone_rows,
    };
    return HSP_OK;
}

void hsp_queue_lone_rows(const hsp_operator *matrix, int k, const void *r, void *e) {
    HSP_FOR(matrix->context->device, solve_lone_rows, matrix->split.local.rows,
            .a = hsp_operator_rows(matrix), .k = k, .r = r, .e = e);
}

hsp_status hsp_invert_positive_diagonal(hsp_operator *matrix, void *inverses) {
    hsp_device *device = matrix->context->device;
    const int32_t rows = matrix->split.local.rows;
    HSP_TRY(reserve_vector(matrix));
    HSP_SCRATCH_POOL(scratch, device);
    void *own = take_vector(matrix, &scratch);
    HSP_TRY(hsp_agree(&matrix->context->team, scratch.status));
    HSP_FOR(device, invert_diagonal_sizes, rows, .a = hsp_operator_rows(matrix), .inverses = own);
    hsp_halo_begin(&matrix->halo, 1, own, (hsp_strides){1, 1});
    const void *ghosts = hsp_halo_end(&matrix->halo);
    HSP_FOR(device, fill_hollow_rows, rows, .a = hsp_operator_rows(matrix),
            .inverses = {own, ghosts}, .filled = inverses);
    hsp_phases_collect(&matrix->phases);
    return hsp_context_wait(matrix->context);
}
