typedef double real;
#define TYPED(name) hsp_cpu_##name##_f64
#include "kernels/cpu/kernels.inc"
