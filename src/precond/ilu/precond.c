/* An incomplete factorisation as a preconditioner. */
#include "precond/precond.h"

#include "precond/ilu/ilu.h"

static hsp_status analyse(hsp_precond *precond) {
    hsp_ilu *ilu = precond->state;
    *ilu = (hsp_ilu){precond->matrix, precond->options, .precision = precond->matrix->precision};
    return HSP_OK;
}

/* The first update finds how large the subdomain is. */
static hsp_status reserve(hsp_precond *precond) {
    return precond->version >= 0 ? hsp_ilu_reserve(precond->state, precond->k) : HSP_OK;
}

static hsp_status update(hsp_precond *precond, const hsp_diagonal_survey *survey) {
    (void)survey;
    HSP_TRY(hsp_ilu_update(precond->state, &precond->moved));
    return hsp_ilu_reserve(precond->state, precond->k);
}

static void apply(hsp_precond *precond, const void *r, void *z, const int *stop) {
    hsp_ilu_queue(precond->state, (hsp_ilu_call){precond->k, r, z, .stop = stop});
}

static void report(const hsp_precond *precond, cJSON *object) {
    hsp_ilu_report(precond->state, object);
}

static void release(hsp_precond *precond) {
    hsp_ilu_release(precond->state);
}

const hsp_precond_ops hsp_ilu_precond = {
    .name = "ilu",
    .state_size = sizeof(hsp_ilu),
    .analyse = analyse,
    .reserve = reserve,
    .update = update,
    .apply = apply,
    .report = report,
    .release = release,
};
