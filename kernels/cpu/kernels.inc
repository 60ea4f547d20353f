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
    const double momentum = epilogue->factors[HSP_MOMENTUM];
    const double start = !x ? y : momentum != 0 ? x[row] + momentum * (x[row] - y) : x[row];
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

/* In eight interleaved sums, whatever the width of the processor's registers. */
static inline double dot_rows(const real *u, const real *v, int count) {
    double lanes[8] = {0};
    int done = 0;
    for (; done + 8 <= count; done += 8) {
        for (int i = 0; i < 8; i++) {
            lanes[i] += (double)u[done + i] * v[done + i];
        }
    }
    double dot = 0;
    for (int i = 0; i < 8; i++) {
        dot += lanes[i] + (done + i < count ? (double)u[done + i] * v[done + i] : 0);
    }
    return dot;
}

/* What store_row does, for consecutive rows, and in loops that vector registers can do. It spoils
 * the sums. */
static inline double store_rows(const hsp_product *product, int64_t first, int count,
                                real *restrict sums) {
    const hsp_epilogue *epilogue = &product->epilogue;
    real *y = (real *)product->y + first;
    for (int i = 0; i < count; i++) {
        sums[i] *= (real)product->alpha;
    }
    const double dot = product->w ? dot_rows((const real *)product->w + first, sums, count) : 0;
    for (int i = 0; product->beta != 0 && i < count; i++) {
        sums[i] += (real)product->beta * ((const real *)product->z)[first + i];
    }
    if (epilogue->factors == NULL) {
        memcpy(y, sums, count * sizeof *y);
        return dot;
    }
    const real weight = (real)epilogue->factors[HSP_WEIGHT];
    const real momentum = (real)epilogue->factors[HSP_MOMENTUM];
    const real *d = epilogue->diagonal;
    const real *x = epilogue->iterate;
    for (int i = 0; i < count; i++) {
        sums[i] *= d ? weight * d[first + i] : weight;
    }
    for (int i = 0; i < count; i++) {
        const real start = x ? x[first + i] : y[i];
        y[i] = (momentum != 0 && x ? start + momentum * (start - y[i]) : start) + sums[i];
    }
    return dot;
}

#include "kernels/cpu/bsr.inc"
#include "kernels/cpu/clustered.inc"
#include "kernels/cpu/cmrs.inc"
#include "kernels/cpu/crsd.inc"
#include "kernels/cpu/csr_adaptive.inc"
#include "kernels/cpu/hyb.inc"
#include "kernels/cpu/packed.inc"
#include "kernels/cpu/step.inc"
#include "kernels/cpu/tiled.inc"
