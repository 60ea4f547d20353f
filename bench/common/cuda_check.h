#ifndef HSP_BENCH_COMMON_CUDA_CHECK_H
#define HSP_BENCH_COMMON_CUDA_CHECK_H

#include "comparison.h"

/* CUDA, cuBLAS and cuSPARSE all return 0 for success. */
#define CHECK(call)                                                                                \
    do {                                                                                           \
        const int code = (call);                                                                   \
        if (code != 0) {                                                                           \
            give_up("%s returned %d", #call, code);                                                \
        }                                                                                          \
    } while (0)

#endif
