#include "sparse/multiply.h"

#include "kernels/cpu/sparse_product.h"

#include <inttypes.h>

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

static hsp_status find_by_loops(hsp_pool *pool, list_columns_arguments pass, hsp_csr *c) {
    hsp_device *device = pool->device;
    HSP_SCRATCH_POOL(scratch, device);
    pass.tally = HSP_TAKE_ZEROS(&scratch, hsp_pattern_tally, 1);
    hsp_pattern_notes *notes = &pass.notes;
    notes->stash_size =
        (int32_t)fmin(1.4 * hsp_expected_length(&pass.a, &pass.b) * c->rows, INT32_MAX);
    notes->stash = HSP_TAKE(&scratch, int32_t, notes->stash_size);
    notes->stash_starts = HSP_TAKE(&scratch, int32_t, c->rows);
    notes->long_rows = HSP_TAKE(&scratch, int32_t, c->rows);
    HSP_TRY(scratch.status);
    const hsp_loop_call rows = {.items = c->rows};
    hsp_launch_loop(device, HSP_LOOP_list_columns, rows, &pass, sizeof pass);
    uint64_t entries = 0;
    HSP_TRY(HSP_READ(device, &entries, &pass.tally->entries));
    HSP_TRY(size_pattern(pool, entries, pass.offsets, c, &pass.columns));
    hsp_launch_loop(device, HSP_LOOP_list_columns, rows, &pass, sizeof pass);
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
        return find_by_loops(pool, (list_columns_arguments){.a = *a, .b = *b, .offsets = lengths},
                             c);
    }
    hsp_cpu_pattern pattern = {
        .a = *a, .b = *b, .sorted = use != HSP_AS_RIGHT_FACTOR, .lengths = lengths};
    const hsp_status status = find_on_cpu(pool, &pattern, c);
    hsp_cpu_release_pattern(&pattern);
    return status;
}

hsp_status hsp_multiply_values(hsp_device *device, const hsp_bsr *a, const hsp_bsr *b,
                               const hsp_bsr *c, bool adds) {
    multiply_rows_arguments product = {*a, *b, *c, (double *)c->csr.values, adds};
    product.a.csr.offsets += c->start.row - a->start.row;
    if (device->ops->immediate) {
        return hsp_cpu_multiply_rows(&product);
    }
    hsp_launch_loop(device, HSP_LOOP_multiply_rows, (hsp_loop_call){.items = c->csr.rows}, &product,
                    sizeof product);
    return HSP_OK;
}
