/* The loops that run the row-wise kernels. */
#include "kernels/loops/rowwise.h"

void TYPED(row_sizes)(const hsp_task *task) {
    const hsp_rowwise *p = &task->rowwise;
#pragma omp parallel for schedule(guided, 1024) if (p->rows > HSP_CPU_SERIAL)
    for (int32_t row = 0; row < p->rows; row++) {
        hsp_row_sizes_item(p, sizeof(real) == sizeof(float), row);
    }
}

void TYPED(exact_residual)(const hsp_task *task) {
    const hsp_rowwise *p = &task->rowwise;
    const int64_t items = (int64_t)p->rows * p->k;
#pragma omp parallel for schedule(guided, 1024) if (items > HSP_CPU_SERIAL)
    for (int64_t item = 0; item < items; item++) {
        hsp_exact_residual_item(p, sizeof(real) == sizeof(float), item);
    }
}
