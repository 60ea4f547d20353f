#include "common/half.h"

typedef uint16_t stored;
typedef float real;
#define TYPED(name) hsp_cpu_##name##_f16

static inline real widen(stored value) {
    return hsp_from_half(value);
}

static inline stored narrow(double value) {
    return hsp_to_half(value);
}

#include "kernels/cpu/any_type.inc"
