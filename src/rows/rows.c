#include "rows/rows.h"

#include "comm/entry.h"

hsp_status hsp_rows_create(hsp_context *context, int64_t local_rows, int64_t local_columns,
                           hsp_rows **rows) {
    const hsp_team *team = &context->team;
    *rows = NULL;
    HSP_TRY(hsp_agree(team, hsp_check_share(team, local_rows, "rows")));
    HSP_TRY(hsp_agree(team, hsp_check_share(team, local_columns, "columns")));

    hsp_arena arena = {0};
    hsp_rows *made = HSP_ARRAY(&arena, hsp_rows, 1);
    int64_t *row_starts = HSP_ARRAY(&arena, int64_t, team->size + 1);
    int64_t *column_starts = HSP_ARRAY(&arena, int64_t, team->size + 1);
    hsp_status status = hsp_agree(team, arena.status);
    status = status ? status : hsp_gather_starts(team, local_rows, row_starts);
    status = status ? status : hsp_gather_starts(team, local_columns, column_starts);
    if (status != HSP_OK) {
        hsp_arena_release(&arena);
        return status;
    }
    *made = (hsp_rows){
        .arena = arena,
        .context = hsp_context_retain(context),
        .slab = {.global_rows = row_starts[team->size],
                 .global_columns = column_starts[team->size],
                 .first_row = row_starts[team->rank],
                 .rows = local_rows},
        .axes = {{.starts = row_starts}, {.starts = column_starts}},
    };
    *rows = made;
    return HSP_OK;
}

hsp_status hsp_rows_seal(hsp_rows *rows) {
    const hsp_team *team = &rows->context->team;
    const int64_t entries = rows->slab.offsets[rows->slab.rows];
    rows->global_entries = hsp_team_sum(team, entries);
    return hsp_agree(team, hsp_check_share(team, entries, "entries"));
}

void hsp_rows_destroy(hsp_rows *rows) {
    if (rows != NULL) {
        hsp_route_release(rows->route);
        hsp_report_release(&rows->report);
        hsp_context_destroy(rows->context);
        hsp_arena_release(&rows->arena);
    }
}

static bool has_axis(const hsp_rows *rows, hsp_axis axis) {
    return rows != NULL && (axis == HSP_AXIS_ROWS || axis == HSP_AXIS_COLUMNS);
}

int64_t hsp_rows_global_size(const hsp_rows *rows, hsp_axis axis) {
    return has_axis(rows, axis) ? rows->axes[axis].starts[rows->context->team.size] : 0;
}

int64_t hsp_rows_first_index(const hsp_rows *rows, hsp_axis axis) {
    return has_axis(rows, axis) ? rows->axes[axis].starts[rows->context->team.rank] : 0;
}

int64_t hsp_rows_local_size(const hsp_rows *rows, hsp_axis axis) {
    return has_axis(rows, axis) ? rows->axes[axis].starts[rows->context->team.rank + 1] -
                                      hsp_rows_first_index(rows, axis)
                                : 0;
}

int64_t hsp_rows_global_entries(const hsp_rows *rows) {
    return rows ? rows->global_entries : 0;
}

void hsp_rows_view(const hsp_rows *rows, const int64_t **offsets, const int64_t **columns,
                   const double **values) {
    *offsets = rows ? rows->slab.offsets : NULL;
    *columns = rows ? rows->slab.columns : NULL;
    *values = rows ? rows->slab.values : NULL;
}

void hsp_rows_original_indices(const hsp_rows *rows, hsp_axis axis, int64_t *indices) {
    const int64_t *original = has_axis(rows, axis) ? rows->axes[axis].original : NULL;
    const int64_t first = hsp_rows_first_index(rows, axis);
    const int64_t count = hsp_rows_local_size(rows, axis);
    for (int64_t i = 0; i < count; i++) {
        indices[i] = original ? original[i] : first + i;
    }
}

hsp_status hsp_rows_report(hsp_rows *rows, const char **json) {
    HSP_ENTER(rows);
    HSP_REQUIRE(json);
    const hsp_team *team = &rows->context->team;
    const double most = (double)hsp_team_max(team, rows->slab.offsets[rows->slab.rows]);
    const double mean = (double)rows->global_entries / team->size;

    cJSON *report = cJSON_CreateObject();
    cJSON_AddNumberToObject(report, "rows", (double)rows->slab.global_rows);
    cJSON_AddNumberToObject(report, "cols", (double)rows->slab.global_columns);
    cJSON_AddNumberToObject(report, "nnz", (double)rows->global_entries);
    cJSON_AddNumberToObject(report, "imbalance", mean > 0 ? most / mean : 1);
    cJSON_AddNumberToObject(report, "stored_rhs", rows->rhs_count);
    cJSON_AddStringToObject(report, "partitioner", rows->partitioner ? rows->partitioner : "none");
    cJSON_AddStringToObject(report, "partitioner_reason", rows->partitioner_reason);
    return hsp_agree(team, hsp_report_publish(&rows->report, report, json));
}
