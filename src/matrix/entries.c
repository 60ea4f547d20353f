/* Work on a matrix's entries one by one: the sizes of its rows, exact residuals, and the entries
 * near its diagonal. A product kernel can do none of these, so what they need of the pattern goes
 * to the device when it is first needed. */
#include "base/arithmetic.h"
#include "kernels/loops/diagonal.h"
#include "matrix/matrix.h"

hsp_status hsp_matrix_measure_rows(hsp_matrix *matrix, const hsp_slab *slab) {
    hsp_row_sizes *rows = &matrix->row_sizes;
    double *sizes = rows->first = HSP_ARRAY(&matrix->arena, double, slab->rows);
    HSP_TRY(matrix->arena.status);
    int64_t longest = 0;
#pragma omp parallel for reduction(max : longest) schedule(guided, 4096)
    for (int64_t row = 0; row < slab->rows; row++) {
        hsp_row_sums sums = {0};
        for (int64_t entry = slab->offsets[row]; entry < slab->offsets[row + 1]; entry++) {
            hsp_add_to_row(&sums, slab->values[entry]);
        }
        sizes[row] = hsp_survey_row(sums, hsp_is_single(matrix), &rows->survey);
        longest = HSP_MAX(longest, slab->offsets[row + 1] - slab->offsets[row]);
    }
    rows->longest = longest;
    rows->current = true;
    return HSP_OK;
}

/* The remote block lists only the boundary rows. This gives every row its place in it. */
static const int32_t *upload_remote_offsets(hsp_matrix *matrix, hsp_arena *scratch) {
    const hsp_split *split = &matrix->split;
    int32_t *offsets = HSP_ZEROS(scratch, int32_t, split->local.rows + 1);
    if (offsets == NULL) {
        return NULL;
    }
    for (int32_t i = 0; i < split->remote.rows; i++) {
        offsets[split->boundary_rows[i]] = hsp_csr_length(&split->remote, i);
    }
    hsp_sizes_to_starts(offsets, split->local.rows);
    return HSP_UPLOAD(&matrix->patterns, offsets, split->local.rows + 1);
}

/* Uploads what is missing. Row sizes need no columns. */
static hsp_status view_part(hsp_matrix *matrix, hsp_part *part, bool with_columns,
                            hsp_slotted_csr *view) {
    const hsp_csr *csr = &part->source.csr;
    hsp_arena scratch = {0};
    if (part->offsets == NULL) {
        part->offsets = part == &matrix->local
                            ? HSP_UPLOAD(&matrix->patterns, csr->offsets, csr->rows + 1)
                            : upload_remote_offsets(matrix, &scratch);
    }
    if (part->columns == NULL && with_columns) {
        part->columns = HSP_UPLOAD(&matrix->patterns, csr->columns, hsp_csr_entries(csr));
    }
    const hsp_status status = scratch.status ? scratch.status : matrix->patterns.status;
    hsp_arena_release(&scratch);
    HSP_TRY(status ? status : hsp_block_upload_slots(part->block));
    *view = (hsp_slotted_csr){
        part->offsets, part->columns, {part->block->device_slots, part->block->values}};
    return HSP_OK;
}

static hsp_status view_rows(hsp_matrix *matrix, bool with_columns, hsp_rank_rows *view) {
    *view = (hsp_rank_rows){.single = hsp_is_single(matrix)};
    matrix->patterns.status = HSP_OK; /* an earlier try may have run out of memory */
    HSP_TRY(view_part(matrix, &matrix->local, with_columns, &view->blocks[0]));
    return matrix->remote.block ? view_part(matrix, &matrix->remote, with_columns, &view->blocks[1])
                                : HSP_OK;
}

/* The sizes, and after them room for their survey. */
static hsp_status take_device_sizes(hsp_matrix *matrix) {
    if (matrix->row_sizes.on_device == NULL) {
        matrix->patterns.status = HSP_OK;
        matrix->row_sizes.on_device =
            hsp_pool_take(&matrix->patterns, 1,
                          matrix->split.local.rows * sizeof(double) + sizeof(hsp_row_survey));
    }
    return matrix->row_sizes.on_device ? HSP_OK : matrix->patterns.status;
}

hsp_status hsp_matrix_survey_rows(hsp_matrix *matrix) {
    hsp_row_sizes *rows = &matrix->row_sizes;
    hsp_device *device = matrix->context->device;
    hsp_rank_rows view;
    if (rows->current) {
        return HSP_OK;
    }
    hsp_arena_drop(&matrix->arena, rows->first);
    rows->first = NULL;
    HSP_TRY(view_rows(matrix, false, &view));
    HSP_TRY(take_device_sizes(matrix));
    hsp_row_survey *survey = (void *)(rows->on_device + matrix->split.local.rows);
    device->ops->clear(device, survey, sizeof *survey);
    HSP_FOR(device, row_sizes, matrix->split.local.rows, .a = view, .sizes = rows->on_device,
            .survey = survey);
    HSP_TRY(hsp_device_transfer(device, &rows->survey, survey, sizeof *survey));
    rows->current = true;
    return HSP_OK;
}

hsp_status hsp_matrix_upload_row_sizes(hsp_matrix *matrix) {
    hsp_row_sizes *rows = &matrix->row_sizes;
    if (rows->first != NULL) {
        HSP_TRY(take_device_sizes(matrix));
        HSP_TRY(hsp_device_transfer(matrix->context->device, rows->on_device, rows->first,
                                    matrix->split.local.rows * sizeof(double)));
        hsp_arena_drop(&matrix->arena, rows->first);
        rows->first = NULL;
    }
    return HSP_OK;
}

/* A rank that cannot upload its pattern fails its device. */
void hsp_matrix_queue_exact_residual(hsp_matrix *matrix, int k, const void *b, const void *x,
                                     void *r, void *rounding) {
    hsp_device *device = matrix->context->device;
    hsp_rank_rows view;
    hsp_device_fail(device, view_rows(matrix, true, &view));
    hsp_halo_begin(&matrix->halo, k, x, (hsp_strides){k, 1});
    const void *ghosts = hsp_halo_end(&matrix->halo);
    if (device->status == HSP_OK) {
        HSP_FOR(device, exact_residual, (int64_t)matrix->split.local.rows * k, .a = view, .k = k,
                .x = {x, ghosts}, .b = b, .r = r, .rounding = rounding);
    }
    hsp_phases_collect(&matrix->phases);
}

hsp_status hsp_matrix_find_blocks(const hsp_matrix *matrix, int size, hsp_pool *pool,
                                  hsp_slotted_values *found) {
    const hsp_csr *csr = &matrix->split.local;
    const hsp_block *block = matrix->local.block;
    const hsp_diagonal_blocks blocks = {csr->rows, size, (int)(matrix->first_row % size)};
    hsp_arena arena = {0};
    int32_t *slots = HSP_ARRAY(&arena, int32_t, (int64_t)csr->rows * size);
    HSP_TRY(arena.status);
#pragma omp parallel for
    for (int32_t row = 0; row < csr->rows; row++) {
        const hsp_row_span span = hsp_block_of_row(blocks, row);
        for (int j = 0; j < size; j++) {
            const int32_t entry = j < span.count ? hsp_csr_find(csr, row, span.first + j) : -1;
            slots[(int64_t)row * size + j] = entry < 0      ? HSP_NO_SLOT
                                             : block->slots ? block->slots[entry]
                                                            : entry;
        }
    }
    *found =
        (hsp_slotted_values){HSP_UPLOAD(pool, slots, (int64_t)csr->rows * size), block->values};
    hsp_arena_release(&arena);
    return pool->status;
}
