/* A matrix's report. */
#include "api/matrix.h"
#include "comm/entry.h"
#include "operator/ordered.h"

/* Of device memory. */
typedef struct bytes {
    int64_t for_products;
    int64_t held; /* in all: also the pattern, and the maps that new values take */
} bytes;

static bytes count_bytes(const hsp_operator *op) {
    const int64_t buffers = op->transposed.bytes + op->halo.pool.bytes + op->halo.buffers.bytes;
    bytes total = {buffers, buffers + op->pool.bytes + op->split.pool.bytes};
    const hsp_block *blocks[] = {op->local.block, op->local.wide, op->remote.block,
                                 op->remote.wide};
    for (int i = 0; i < HSP_COUNT(blocks); i++) {
        total.for_products += blocks[i] ? hsp_block_product_bytes(blocks[i]) : 0;
        total.held += blocks[i] ? blocks[i]->pool.bytes : 0;
    }
    return total;
}

hsp_status hsp_matrix_report(hsp_matrix *matrix, const char **json) {
    HSP_ENTER(matrix);
    HSP_REQUIRE(json);
    HSP_TRY(hsp_operator_check_blocks(&matrix->op));
    hsp_ordered *copy = matrix->op.ordered;
    hsp_operator *op = matrix->op.rests ? &copy->op : &matrix->op;
    const hsp_team *team = &op->context->team;
    const hsp_block *block = op->local.block;
    const int32_t ghosts = op->split.remote.csr.width;
    const bytes mine = {count_bytes(op).for_products, count_bytes(&matrix->op).held +
                                                          (copy ? count_bytes(&copy->op).held : 0) +
                                                          matrix->transposition.pool.bytes};
    const hsp_phases phases =
        copy ? hsp_phases_sum(matrix->op.phases, &copy->op.phases) : matrix->op.phases;
    cJSON *report = cJSON_CreateObject();
    cJSON_AddStringToObject(report, "format", block->format->name);
    cJSON_AddStringToObject(report, "variant", block->variant);
    cJSON_AddStringToObject(report, "reason", op->reason);
    cJSON_AddStringToObject(report, "precision", hsp_precision_name(op->precision));
    cJSON_AddNumberToObject(report, "bytes", (double)hsp_team_sum(team, mine.for_products));
    cJSON_AddNumberToObject(report, "held_bytes", (double)hsp_team_sum(team, mine.held));
    cJSON_AddNumberToObject(report, "halo_entries", (double)hsp_team_sum(team, ghosts));
    cJSON_AddNumberToObject(report, "setup_seconds",
                            hsp_team_max_real(team, matrix->setup_seconds));
    cJSON_AddNumberToObject(report, "compile_seconds",
                            hsp_team_max_real(team, block->compile_seconds));
    cJSON_AddNumberToObject(report, "rebuilds", op->rebuilds);
    hsp_add_spread(team, report, "halo_bytes", (double)hsp_element_size(op->precision) * ghosts);
    hsp_add_spread(team, report, "neighbours", op->halo.plan.receive.count);
    hsp_add_features(report, op->features);
    hsp_add_phases(team, report, &phases);
    return hsp_agree(team, hsp_report_publish(&matrix->report, report, json));
}
