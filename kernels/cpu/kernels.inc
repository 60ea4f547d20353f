/* Every CPU kernel, for the type `real`. */
typedef real stored;

static inline real widen(stored value) {
    return value;
}

static inline stored narrow(double value) {
    return (stored)value;
}

#include "kernels/cpu/any_type.inc"

static inline bool is_gap(real value) {
    return hsp_bits(value) == hsp_bits(HSP_GAP);
}

/* Writes one row of a product from its sum, and returns that row's share of the dot product. */
static inline double store_row(const hsp_product *product, int64_t row, real sum) {
    const real *w = product->w;
    const real *z = product->z;
    real *y = product->y;
    const real scaled = (real)product->alpha * sum;
    y[row] = product->beta != 0 ? scaled + (real)product->beta * z[row] : scaled;
    return w != NULL ? (double)w[row] * scaled : 0;
}

#include "kernels/cpu/clustered.inc"
#include "kernels/cpu/cmrs.inc"
#include "kernels/cpu/crsd.inc"
#include "kernels/cpu/csr_adaptive.inc"
#include "kernels/cpu/hyb.inc"
#include "kernels/cpu/packed.inc"
#include "kernels/cpu/step.inc"
