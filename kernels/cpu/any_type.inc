/* The kernels of every precision. Memory holds `stored`, sums are `real`, and widen and narrow
 * convert. TYPED(name) is a kernel's symbol. */
#include "base/arithmetic.h"
#include "base/number.h"
#include "kernels/cpu/cpu.h"

#include <math.h>

enum {
    COLUMN_TILE = 16
};

/* Writes `count` columns of one row of a product from their sums. */
static inline void store_columns(const hsp_product *p, int64_t row, int first, int count,
                                 const real *sums) {
    const int64_t by_column = p->column_major ? p->y_stride : 1;
    const int64_t start = row * (p->column_major ? 1 : p->y_stride) + first * by_column;
    for (int c = 0; c < count; c++) {
        const real earlier =
            p->beta != 0 ? (real)p->beta * widen(((const stored *)p->z)[start + c * by_column]) : 0;
        ((stored *)p->y)[start + c * by_column] = narrow((real)p->alpha * sums[c] + earlier);
    }
}

#include "kernels/cpu/csr_binned.inc"
#include "kernels/cpu/moves.inc"
