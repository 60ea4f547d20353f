#include "cli/commands/bench/arrays.h"

static const int32_t *narrowed(pool *owner, const int64_t *indices, int64_t count) {
    int32_t *narrow = pool_host(owner, count, sizeof *narrow);
    for (int64_t i = 0; narrow != NULL && i < count; i++) {
        narrow[i] = (int32_t)indices[i];
    }
    return narrow;
}

hsp_status csr_arrays_create(const hsp_rows *rows, pool *owner, csr_arrays *made) {
    if (hsp_rows_global_size(rows, HSP_AXIS_COLUMNS) > INT32_MAX) {
        return fail(HSP_ERROR_DECLINED, "the columns do not fit into 32 bits");
    }
    const int64_t *offsets;
    const int64_t *columns;
    const double *values;
    hsp_rows_view(rows, &offsets, &columns, &values);
    const int64_t count = hsp_rows_local_size(rows, HSP_AXIS_ROWS);
    const int64_t entries = offsets[count];
    *made = (csr_arrays){
        {(count + 1) * sizeof(int32_t), entries * sizeof(int32_t), entries * sizeof(double)},
        {narrowed(owner, offsets, count + 1), narrowed(owner, columns, entries), values},
        {NULL}};
    for (int i = 0; i < CSR_ARRAYS; i++) {
        made->on_device[i] = pool_device(owner, (int64_t)made->bytes[i], 1);
    }
    return agree(owner->status);
}

hsp_status csr_arrays_upload(hsp_context *context, const csr_arrays *arrays) {
    hsp_status status = HSP_OK;
    for (int i = 0; i < CSR_ARRAYS && status == HSP_OK; i++) {
        status =
            hsp_copy(context, (void *)arrays->on_device[i], arrays->on_host[i], arrays->bytes[i]);
    }
    return agree(status);
}

hsp_status csr_arrays_to_matrix(session *run, const void *const *side, const char *options) {
    return hsp_matrix_from_csr(run->context, hsp_rows_local_size(run->rows, HSP_AXIS_ROWS),
                               hsp_rows_local_size(run->rows, HSP_AXIS_COLUMNS), side[0], side[1],
                               side[2], options, &run->matrix);
}
