#include "operator/traits.h"

#include "kernels/loops/traits.h"
#include "kernels/steps/driver.h"
#include "operator/probes.h"

/* On the device. */
typedef struct survey {
    uint64_t *kinds;
    void *noise[2];
    hsp_probe probe;
} survey;

/* What a survey comes to, over all ranks. */
typedef struct findings {
    uint64_t kinds;
    double balanced_rows;
    bool symmetric;
} findings;

static hsp_status run_survey(hsp_operator *matrix, const survey *s, bool skips_lone_rows,
                             findings *found) {
    hsp_device *device = matrix->context->device;
    const hsp_team *team = &matrix->context->team;
    void *balanced = s->probe.product;
    HSP_FOR_LANES(device, survey_traits, matrix->split.local.rows, hsp_operator_row_steps(matrix),
                  .a = hsp_operator_rows(matrix), .seed = matrix->split.first_row + 1,
                  .skips_lone_rows = skips_lone_rows, .kinds = s->kinds, .balanced = balanced,
                  .noise = {s->noise[0], s->noise[1]});
    found->balanced_rows = hsp_probe_square(&s->probe, balanced);
    const double rounding = hsp_is_single(matrix) ? 1e-5 : 1e-9;
    found->symmetric = hsp_probe_skew(&s->probe, s->noise[0], s->noise[1]) <= rounding;
    HSP_TRY(hsp_agree(team, HSP_READ(device, &found->kinds, s->kinds)));
    return hsp_team_reduce(team, &found->kinds, 1, MPI_UINT64_T, MPI_BOR);
}

static bool has_both(uint64_t kinds, uint64_t some, uint64_t others) {
    return (kinds & some) != 0 && (kinds & others) != 0;
}

hsp_status hsp_measure_traits(hsp_operator *matrix, hsp_traits *traits) {
    HSP_SCRATCH_POOL(scratch, matrix->context->device);
    survey s = {0};
    s.kinds = HSP_TAKE_ZEROS(&scratch, uint64_t, 1);
    s.noise[0] = hsp_operator_take_vector(matrix, &scratch);
    s.noise[1] = hsp_operator_take_vector(matrix, &scratch);
    HSP_TRY(hsp_probe_open(&s.probe, matrix, &scratch));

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
    HSP_SCRATCH_POOL(scratch, device);
    hsp_probe probe;
    HSP_TRY(hsp_probe_open(&probe, matrix, &scratch));
    void *own = probe.product;
    HSP_FOR(device, invert_diagonal_sizes, rows, .a = hsp_operator_rows(matrix), .inverses = own);
    hsp_halo_begin(&matrix->halo, 1, own, (hsp_strides){1, 1});
    const void *ghosts = hsp_halo_end(&matrix->halo);
    HSP_FOR(device, fill_hollow_rows, rows, .a = hsp_operator_rows(matrix),
            .inverses = {own, ghosts}, .filled = inverses);
    hsp_phases_collect(&matrix->phases);
    return hsp_context_wait(matrix->context);
}
