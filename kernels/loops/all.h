/* Every loop, for the OpenMP loop and the CUDA kernel that run them. */
#ifndef HSP_LOOPS_ALL_H
#define HSP_LOOPS_ALL_H

#include "kernels/loops/diagonal.h"
#include "kernels/loops/rows.h"

#endif
