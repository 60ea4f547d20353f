#include "sparse/multiply.h"

#include "kernels/cpu/sparse_product.h"

#include <inttypes.h>

enum {
    WORKERS_PER_MULTIPROCESSOR = 512,
    MOST_TABLE_SLOTS = 1 << 27
};

/* Takes fewer workers where their tables would be too large. */
static hsp_status make_tables(hsp_pool *scratch, collect_columns_arguments *loop) {
    hsp_device *device = scratch->device;
    const hsp_pattern_pass *pass = &loop->pass;
    int64_t workers =
        HSP_MIN(pass->a.rows, (int64_t)WORKERS_PER_MULTIPROCESSOR * device->multiprocessors);
    int64_t *starts = HSP_TAKE(scratch, int64_t, workers + 1);
    HSP_TRY(scratch->status);
    int64_t slots = 0;
    do {
        loop->workers = workers;
        HSP_FOR(device, size_tables, workers, .a = pass->a, .b = pass->b, .workers = workers,
                .sizes = starts);
        HSP_SCAN(device, starts, workers);
        HSP_TRY(HSP_READ(device, &slots, starts + workers));
        workers /= 2;
    } while (slots > MOST_TABLE_SLOTS && workers > 0);
    loop->table_starts = starts;
    loop->tables = HSP_TAKE(scratch, int32_t, slots);
    return scratch->status;
}

/* Turns the rows' lengths into offsets, and takes an array for the columns. */
static hsp_status size_pattern(hsp_pool *pool, uint64_t entries, int32_t *lengths, hsp_csr *c,
                               int32_t **columns) {
    if (entries > INT32_MAX) {
        return hsp_fail(HSP_ERROR_INPUT,
                        "a product of matrices has %" PRIu64
                        " entries on one rank, which can index %d; use more ranks",
                        entries, INT32_MAX);
    }
    HSP_SCAN(pool->device, lengths, c->rows);
    c->entries = (int32_t)entries;
    c->offsets = lengths;
    c->columns = *columns = HSP_TAKE(pool, int32_t, c->entries);
    return pool->status;
}

static hsp_status find_by_loops(hsp_pool *pool, hsp_pattern_pass pass, hsp_csr *c) {
    hsp_device *device = pool->device;
    HSP_SCRATCH_POOL(scratch, device);
    collect_columns_arguments loop = {.pass = pass};
    loop.pass.total = HSP_TAKE_ZEROS(&scratch, uint64_t, 1);
    HSP_TRY(make_tables(&scratch, &loop));
    hsp_launch_loop(device, HSP_LOOP_collect_columns, loop.workers, true, &loop, sizeof loop);
    uint64_t entries = 0;
    HSP_TRY(HSP_READ(device, &entries, loop.pass.total));
    HSP_TRY(size_pattern(pool, entries, pass.offsets, c, &loop.pass.columns));
    hsp_launch_loop(device, HSP_LOOP_collect_columns, loop.workers, true, &loop, sizeof loop);
    return HSP_OK;
}

static hsp_status find_on_cpu(hsp_pool *pool, hsp_cpu_pattern *pattern, hsp_csr *c) {
    int32_t *columns = NULL;
    HSP_TRY(hsp_cpu_find_pattern(pattern));
    HSP_TRY(size_pattern(pool, pattern->entries, pattern->lengths, c, &columns));
    hsp_cpu_write_pattern(pattern, c->offsets, columns);
    return HSP_OK;
}

hsp_status hsp_multiply_pattern(hsp_pool *pool, const hsp_csr *a, const hsp_csr *b,
                                hsp_product_use use, hsp_csr *c) {
    int32_t *lengths = HSP_TAKE(pool, int32_t, a->rows + 1);
    HSP_TRY(pool->status);
    *c = (hsp_csr){.rows = a->rows, .width = b->width};
    if (!pool->device->ops->immediate) {
        return find_by_loops(pool, (hsp_pattern_pass){.a = *a, .b = *b, .offsets = lengths}, c);
    }
    hsp_cpu_pattern pattern = {
        .a = *a, .b = *b, .sorted = use != HSP_AS_RIGHT_FACTOR, .lengths = lengths};
    const hsp_status status = find_on_cpu(pool, &pattern, c);
    hsp_cpu_release_pattern(&pattern);
    return status;
}

hsp_status hsp_multiply_values(hsp_device *device, const hsp_bsr *a, const hsp_bsr *b,
                               const hsp_csr *c, double *values) {
    const multiply_rows_arguments product = {*a, *b, *c, values};
    if (device->ops->immediate) {
        return hsp_cpu_multiply_rows(&product);
    }
    hsp_launch_loop(device, HSP_LOOP_multiply_rows, c->rows, false, &product, sizeof product);
    return HSP_OK;
}
