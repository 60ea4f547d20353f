typedef float real;
#define TYPED(name) hsp_cpu_##name##_f32
#include "kernels/cpu/kernels.inc"
