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

/* A row's value after the epilogue, from its value in y and its residual. */
static inline real run_epilogue(const hsp_epilogue *epilogue, int64_t row, double y,
                                double residual) {
    const real *x = epilogue->iterate;
    const real *d = epilogue->diagonal;
    const double start = x ? x[row] + epilogue->factors[HSP_MOMENTUM] * (x[row] - y) : y;
    return (real)(start + epilogue->factors[HSP_WEIGHT] * (d ? d[row] : 1) * residual);
}

/* Writes one row of a product from its sum, and returns that row's share of the dot product. */
static inline double store_row(const hsp_product *product, int64_t row, real sum) {
    const real *w = product->w;
    const real *z = product->z;
    real *y = product->y;
    const real scaled = (real)product->alpha * sum;
    const real result = product->beta != 0 ? scaled + (real)product->beta * z[row] : scaled;
    y[row] =
        product->epilogue.factors ? run_epilogue(&product->epilogue, row, y[row], result) : result;
    return w != NULL ? (double)w[row] * scaled : 0;
}

#include "kernels/cpu/clustered.inc"
#include "kernels/cpu/cmrs.inc"
#include "kernels/cpu/crsd.inc"
#include "kernels/cpu/csr_adaptive.inc"
#include "kernels/cpu/hyb.inc"
#include "kernels/cpu/packed.inc"
#include "kernels/cpu/step.inc"
