/* The way through the levels, for a build and for a refresh. */
#include "precond/amg/hierarchy.h"

enum {
    DEEPEST = 24
};

/* Within this range, a cycle in f32 can neither overflow nor underflow. */
#define SINGLE_RANGE 0x1p56

/* Below the visit's, if that has one. */
static hsp_status add_level(const hsp_visit *visit, hsp_level **level) {
    hsp_store store = {.pool = {visit->scratch.device, .kind = HSP_CACHED}};
    *level = HSP_ZEROS(&store.arena, hsp_level, 1);
    if (*level != NULL) {
        (*level)->store = store;
        (*level)->finer = visit->level;
        (*level)->depth = visit->level ? visit->level->depth + 1 : 0;
    }
    return hsp_agree(visit->team, store.arena.status);
}

void hsp_hierarchy_release(hsp_hierarchy *hierarchy) {
    if (hierarchy->finest != NULL) {
        hsp_operator_discard_recordings(hierarchy->matrix);
    }
    while (hierarchy->finest != NULL) {
        hsp_level *level = hierarchy->finest;
        hierarchy->finest = level->coarser;
        if (level->smoother.ilu != NULL) {
            hsp_ilu_release(level->smoother.ilu);
        }
        hsp_operator_release(&level->own);
        hsp_operator_release(&level->prolongator);
        hsp_operator_release(&level->restrictor);
        hsp_store_release(&level->store);
    }
}

static bool is_inverted(const hsp_level *level) {
    return level->rows <= HSP_INVERTED_ROWS && level->ranks <= 1;
}

/* Adds a coarser level, unless it would be empty or hardly smaller. A level that is small enough to
 * be inverted gets one of its own size, which brings it onto one rank. */
static hsp_status plan_coarser_level(hsp_visit *visit) {
    hsp_level *level = visit->level;
    hsp_aggregates aggregates;
    HSP_TRY(hsp_aggregate(visit, &aggregates));
    hsp_charge_stage(visit, HSP_STAGE_AGGREGATES);
    const int64_t nodes = level->rows / level->shard.blocks.height;
    const bool shrinks = 10 * aggregates.count <= 9 * nodes || level->rows <= HSP_INVERTED_ROWS;
    if (aggregates.count == 0 || !shrinks) {
        return HSP_OK;
    }
    HSP_TRY(hsp_tentative_pattern(visit, &aggregates));
    hsp_pool_release(&visit->linking);
    hsp_charge_stage(visit, HSP_STAGE_PROLONGATORS);
    return add_level(visit, &level->coarser);
}

static hsp_status transpose_matrix(hsp_visit *visit) {
    hsp_level *level = visit->level;
    hsp_transpose *transposed = &level->coarsening.transposed;
    HSP_TRY(hsp_hold_values(visit));
    if (visit->hierarchy->building) {
        HSP_TRY(hsp_shard_transpose(transposed, &level->store, &level->shard));
    }
    return hsp_shard_transpose_values(transposed, &level->shard, &visit->scratch);
}

/* Leaves `coarser` NULL if this is the last level. */
static hsp_status prepare_coarsening(hsp_visit *visit) {
    const hsp_hierarchy *hierarchy = visit->hierarchy;
    const hsp_level *level = visit->level;
    if (hierarchy->building ? is_inverted(level) || level->depth == DEEPEST : !level->coarser) {
        return HSP_OK;
    }
    HSP_TRY(hierarchy->symmetric ? HSP_OK : transpose_matrix(visit));
    hsp_charge_stage(visit, HSP_STAGE_SURVEY);
    return hierarchy->building ? plan_coarser_level(visit) : HSP_OK;
}

static hsp_status complete_level(hsp_visit *visit, hsp_visit *next) {
    HSP_TRY(is_inverted(visit->level) ? hsp_invert_level(visit) : hsp_set_up_smoother(visit));
    hsp_charge_stage(visit, HSP_STAGE_SMOOTHERS);
    next->level = visit->level->coarser;
    if (next->level == NULL) {
        return HSP_OK;
    }
    HSP_TRY(hsp_make_transfers(visit, next));
    hsp_charge_stage(visit, HSP_STAGE_PROLONGATORS);
    HSP_TRY(hsp_make_coarser_matrix(visit, next));
    hsp_charge_stage(visit, HSP_STAGE_GALERKIN);
    HSP_TRY(hsp_store_transfers(visit));
    hsp_charge_stage(visit, HSP_STAGE_FORMATS);
    return HSP_OK;
}

static hsp_status visit_coarse_level(hsp_visit *visit, hsp_visit *next) {
    hsp_level *level = visit->level;
    HSP_TRY(hsp_plan_slabs(visit));
    HSP_TRY(hsp_survey_level(visit));
    HSP_TRY(prepare_coarsening(visit));
    if (!is_inverted(level)) {
        level->matrix = &level->own;
        HSP_TRY(hsp_store_thinned(visit));
        hsp_charge_stage(visit, HSP_STAGE_FORMATS);
    }
    return complete_level(visit, next);
}

/* A small matrix, or one with no coarser level, is nearly solved by one cycle. In f32 that would
 * cost a second iteration. */
static hsp_precision choose_precision(const hsp_visit *visit) {
    const hsp_hierarchy *hierarchy = visit->hierarchy;
    const hsp_range sizes = visit->survey.sizes;
    const bool fits = hsp_value_of(sizes.greatest) <= SINGLE_RANGE &&
                      hsp_value_of(hsp_range_least(sizes)) >= 1 / SINGLE_RANGE;
    const bool pays = visit->level->coarser != NULL && visit->level->rows > HSP_INVERTED_ROWS;
    const bool allowed = hierarchy->options->amg_precision == HSP_AUTO && !hierarchy->needs_f64;
    return fits && pays && allowed ? HSP_F32 : hierarchy->matrix->precision;
}

/* The links of scalars are their values, which many passes read. */
static hsp_status read_matrix(hsp_visit *visit) {
    const hsp_hierarchy *hierarchy = visit->hierarchy;
    hsp_level *level = visit->level;
    HSP_TRY(hsp_operator_check_values(hierarchy->matrix));
    if (level->shard.blocks.csr.offsets == NULL) {
        HSP_TRY(hsp_shard_from_split(&level->shard, &level->store, &hierarchy->matrix->split,
                                     hierarchy->unknowns.node_size));
    }
    level->shard.blocks.csr.values = NULL;
    HSP_TRY(hsp_plan_slabs(visit));
    return hierarchy->unknowns.has_modes ? HSP_OK : hsp_hold_values(visit);
}

/* The finest level also decides what holds for all of them, or finds that it no longer holds. */
static hsp_status visit_finest_level(hsp_visit *visit, hsp_visit *next) {
    hsp_hierarchy *hierarchy = visit->hierarchy;
    bool symmetric = true;
    HSP_TRY(read_matrix(visit));
    HSP_TRY(hsp_survey_level(visit));
    HSP_TRY(hsp_probe_symmetry(visit, &symmetric));
    hierarchy->outdated = !hierarchy->building && (symmetric != hierarchy->symmetric ||
                                                   choose_precision(visit) != hierarchy->precision);
    if (hierarchy->outdated) {
        return HSP_OK;
    }
    hierarchy->symmetric = symmetric;
    HSP_TRY(prepare_coarsening(visit));
    if (!hierarchy->building && visit->level->coarser != NULL) {
        HSP_TRY(hsp_find_staleness(visit, &hierarchy->outdated));
        hsp_pool_release(&visit->linking);
        hsp_charge_stage(visit, HSP_STAGE_AGGREGATES);
    }
    if (hierarchy->outdated) {
        return HSP_OK;
    }
    hierarchy->precision = choose_precision(visit);
    return complete_level(visit, next);
}

/* Last of all, so that a copy of the matrix takes the memory that set-up has freed. A smoother that
 * factorises has needed it before. */
static hsp_status finish_finest_level(hsp_visit *visit) {
    const hsp_level *level = visit->level = visit->hierarchy->finest;
    if (!visit->hierarchy->outdated && !is_inverted(level) && level->smoother.ilu == NULL) {
        HSP_TRY(hsp_store_finest(visit->hierarchy));
        hsp_charge_stage(visit, HSP_STAGE_FORMATS);
    }
    return hsp_context_wait(visit->hierarchy->matrix->context);
}

/* Only two levels have their values in f64 at a time. */
static hsp_status visit_levels(hsp_hierarchy *hierarchy) {
    hsp_context *context = hierarchy->matrix->context;
    const hsp_pool empty = {context->device, .kind = HSP_SCRATCH};
    const hsp_visit blank = {hierarchy, .team = &context->team, .linking = empty, .scratch = empty};
    hsp_visit visit = blank;
    HSP_TRY(hierarchy->building ? add_level(&visit, &hierarchy->finest) : HSP_OK);
    memset(hierarchy->stage_seconds, 0, sizeof hierarchy->stage_seconds);
    hsp_status status = HSP_OK;
    for (visit.level = hierarchy->finest; visit.level != NULL && status == HSP_OK;) {
        hsp_visit next = blank;
        visit.level->setup_seconds = 0;
        status = visit.level->depth == 0 ? visit_finest_level(&visit, &next)
                                         : visit_coarse_level(&visit, &next);
        hsp_pool_release(&visit.linking);
        hsp_pool_release(&visit.scratch);
        visit = next;
    }
    hsp_pool_release(&visit.scratch);
    return status ? status : finish_finest_level(&visit);
}

hsp_status hsp_hierarchy_build(hsp_hierarchy *hierarchy) {
    hsp_hierarchy_release(hierarchy);
    *hierarchy = (hsp_hierarchy){hierarchy->matrix,
                                 hierarchy->options,
                                 .needs_f64 = hierarchy->needs_f64,
                                 .gets_new_values = hierarchy->gets_new_values,
                                 .building = true,
                                 .builds = hierarchy->builds + 1,
                                 .clock = hsp_clock()};
    HSP_TRY(hsp_choose_unknowns(hierarchy));
    return visit_levels(hierarchy);
}

hsp_status hsp_hierarchy_refresh(hsp_hierarchy *hierarchy) {
    hierarchy->building = hierarchy->moved = false;
    hierarchy->gets_new_values = true;
    hierarchy->refreshes++;
    hierarchy->clock = hsp_clock();
    return visit_levels(hierarchy);
}
