/* Work on a matrix's entries one by one: the sizes of its rows, and exact residuals. A product
 * kernel can do neither, so the pattern goes to the device as CSR when it is first needed. */
#include "kernels/loops/rowwise.h"
#include "matrix/matrix.h"

hsp_status hsp_matrix_measure_rows(hsp_matrix *matrix, const hsp_slab *slab) {
    double *sizes = matrix->row_sizes = HSP_ARRAY(&matrix->arena, double, slab->rows);
    HSP_TRY(matrix->arena.status);
    bool balanced = true;
#pragma omp parallel for reduction(&& : balanced) schedule(guided, 4096)
    for (int64_t row = 0; row < slab->rows; row++) {
        hsp_row_sums sums = {0};
        for (int64_t entry = slab->offsets[row]; entry < slab->offsets[row + 1]; entry++) {
            hsp_add_to_row(&sums, slab->values[entry]);
        }
        sizes[row] = hsp_row_size(sums);
        balanced = balanced && hsp_row_is_balanced(sums, matrix->precision == HSP_F32);
    }
    matrix->balanced = balanced;
    matrix->rows_measured = true;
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

/* Uploads what is missing. Row sizes need no columns, which are the largest part. */
static hsp_status upload_part(hsp_matrix *matrix, hsp_part *part, bool with_columns) {
    const hsp_csr *csr = &part->source.csr;
    hsp_arena scratch = {0};
    matrix->patterns.status = HSP_OK; /* an earlier try may have run out of memory */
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
    return status ? status : hsp_block_upload_slots(part->block);
}

static hsp_status upload_parts(hsp_matrix *matrix, bool with_columns) {
    HSP_TRY(upload_part(matrix, &matrix->local, with_columns));
    return matrix->remote.block ? upload_part(matrix, &matrix->remote, with_columns) : HSP_OK;
}

static hsp_rowwise rowwise_of(const hsp_matrix *matrix) {
    hsp_rowwise pass = {.rows = matrix->split.local.rows};
    const hsp_part *parts[HSP_BLOCKS] = {&matrix->local, &matrix->remote};
    for (int i = 0; i < HSP_BLOCKS && parts[i]->block != NULL; i++) {
        pass.blocks[i] = (hsp_slotted_csr){parts[i]->offsets, parts[i]->columns,
                                           parts[i]->block->device_slots, parts[i]->block->values};
    }
    return pass;
}

static hsp_status measure_on_device(hsp_matrix *matrix, hsp_pool *scratch) {
    HSP_TRY(upload_parts(matrix, false));
    hsp_task task = {HSP_KERNEL_row_sizes, matrix->precision, .rowwise = rowwise_of(matrix)};
    task.rowwise.sizes = hsp_pool_take(scratch, task.rowwise.rows, sizeof(double));
    task.rowwise.unbalanced = hsp_pool_take_zeros(scratch, 1, sizeof(int));
    HSP_TRY(scratch->status);
    hsp_launch(scratch->device, &task);
    int unbalanced = 0;
    HSP_TRY(
        hsp_device_transfer(scratch->device, &unbalanced, task.rowwise.unbalanced, sizeof(int)));
    HSP_TRY(hsp_device_transfer(scratch->device, matrix->row_sizes, task.rowwise.sizes,
                                task.rowwise.rows * sizeof(double)));
    matrix->balanced = !unbalanced;
    matrix->rows_measured = true;
    return HSP_OK;
}

hsp_status hsp_matrix_refresh_row_sizes(hsp_matrix *matrix) {
    hsp_pool scratch = {.device = matrix->context->device};
    const hsp_status status = matrix->rows_measured ? HSP_OK : measure_on_device(matrix, &scratch);
    hsp_pool_release(&scratch);
    return status;
}

/* A rank that cannot upload its pattern fails its device, and still serves its neighbours. */
void hsp_matrix_queue_exact_residual(hsp_matrix *matrix, int k, const void *b, const void *x,
                                     void *r, void *rounding) {
    hsp_device *device = matrix->context->device;
    hsp_device_fail(device, upload_parts(matrix, true));
    hsp_task task = {HSP_KERNEL_exact_residual, matrix->precision, .rowwise = rowwise_of(matrix)};
    hsp_halo_begin(&matrix->halo, k, x, (hsp_strides){k, 1});
    task.rowwise.k = k;
    task.rowwise.x[0] = x;
    task.rowwise.x[1] = hsp_halo_end(&matrix->halo);
    task.rowwise.b = b;
    task.rowwise.r = r;
    task.rowwise.rounding = rounding;
    if (device->status == HSP_OK) {
        hsp_launch(device, &task);
    }
    hsp_phases_collect(&matrix->phases);
}
