/* Every loop, for the OpenMP loop and the CUDA kernel that run them. */
#ifndef HSP_LOOPS_ALL_H
#define HSP_LOOPS_ALL_H

#include "kernels/loops/amg/aggregates.h"
#include "kernels/loops/amg/coarsest.h"
#include "kernels/loops/amg/filter.h"
#include "kernels/loops/amg/links.h"
#include "kernels/loops/amg/prolongator.h"
#include "kernels/loops/amg/rows.h"
#include "kernels/loops/amg/tentative.h"
#include "kernels/loops/arrays.h"
#include "kernels/loops/assembly.h"
#include "kernels/loops/crsd.h"
#include "kernels/loops/cuts.h"
#include "kernels/loops/diagonal.h"
#include "kernels/loops/numbering.h"
#include "kernels/loops/offsets.h"
#include "kernels/loops/packed_encode.h"
#include "kernels/loops/packed_prepare.h"
#include "kernels/loops/packed_slices.h"
#include "kernels/loops/packed_write.h"
#include "kernels/loops/range.h"
#include "kernels/loops/rows.h"
#include "kernels/loops/shard.h"
#include "kernels/loops/shard_transpose.h"
#include "kernels/loops/sparse_product.h"
#include "kernels/loops/structure.h"
#include "kernels/loops/subset.h"
#include "kernels/loops/traits.h"
#include "kernels/loops/transpose.h"
#include "kernels/loops/vectors.h"

#endif
