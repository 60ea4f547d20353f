/* New values on the same pattern. */
#include "comm/entry.h"
#include "matrix/matrix.h"

hsp_status hsp_matrix_check_values(const hsp_matrix *matrix) {
    if (matrix->spoilt) {
        return hsp_fail(HSP_ERROR_INPUT, "the matrix has no values: its last update failed");
    }
    return HSP_OK;
}

/* The rank's values, in the order of its rows, wherever they are needed. */
typedef struct update {
    hsp_arena arena;
    hsp_pool pool;
    int32_t count;
    const double *host; /* NULL until fetched */
    const double *device;
} update;

static hsp_status fetch(update *fresh, int64_t count) {
    if (fresh->host != NULL) {
        return HSP_OK;
    }
    double *host = HSP_ARRAY(&fresh->arena, double, count);
    HSP_TRY(fresh->arena.status);
    fresh->host = host;
    return hsp_device_transfer(fresh->pool.device, host, fresh->device, count * sizeof *host);
}

/* Only a rank with a remote part has to pick each part's entries out of the whole. */
static hsp_status upload_sources(hsp_matrix *matrix, update *fresh) {
    const hsp_split *split = &matrix->split;
    if (matrix->remote.block == NULL || matrix->remote.sources != NULL) {
        return HSP_OK;
    }
    int32_t *sources = HSP_ARRAY(&fresh->arena, int32_t, hsp_csr_entries(&split->local));
    HSP_TRY(fresh->arena.status);
    hsp_list_local_sources(split, sources);
    hsp_pool_release(&matrix->pool);
    matrix->local.sources = HSP_UPLOAD(&matrix->pool, sources, hsp_csr_entries(&split->local));
    matrix->remote.sources =
        HSP_UPLOAD(&matrix->pool, split->remote_sources, hsp_csr_entries(&split->remote));
    hsp_arena_drop(&fresh->arena, sources);
    return matrix->pool.status;
}

/* Gives up, for good, the encoding that the new values broke. */
static hsp_status rebuild_local(hsp_matrix *matrix, update *fresh) {
    HSP_TRY(fetch(fresh, fresh->count));
    hsp_part *part = &matrix->local;
    hsp_csr csr = part->source.csr;
    csr.values = fresh->host;
    if (matrix->remote.block != NULL) {
        const int32_t count = hsp_csr_entries(&csr);
        int32_t *sources = HSP_ARRAY(&fresh->arena, int32_t, count);
        double *values = HSP_ARRAY(&fresh->arena, double, count);
        HSP_TRY(fresh->arena.status);
        hsp_list_local_sources(&matrix->split, sources);
        for (int32_t entry = 0; entry < count; entry++) {
            values[entry] = fresh->host[sources[entry]];
        }
        csr.values = values;
    }
    const bool unmirrored = (part->block->encodings & HSP_MIRRORED) && !hsp_csr_is_symmetric(&csr);
    part->source.encodings &= unmirrored ? ~HSP_MIRRORED : ~HSP_REPEATED;
    return hsp_part_build(matrix, part, csr.values);
}

static hsp_status store(hsp_matrix *matrix, update *fresh, bool *rebuilt) {
    if (fresh->device == NULL) {
        fresh->device = fresh->pool.device->ops->immediate
                            ? fresh->host
                            : HSP_UPLOAD(&fresh->pool, fresh->host, fresh->count);
        HSP_TRY(fresh->pool.status);
    }
    HSP_TRY(upload_sources(matrix, fresh));
    bool holds = true;
    const hsp_part *parts[] = {&matrix->remote,
                               &matrix->local}; /* only the last can fail to hold */
    for (int i = 0; i < 4; i++) {
        hsp_block *block = i % 2 == 0 ? parts[i / 2]->wide : parts[i / 2]->block;
        if (block != NULL) {
            HSP_TRY(hsp_block_refill(block, fresh->device, parts[i / 2]->sources, &holds));
        }
    }
    *rebuilt = !holds;
    return holds ? HSP_OK : rebuild_local(matrix, fresh);
}

static hsp_status accept(const hsp_matrix *matrix, const double *values, update *fresh) {
    hsp_device *device = fresh->pool.device;
    const int64_t count = matrix->route ? hsp_route_inputs(matrix->route) : fresh->count;
    if (values == NULL && count > 0) {
        return hsp_fail(HSP_ERROR_INPUT, "hsp_matrix_set_values was given a NULL pointer");
    }
    if (device->ops->immediate || !device->ops->holds(device, values)) {
        fresh->host = values;
        return HSP_OK;
    }
    fresh->device = values;
    return matrix->route ? fetch(fresh, count) : HSP_OK;
}

static hsp_status set_values(hsp_matrix *matrix, const double *values, update *fresh) {
    const hsp_team *team = &matrix->context->team;
    HSP_TRY(hsp_transport_agree(matrix->context->transport, accept(matrix, values, fresh)));
    if (matrix->route != NULL) {
        HSP_TRY(hsp_route_follow(team, matrix->route, fresh->host, &fresh->arena, &fresh->host));
        fresh->device = NULL;
    }
    bool rebuilt = false;
    hsp_status status = hsp_agree(team, store(matrix, fresh, &rebuilt));
    if (status == HSP_OK && !hsp_matrix_is_in_range(matrix)) {
        status = hsp_agree(team, fetch(fresh, fresh->count));
        status = status ? status : hsp_matrix_check_range(matrix, fresh->host);
    }
    matrix->row_sizes.current = false;
    matrix->spoilt = status != HSP_OK;
    matrix->version++;
    matrix->rebuilds += !hsp_team_all(team, !rebuilt);
    return status ? status : hsp_team_check(team, 0);
}

hsp_status hsp_matrix_set_values(hsp_matrix *matrix, const double *values) {
    HSP_ENTER(matrix);
    update fresh = {
        .pool = {.device = matrix->context->device},
        .count = hsp_csr_entries(&matrix->split.local) + hsp_csr_entries(&matrix->split.remote),
    };
    const hsp_status status = set_values(matrix, values, &fresh);
    hsp_pool_release(&fresh.pool);
    hsp_arena_release(&fresh.arena);
    return status;
}
