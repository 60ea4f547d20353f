/* An order for locality: one in which any range of nodes is a compact piece of the mesh. */
#ifndef HSP_SPARSE_LOCALITY_H
#define HSP_SPARSE_LOCALITY_H

#include "device/pool.h"
#include "kernels/loops/csr.h"

/* Gives each row of a square pattern its place in that order, in an array on the device. The rows
 * of a node stay together and in their order. The result is the same on every device. */
hsp_status hsp_order_for_locality(hsp_device *device, const hsp_csr *pattern, int node_size,
                                  int32_t *places);

#endif
