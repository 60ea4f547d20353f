/* The coordinates of a matrix's nodes, from a file or a generator. */
#include "base/arithmetic.h"
#include "comm/entry.h"
#include "rows/common.h"
#include "rows/input/loader.h"
#include "rows/renumber/renumber.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* One way to understand a table. It has a row for each node, or for each row of the matrix. */
typedef struct reading {
    int node_size;
    int rows_per_node;
} reading;

/* A rank gets the nodes that begin in its rows. A single column with a row for each displacement
 * holds the coordinates one after another. */
static hsp_status read_table(hsp_rows *rows, hsp_loader *loader, reading way, hsp_arena *scratch) {
    const hsp_team *team = loader->team;
    const int64_t *row_starts = rows->axes[HSP_AXIS_ROWS].starts;
    int64_t *starts = HSP_ARRAY(scratch, int64_t, team->size + 1);
    HSP_TRY(hsp_agree(team, scratch->status));
    for (int rank = 0; rank <= team->size; rank++) {
        starts[rank] = hsp_divide_up(row_starts[rank], way.node_size) * way.rows_per_node;
    }
    const int64_t width = loader->shape.columns;
    const int64_t dimensions = width == 1 && way.rows_per_node <= 3 ? way.rows_per_node : width;
    if (dimensions > 3) {
        return hsp_fail(HSP_ERROR_INPUT, "%s: coordinates have up to 3 columns, not %" PRId64,
                        loader->reader.path, width);
    }
    int k;
    double *table;
    HSP_TRY(hsp_loader_read_dense(loader, starts, scratch, &k, &table));
    HSP_TRY(hsp_loader_verify(loader));
    double *by_row = HSP_ZEROS(scratch, double, dimensions * rows->slab.rows);
    HSP_TRY(hsp_agree(team, scratch->status));
    const int64_t first = row_starts[team->rank];
    for (int64_t row = hsp_round_up(first, way.node_size) - first; row < rows->slab.rows;
         row += way.node_size, table += way.rows_per_node * width) {
        memcpy(by_row + row * dimensions, table, dimensions * sizeof *table);
    }
    hsp_arena_drop(&rows->arena, rows->coordinates.values);
    hsp_arena_move(scratch, &rows->arena, by_row);
    rows->coordinates =
        (hsp_row_coordinates){(int)dimensions, way.node_size, (int)dimensions, by_row};
    return HSP_OK;
}

static hsp_status try_reading(hsp_rows *rows, const char *path, reading way) {
    const int64_t nodes = hsp_rows_global_size(rows, HSP_AXIS_ROWS) / way.node_size;
    hsp_loader loader;
    hsp_arena scratch = {0};
    hsp_status status =
        hsp_loader_open(&loader, &rows->context->team, path, nodes * way.rows_per_node);
    status = status ? status : read_table(rows, &loader, way, &scratch);
    hsp_loader_close(&loader);
    hsp_arena_release(&scratch);
    return status;
}

/* Assembly may have dropped zeros, and so hidden a solid's nodes from the pattern. */
static int list_readings(const hsp_rows *rows, reading ways[3]) {
    const int64_t count = hsp_rows_global_size(rows, HSP_AXIS_ROWS);
    const int given = rows->context->options.block_size;
    const int size = given != HSP_AUTO ? given : hsp_describe_task(rows, 2, false).node_size;
    int listed = 0;
    for (int hidden = 3; given == HSP_AUTO && size == 1 && hidden > 1; hidden--) {
        if (count % hidden == 0) {
            ways[listed++] = (reading){hidden, 1};
        }
    }
    if (count % size == 0) {
        ways[listed++] = (reading){size, 1};
    }
    if (count % size == 0 && size > 1) {
        ways[listed++] = (reading){size, size};
    }
    return listed;
}

/* Collective. Opening a pipe a second time would wait for ever. */
static bool can_reopen(const hsp_team *team, const char *path) {
    struct stat file;
    return hsp_team_all(team, team->rank > 0 || path == NULL || stat(path, &file) != 0 ||
                                  S_ISREG(file.st_mode));
}

hsp_status hsp_rows_read_coordinates(hsp_rows *rows, const char *path) {
    HSP_ENTER(rows);
    if (rows->partitioner != NULL) {
        return hsp_fail(HSP_ERROR_INPUT, "read the coordinates before partitioning, which must "
                                         "keep their nodes whole");
    }
    reading ways[3];
    const int count = list_readings(rows, ways);
    if (count == 0) {
        return hsp_fail(HSP_ERROR_INPUT, "the matrix's rows are no multiple of block-size");
    }
    hsp_status status = try_reading(rows, path, ways[0]);
    if (status != HSP_ERROR_INPUT) {
        return status;
    }
    char cause[HSP_MESSAGE_SIZE];
    snprintf(cause, sizeof cause, "%s", hsp_last_error());
    for (int i = 1; i < count && status == HSP_ERROR_INPUT; i++) {
        status = can_reopen(&rows->context->team, path) ? try_reading(rows, path, ways[i]) : status;
    }
    return status != HSP_ERROR_INPUT
               ? status
               : hsp_fail(status, "%s (for nodes of %d row%s; block-size sets that)", cause,
                          ways[0].node_size, ways[0].node_size == 1 ? "" : "s");
}

static hsp_status check_whole_nodes(const hsp_rows *rows) {
    const hsp_distribution *axis = &rows->axes[HSP_AXIS_ROWS];
    const int size = rows->coordinates.node_size;
    for (int64_t row = 0; row < rows->slab.rows; row += size) {
        const int64_t first =
            axis->original ? axis->original[row] : axis->starts[rows->context->team.rank] + row;
        bool whole = row + size <= rows->slab.rows && first % size == 0;
        for (int i = 1; whole && axis->original && i < size; i++) {
            whole = axis->original[row + i] == first + i;
        }
        if (!whole) {
            return hsp_fail(HSP_ERROR_DECLINED,
                            "the partition divides node %" PRId64 " between ranks, so the "
                            "coordinates cannot follow; give each %d rows of a node one part",
                            first / size, size);
        }
    }
    return HSP_OK;
}

hsp_status hsp_rows_stored_coordinates(const hsp_rows *rows, int *dimensions, int64_t *local_nodes,
                                       double **coordinates) {
    HSP_ENTER(rows);
    HSP_REQUIRE(dimensions);
    HSP_REQUIRE(local_nodes);
    HSP_REQUIRE(coordinates);
    const hsp_row_coordinates *stored = &rows->coordinates;
    *dimensions = 0;
    *local_nodes = 0;
    *coordinates = NULL;
    if (stored->dimensions == 0) {
        return HSP_OK;
    }
    HSP_TRY(hsp_agree(&rows->context->team, check_whole_nodes(rows)));
    int k;
    HSP_TRY(
        hsp_rows_hand_over(rows, HSP_AXIS_ROWS, stored->width, stored->values, &k, coordinates));
    *dimensions = stored->dimensions;
    *local_nodes = rows->slab.rows / stored->node_size;
    for (int64_t node = 1; node < *local_nodes; node++) {
        memmove(*coordinates + node * stored->dimensions,
                *coordinates + node * stored->node_size * stored->width,
                stored->dimensions * sizeof(double));
    }
    return HSP_OK;
}
