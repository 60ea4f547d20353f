/* Multigrid as a preconditioner: when its hierarchy is kept, refreshed or built anew. */
#include "precond/amg/hierarchy.h"
#include "precond/precond.h"

/* A refreshed hierarchy has gone stale once it needs this many times the iterations. */
#define STALE_PACE 1.5

static hsp_status reserve(hsp_precond *precond) {
    hsp_hierarchy *hierarchy = precond->state;
    return hierarchy->finest ? hsp_cycle_reserve(hierarchy, precond->k, &precond->vectors) : HSP_OK;
}

static hsp_status build(hsp_precond *precond) {
    hsp_hierarchy *hierarchy = precond->state;
    hierarchy->matrix = precond->matrix;
    hierarchy->options = precond->options;
    precond->moved = true;
    hsp_pool_release(&precond->vectors);
    HSP_TRY(hsp_hierarchy_build(hierarchy));
    return reserve(precond);
}

static hsp_status refresh(hsp_precond *precond) {
    hsp_hierarchy *hierarchy = precond->state;
    const hsp_operator *copy = &hierarchy->finest->own;
    const int rebuilds = copy->rebuilds;
    HSP_TRY(hsp_hierarchy_refresh(hierarchy));
    if (hierarchy->outdated) {
        return build(precond);
    }
    precond->moved |= hierarchy->moved || copy->rebuilds != rebuilds;
    return hsp_cycle_reserve_operators(hierarchy, precond->k);
}

static hsp_status update(hsp_precond *precond, const hsp_diagonal_survey *survey) {
    hsp_hierarchy *hierarchy = precond->state;
    const hsp_options *options = precond->options;
    HSP_TRY(
        hsp_precond_refuse_rows(precond, survey->singular, "has a zero or missing diagonal entry"));
    /* To be frozen, or to thaw, a cycle in the matrix's precision gains or loses a copy of it. */
    const bool frozen = options->amg_reuse == HSP_REUSE_ALL;
    if (hierarchy->finest == NULL || hierarchy->outdated ||
        (frozen != hierarchy->frozen && !precond->narrows) ||
        options->amg_reuse == HSP_REUSE_NONE ||
        hierarchy->unknowns.version != precond->matrix->modes.version) {
        HSP_TRY(build(precond));
    } else if (options->amg_reuse == HSP_AUTO) {
        HSP_TRY(refresh(precond));
    }
    hierarchy->frozen = frozen;
    precond->narrows = hierarchy->precision != precond->matrix->precision;
    precond->aged = hierarchy->refreshes > 0;
    precond->can_strengthen = precond->aged || precond->narrows;
    return HSP_OK;
}

static void apply(hsp_precond *precond, const void *r, void *z, const int *stop) {
    hsp_cycle_queue(precond->state, precond->k, r, z, stop);
}

static void expire(hsp_precond *precond) {
    hsp_hierarchy *hierarchy = precond->state;
    hierarchy->outdated = true;
    precond->version = -1;
}

static void review(hsp_precond *precond, double pace) {
    hsp_hierarchy *hierarchy = precond->state;
    if (hierarchy->fresh_pace == 0) {
        hierarchy->fresh_pace = pace;
    } else if (hierarchy->refreshes > 0 && pace >= STALE_PACE * hierarchy->fresh_pace) {
        expire(precond);
    }
}

/* First new aggregates, and if those fail too, more digits. */
static void strengthen(hsp_precond *precond) {
    hsp_hierarchy *hierarchy = precond->state;
    hierarchy->needs_f64 |= hierarchy->refreshes == 0;
    expire(precond);
}

static void report(const hsp_precond *precond, cJSON *object) {
    hsp_hierarchy_report(precond->state, object);
}

static void release(hsp_precond *precond) {
    hsp_hierarchy_release(precond->state);
}

const hsp_precond_ops hsp_amg_precond = {
    .name = "amg",
    .costly = true,
    .state_size = sizeof(hsp_hierarchy),
    .reserve = reserve,
    .update = update,
    .apply = apply,
    .review = review,
    .strengthen = strengthen,
    .report = report,
    .release = release,
};
