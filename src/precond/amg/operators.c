/* The operators that a cycle applies, in its precision and in formats of their own. */
#include "precond/amg/hierarchy.h"

/* Generated code would come too late for most solves. */
static void prepare(const hsp_hierarchy *hierarchy, hsp_operator *matrix, bool chooses_format) {
    matrix->context = hierarchy->matrix->context;
    matrix->auxiliary = true;
    hsp_options_default(&matrix->options, hierarchy->options->table);
    matrix->options.precision = hierarchy->precision;
    matrix->options.format = chooses_format ? HSP_AUTO : hsp_format_index(&hsp_csr_adaptive_format);
    matrix->options.crsd_codelets = 0;
}

/* A solve's products could not win back the time to build another format than CSR or BSR. */
hsp_status hsp_level_store(hsp_visit *visit, const hsp_shard *shard, hsp_operator *matrix) {
    const hsp_hierarchy *hierarchy = visit->hierarchy;
    HSP_SCRATCH_POOL(scratch, visit->scratch.device);
    hsp_split_values values;
    HSP_TRY(hierarchy->building ? hsp_split_from_shard(&matrix->split, shard) : HSP_OK);
    HSP_TRY(hsp_split_values_from_shard(&matrix->split, shard, &scratch, &values));
    if (!hierarchy->building) {
        return hsp_operator_set_values(matrix, values);
    }
    prepare(hierarchy, matrix, false);
    return hsp_operator_build(matrix, values);
}

/* A frozen hierarchy needs a copy too, since its smoother suits only the values that it had. */
hsp_status hsp_store_finest(const hsp_hierarchy *hierarchy) {
    hsp_operator *original = hierarchy->matrix;
    hsp_level *level = hierarchy->finest;
    if (hierarchy->precision == original->precision &&
        hierarchy->options->amg_reuse != HSP_REUSE_ALL) {
        level->matrix = original;
        return HSP_OK;
    }
    level->matrix = &level->own;
    if (!hierarchy->building) {
        return hsp_operator_copy_values(level->matrix, original);
    }
    prepare(hierarchy, level->matrix, original->local.block->format != &hsp_csr_adaptive_format);
    return hsp_operator_copy(level->matrix, original);
}
