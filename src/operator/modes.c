/* What the caller tells multigrid of a matrix: the coordinates of its nodes, or vectors that it
 * nearly annuls. And what the pattern tells without either: the size of its nodes. */
#include "kernels/loops/vectors.h"
#include "operator/operator.h"
#include "sparse/nodes.h"

#include <inttypes.h>

/* The caller's doubles, with `width` of them for each row or node. */
typedef struct table {
    const char *name;
    const double *given;
    int64_t count;
    int width;
    /* Results. */
    double *copy;    /* on the device, in the modes' pool */
    double first[3]; /* the first of all ranks' values */
    bool varies;     /* on some rank, some value is not that first one */
} table;

static hsp_status upload(hsp_pool *pool, table *t) {
    if (t->given == NULL && t->count > 0 && t->width > 0) {
        return hsp_fail(HSP_ERROR_INPUT, "the pointer to the %s is NULL", t->name);
    }
    pool->status = HSP_OK; /* an earlier try may have run out of memory */
    t->copy = HSP_UPLOAD(pool, t->given, t->count * t->width);
    return pool->status;
}

static hsp_status survey(const hsp_operator *matrix, table *t) {
    hsp_device *device = matrix->context->device;
    struct findings {
        hsp_range not_finite;
        uint64_t varies;
    } found = {0};
    HSP_SCRATCH_POOL(scratch, device);
    struct findings *on_device = HSP_TAKE_ZEROS(&scratch, struct findings, 1);
    HSP_TRY(scratch.status);
    HSP_FOR(device, survey_reals, t->count * t->width, .values = t->copy,
            .not_finite = &on_device->not_finite, .varies = &on_device->varies,
            .common = t->first[0]);
    HSP_TRY(HSP_READ(device, &found, on_device));
    t->varies = found.varies;
    if (hsp_range_is_empty(found.not_finite)) {
        return HSP_OK;
    }
    const int64_t rows_each = matrix->split.local.rows / t->count;
    const int64_t row = (int64_t)hsp_range_least(found.not_finite) / t->width * rows_each;
    return hsp_fail(HSP_ERROR_INPUT,
                    "a value of the %s is not finite, at row %" PRId64 " (counting from 1)",
                    t->name, hsp_operator_original_row(matrix, (int32_t)row) + 1);
}

static hsp_status inspect(const hsp_operator *matrix, table *t) {
    const hsp_team *team = &matrix->context->team;
    const int64_t known = matrix->split.first_row == 0 ? HSP_MIN(t->count * t->width, 3) : 0;
    HSP_TRY(hsp_agree(team, hsp_device_transfer(matrix->context->device, t->first, t->copy,
                                                known * sizeof *t->first)));
    HSP_TRY(hsp_team_reduce(team, t->first, HSP_COUNT(t->first), MPI_DOUBLE, MPI_SUM));
    HSP_TRY(hsp_agree(team, survey(matrix, t)));
    t->varies = !hsp_team_all(team, !t->varies);
    return hsp_team_check(team, 0);
}

/* Collective, and agreed. Replaces *kept, unless the table is refused. */
static hsp_status take_table(hsp_operator *matrix, table *t, double **kept) {
    const hsp_team *team = &matrix->context->team;
    hsp_pool *pool = &matrix->modes.pool;
    if (!hsp_team_same(team, t->width)) {
        return hsp_fail(HSP_ERROR_INPUT, "the ranks differ in the columns of the %s", t->name);
    }
    *pool = pool->device ? *pool : (hsp_pool){matrix->context->device, .kind = HSP_CACHED};
    hsp_status status = hsp_agree(team, upload(pool, t));
    status = status ? status : inspect(matrix, t);
    hsp_pool_drop(pool, status ? t->copy : *kept);
    if (status == HSP_OK) {
        *kept = t->copy;
        matrix->modes.version++;
        matrix->version++;
    }
    return status;
}

static hsp_status check_nodes(const hsp_operator *matrix, int dimensions, int64_t nodes,
                              int64_t size) {
    const int32_t rows = matrix->split.local.rows;
    if (dimensions < 0 || dimensions > 3) {
        return hsp_fail(HSP_ERROR_INPUT, "coordinates have up to 3 dimensions, not %d", dimensions);
    }
    if (dimensions > 0 &&
        (nodes < 0 || nodes > rows || nodes * size != rows || size > HSP_MOST_MODES)) {
        return hsp_fail(HSP_ERROR_INPUT,
                        "%" PRId64 " nodes do not fit %d rows: every node must have the same "
                        "number of rows, from 1 to %d, on all ranks",
                        nodes, rows, HSP_MOST_MODES);
    }
    return HSP_OK;
}

hsp_status hsp_operator_set_coordinates(hsp_operator *matrix, int dimensions, int64_t nodes,
                                        const double *coordinates) {
    const hsp_team *team = &matrix->context->team;
    hsp_modes *modes = &matrix->modes;
    const int64_t size = hsp_team_max(team, nodes > 0 ? matrix->split.local.rows / nodes : 0);
    HSP_TRY(hsp_agree(team, check_nodes(matrix, dimensions, nodes, size)));
    table t = {"coordinates", coordinates, dimensions > 0 ? nodes : 0, .width = dimensions};
    HSP_TRY(take_table(matrix, &t, &modes->coordinates));
    modes->dimensions = dimensions;
    modes->node_size = (int)HSP_MAX(size, 1);
    memcpy(modes->origin, t.first, sizeof modes->origin);
    return HSP_OK;
}

/* One constant vector is what multigrid assumes anyway, and coarsens best for. */
hsp_status hsp_operator_set_near_null_space(hsp_operator *matrix, int k, const double *vectors) {
    const bool fits = k >= 0 && k <= HSP_MOST_MODES;
    HSP_TRY(hsp_agree(&matrix->context->team,
                      fits ? HSP_OK
                           : hsp_fail(HSP_ERROR_INPUT,
                                      "a near-null space has from 0 to %d vectors, not %d",
                                      HSP_MOST_MODES, k)));
    table t = {"near-null space", vectors, matrix->split.local.rows, .width = k};
    HSP_TRY(take_table(matrix, &t, &matrix->modes.vectors));
    matrix->modes.count = t.varies ? k : 0;
    return HSP_OK;
}

hsp_status hsp_operator_find_node_size(const hsp_operator *matrix, int *best) {
    const hsp_team *team = &matrix->context->team;
    const hsp_split *split = &matrix->split;
    uint64_t repeats[HSP_LARGEST_NODE + 1] = {0};
    HSP_TRY(hsp_agree(team, hsp_count_repeats(matrix->context->device, &split->local,
                                              split->first_row, repeats)));
    HSP_TRY(hsp_team_reduce(team, repeats, HSP_COUNT(repeats), MPI_UINT64_T, MPI_SUM));
    *best = 1;
    for (int size = 2; size <= HSP_LARGEST_NODE; size++) {
        const bool fits =
            split->global_rows % size == 0 &&
            10 * (int64_t)repeats[size] >= 9 * (split->global_rows / size * (size - 1));
        *best = fits ? size : *best;
    }
    return HSP_OK;
}
