/* The nodes of the finest level, and its modes: from the caller, or from the pattern. */
#include "kernels/loops/amg/tentative.h"
#include "precond/amg/hierarchy.h"

static hsp_status choose_nodes(const hsp_hierarchy *hierarchy, hsp_unknowns *unknowns) {
    const hsp_operator *matrix = hierarchy->matrix;
    if (hierarchy->options->block_size != HSP_AUTO) {
        unknowns->node_size = hierarchy->options->block_size;
        unknowns->nodes_from = "block-size";
    } else if (matrix->modes.dimensions > 0) {
        unknowns->node_size = matrix->modes.node_size;
        unknowns->nodes_from = "the coordinates";
    } else {
        HSP_TRY(hsp_operator_find_node_size(matrix, &unknowns->node_size));
        unknowns->nodes_from = "the pattern";
    }
    if (!hsp_ranks_hold_whole_nodes(&matrix->split, unknowns->node_size)) {
        unknowns->node_size = 1;
        unknowns->nodes_from = "ranks that divide larger nodes";
    }
    return HSP_OK;
}

static void choose_modes(const hsp_modes *given, hsp_unknowns *unknowns) {
    const int size = unknowns->node_size;
    const int rotations = hsp_rotation_count(given->dimensions);
    unknowns->mode_count = size;
    unknowns->has_modes = size > 1 || given->count > 0;
    unknowns->modes_from = "constants";
    if (given->count > 0) {
        unknowns->mode_count = given->count;
        unknowns->modes_from = "the near-null space";
    } else if (rotations > 0 && size == given->node_size && size >= given->dimensions &&
               size + rotations <= HSP_MOST_MODES) {
        unknowns->dimensions = given->dimensions;
        unknowns->mode_count += rotations;
        unknowns->modes_from = "the coordinates";
    }
}

hsp_status hsp_choose_unknowns(hsp_hierarchy *hierarchy) {
    const hsp_operator *matrix = hierarchy->matrix;
    hsp_unknowns *unknowns = &hierarchy->unknowns;
    *unknowns = (hsp_unknowns){.node_size = 1,
                               .nodes_from = "the matrix's small size",
                               .mode_count = 1,
                               .modes_from = "constants",
                               .version = matrix->modes.version};
    if (matrix->split.global_rows > HSP_INVERTED_ROWS) {
        HSP_TRY(choose_nodes(hierarchy, unknowns));
        choose_modes(&matrix->modes, unknowns);
    }
    return HSP_OK;
}

hsp_status hsp_make_finest_modes(hsp_visit *visit) {
    const hsp_unknowns *unknowns = &visit->hierarchy->unknowns;
    const hsp_modes *given = &visit->hierarchy->matrix->modes;
    const int64_t rows = hsp_level_local_rows(visit->level);
    if (given->count > 0) {
        visit->modes = given->vectors;
        return HSP_OK;
    }
    visit->modes = HSP_TAKE_ZEROS(&visit->scratch, double, rows * unknowns->mode_count);
    HSP_TRY(hsp_visit_agree(visit));
    HSP_FOR(visit->scratch.device, make_rigid_modes, hsp_level_nodes(visit->level),
            .node_size = unknowns->node_size, .dimensions = unknowns->dimensions,
            .coordinates = given->coordinates,
            .origin = {given->origin[0], given->origin[1], given->origin[2]},
            .modes = visit->modes);
    return HSP_OK;
}
