/* What a hierarchy looks like, and where its time goes. */
#include "precond/amg/hierarchy.h"

static const char *const stage_names[HSP_AMG_STAGES] = {
    [HSP_STAGE_SURVEY] = "survey",
    [HSP_STAGE_AGGREGATES] = "aggregates",
    [HSP_STAGE_PROLONGATORS] = "prolongators",
    [HSP_STAGE_GALERKIN] = "galerkin",
    [HSP_STAGE_FORMATS] = "formats",
    [HSP_STAGE_SMOOTHERS] = "smoothers",
};

void hsp_charge_stage(const hsp_visit *visit, hsp_amg_stage stage) {
    hsp_hierarchy *hierarchy = visit->hierarchy;
    hsp_device_finish(visit->scratch.device);
    const double now = hsp_clock();
    hierarchy->stage_seconds[stage] += now - hierarchy->clock;
    visit->level->setup_seconds += now - hierarchy->clock;
    hierarchy->clock = now;
}

static cJSON *describe_level(const hsp_hierarchy *hierarchy, const hsp_level *level) {
    cJSON *object = cJSON_CreateObject();
    cJSON_AddNumberToObject(object, "rows", (double)level->rows);
    cJSON_AddNumberToObject(object, "entries", (double)level->entries);
    cJSON_AddNumberToObject(object, "ranks", level->ranks);
    if (level->matrix == NULL) {
        cJSON_AddStringToObject(object, "format", "inverse");
    } else {
        cJSON_AddStringToObject(object, "format", level->matrix->local.block->format->name);
        cJSON_AddNumberToObject(object, "cycled_entries", (double)level->cycled_entries);
        cJSON_AddStringToObject(object, "smoother",
                                level->smoother.ilu       ? "ilu"
                                : level->smoother.by_sums ? "jacobi"
                                                          : "chebyshev");
        cJSON_AddNumberToObject(object, "degree", level->smoother.degree);
        cJSON_AddNumberToObject(object, "eigenvalue_bound", level->smoother.bound);
    }
    cJSON_AddNumberToObject(object, "setup_seconds", level->setup_seconds);
    if (hierarchy->timed_cycles > 0) {
        cJSON_AddNumberToObject(object, "cycle_seconds",
                                level->cycle_seconds / (double)hierarchy->timed_cycles);
    }
    return object;
}

void hsp_hierarchy_report(const hsp_hierarchy *hierarchy, cJSON *report) {
    const hsp_unknowns *unknowns = &hierarchy->unknowns;
    cJSON *object = cJSON_AddObjectToObject(report, "amg");
    cJSON *levels = cJSON_AddArrayToObject(object, "levels");
    const double finest_entries = fmax((double)hierarchy->finest->entries, 1);
    double entries = 0;
    for (const hsp_level *level = hierarchy->finest; levels && level; level = level->coarser) {
        cJSON_AddItemToArray(levels, describe_level(hierarchy, level));
        entries += (double)level->entries;
    }
    cJSON_AddNumberToObject(object, "operator_complexity", entries / finest_entries);
    cJSON_AddStringToObject(object, "precision", hsp_precision_name(hierarchy->precision));
    cJSON_AddBoolToObject(object, "symmetric", hierarchy->symmetric);
    cJSON_AddNumberToObject(object, "node_size", unknowns->node_size);
    cJSON_AddStringToObject(object, "nodes_from", unknowns->nodes_from);
    cJSON_AddNumberToObject(object, "modes", unknowns->mode_count);
    cJSON_AddStringToObject(object, "modes_from", unknowns->modes_from);
    cJSON_AddNumberToObject(object, "builds", hierarchy->builds);
    cJSON_AddNumberToObject(object, "refreshes", hierarchy->refreshes);
    if (hierarchy->finest->smoother.ilu != NULL) {
        hsp_ilu_report(hierarchy->finest->smoother.ilu, report);
    }
    cJSON *stages = cJSON_AddObjectToObject(object, "setup_seconds");
    for (int stage = 0; stage < HSP_AMG_STAGES; stage++) {
        cJSON_AddNumberToObject(stages, stage_names[stage], hierarchy->stage_seconds[stage]);
    }
}
