/* What is done with a block, whatever its format. */
#ifndef HSP_FORMAT_BLOCK_H
#define HSP_FORMAT_BLOCK_H

#include "format/format.h"

/* Builds a plan and fills in the source's values. On failure *block is NULL. */
hsp_status hsp_block_create(const hsp_source *source, hsp_plan *plan, hsp_block **block);
/* The same block in f32, without a new analysis. *copy is NULL if the format cannot do that. */
hsp_status hsp_block_narrow(const hsp_block *original, hsp_block **copy);
/* Gives such a copy the values that its original has now. */
void hsp_block_narrow_values(const hsp_block *original, hsp_block *copy);
void hsp_block_destroy(hsp_block *block);

/* The device memory that products use. */
int64_t hsp_block_product_bytes(const hsp_block *block);

/* Must precede the first product of each shape. */
hsp_status hsp_block_prepare(hsp_block *block, int k, bool column_major);

/* Queues a product. The block supplies layout, items and the dot product's scratch. */
void hsp_block_multiply(const hsp_block *block, hsp_product product);

/* The rest move values between the block's slots and an array on the device, with a double for
 * each entry. The first also marks the slots that have no entry as gaps. */
hsp_status hsp_block_fill(hsp_block *block, const double *entries, int64_t slots);

/* If an encoding no longer holds, the block's values are left undefined and *holds is false. */
hsp_status hsp_block_refill(hsp_block *block, const double *entries, bool *holds);

/* Queues the way back. Returns NULL if the pool fails. */
const double *hsp_block_recall(const hsp_block *block, hsp_pool *pool);

/* Turns a product that has been queued into one that adds other entries' part to its results. */
void hsp_make_additive(hsp_product *product);

#endif
