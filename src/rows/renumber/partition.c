#include "comm/entry.h"
#include "comm/transport.h"
#include "partition/quality.h"
#include "rows/output/write.h"
#include "rows/renumber/renumber.h"

#include <stdio.h>

/* Building the graph for METIS takes about 32 bytes per edge on one rank: 6.4 GB at this size. */
#define SERIAL_EDGES INT64_C(200000000)

hsp_partition_task hsp_describe_task(const hsp_rows *rows, int parts, bool for_ranks) {
    hsp_partition_task task = {.team = &rows->context->team,
                               .slab = &rows->slab,
                               .row_starts = rows->axes[HSP_AXIS_ROWS].starts,
                               .column_starts = rows->axes[HSP_AXIS_COLUMNS].starts,
                               .entries = rows->global_entries,
                               .parts = parts,
                               .for_ranks = for_ranks,
                               .staged = for_ranks && rows->context->transport->stages,
                               .serial_edges = SERIAL_EDGES};
    task.node_size =
        rows->coordinates.dimensions > 0 ? rows->coordinates.node_size : hsp_find_node_size(&task);
    return task;
}

static hsp_status find_partition(const hsp_rows *rows, const hsp_partition_task *task,
                                 const hsp_options *options, hsp_partition *partition) {
    if (options->partition_file[0] == '\0') {
        return options->partitioner == HSP_AUTO
                   ? hsp_choose_partition(task, partition)
                   : hsp_run_partitioner(task, options->partitioner, partition);
    }
    partition->partitioner = "file";
    snprintf(partition->reason, HSP_PARTITION_REASON_SIZE, "read from partition-file");
    partition->row_parts = HSP_ARRAY(&partition->arena, int64_t, rows->slab.rows);
    HSP_TRY(hsp_agree(task->team, partition->arena.status));
    HSP_TRY(hsp_read_parts(rows, options->partition_file, task->parts, partition->row_parts));
    return hsp_place_columns(task, false, partition);
}

static bool stays(const hsp_team *team, const int64_t *parts, int64_t count) {
    bool here = true;
    for (int64_t i = 0; team->size > 1 && here && i < count; i++) {
        here = parts[i] == team->rank;
    }
    return hsp_team_all(team, here);
}

/* Both axes may share one renumbering: moving an array a second time does nothing. */
static void adopt(hsp_rows *rows, hsp_axis axis, hsp_arena *arena, const hsp_renumbering *numbers) {
    hsp_arena_move(arena, &rows->arena, numbers->starts);
    hsp_arena_move(arena, &rows->arena, numbers->original);
    rows->axes[axis] = (hsp_distribution){.starts = numbers->starts,
                                          .original_starts = rows->axes[axis].starts,
                                          .original = numbers->original};
}

static hsp_status redistribute(hsp_rows *rows, const hsp_partition_task *task,
                               hsp_partition *partition) {
    const hsp_team *team = task->team;
    const bool rows_stay = stays(team, partition->row_parts, rows->slab.rows);
    const bool columns_stay = stays(team, partition->column_parts, hsp_task_local_columns(task));
    if (rows_stay && columns_stay) {
        return hsp_team_check(team, 0);
    }
    hsp_arena *arena = &partition->arena;
    hsp_renumbering row_axis;
    HSP_TRY(
        hsp_renumber_axis(team, task->row_starts, partition->row_parts, NULL, arena, &row_axis));
    hsp_renumbering column_axis = row_axis;
    if (partition->column_parts != partition->row_parts) {
        HSP_TRY(hsp_renumber_axis(team, task->column_starts, partition->column_parts, NULL, arena,
                                  &column_axis));
    }
    HSP_TRY(hsp_move_entries(rows, &row_axis, &column_axis));
    adopt(rows, HSP_AXIS_ROWS, arena, &row_axis);
    adopt(rows, HSP_AXIS_COLUMNS, arena, &column_axis);
    return HSP_OK;
}

hsp_status hsp_rows_partition(hsp_rows *rows, const char *options) {
    HSP_ENTER(rows);
    if (rows->partitioner != NULL) {
        return hsp_fail(HSP_ERROR_INPUT, "the rows are already partitioned");
    }
    hsp_options parsed = rows->context->options;
    HSP_TRY(hsp_agree_options(&rows->context->team, &parsed, HSP_SCOPE_PARTITION, options));
    const bool orders = parsed.order == HSP_ROWS_FOR_LOCALITY;
    if (orders && rows->slab.global_rows != rows->slab.global_columns) {
        return hsp_fail(HSP_ERROR_INPUT, "order=locality needs a square matrix; use order=given");
    }
    const hsp_partition_task task = hsp_describe_task(rows, rows->context->team.size, true);
    hsp_partition partition = {0};
    hsp_status status = find_partition(rows, &task, &parsed, &partition);
    if (status == HSP_OK) {
        status = redistribute(rows, &task, &partition);
    }
    if (status == HSP_OK) {
        rows->partitioner = partition.partitioner;
        snprintf(rows->partitioner_reason, sizeof rows->partitioner_reason, "%s", partition.reason);
    }
    hsp_arena_release(&partition.arena);
    return status == HSP_OK && orders ? hsp_order_rows(rows) : status;
}

static hsp_status report_plan(hsp_rows *rows, const hsp_partition_task *task,
                              const hsp_partition *partition, const char **json) {
    int64_t edge_cut;
    int64_t halo;
    double imbalance;
    HSP_TRY(hsp_measure_edge_cut(task, partition, &edge_cut));
    HSP_TRY(hsp_measure_halo(task, partition, &halo));
    HSP_TRY(hsp_measure_imbalance(task, partition->row_parts, task->parts, &imbalance));
    cJSON *report = cJSON_CreateObject();
    cJSON_AddNumberToObject(report, "parts", task->parts);
    cJSON_AddStringToObject(report, "partitioner", partition->partitioner);
    cJSON_AddStringToObject(report, "partitioner_reason", partition->reason);
    cJSON_AddNumberToObject(report, "edge_cut", (double)edge_cut);
    cJSON_AddNumberToObject(report, "halo_entries", (double)halo);
    cJSON_AddNumberToObject(report, "imbalance", imbalance);
    return hsp_agree(task->team, hsp_report_publish(&rows->report, report, json));
}

static hsp_status check_plan(const hsp_team *team, int parts, const char *path) {
    const bool same_parts = hsp_team_max(team, parts) == parts;
    const bool same_wish = hsp_team_max(team, path != NULL) == (path != NULL);
    if (!same_parts || !same_wish) {
        return hsp_fail(HSP_ERROR_INPUT, "the ranks differ in the number of parts or the path");
    }
    if (parts < 1 || parts > HSP_MOST_PARTS) {
        return hsp_fail(HSP_ERROR_INPUT, "parts cannot be %d; it takes a number from 1 to %d",
                        parts, HSP_MOST_PARTS);
    }
    return HSP_OK;
}

hsp_status hsp_rows_plan_partition(hsp_rows *rows, int parts, const char *options, const char *path,
                                   const char **json) {
    HSP_ENTER(rows);
    const hsp_team *team = &rows->context->team;
    HSP_TRY(hsp_agree(team, check_plan(team, parts, path)));
    if (path != NULL) {
        hsp_output_format format;
        HSP_TRY(hsp_agree_on_format(team, path, HSP_WRITE_PARTITION, 0, &format));
        HSP_TRY(hsp_check_output(rows->context, path));
    }
    hsp_options parsed = rows->context->options;
    HSP_TRY(hsp_agree_options(team, &parsed, HSP_SCOPE_PARTITION, options));
    const hsp_partition_task task = hsp_describe_task(rows, parts, false);
    hsp_partition partition = {0};
    hsp_status status = find_partition(rows, &task, &parsed, &partition);
    if (status == HSP_OK && json != NULL) {
        status = report_plan(rows, &task, &partition, json);
    }
    if (status == HSP_OK && path != NULL) {
        status = hsp_write_parts(rows, path, partition.row_parts);
    }
    hsp_arena_release(&partition.arena);
    return status;
}
