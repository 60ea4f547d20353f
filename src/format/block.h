/* What is done with a block, whatever its format. */
#ifndef HSP_FORMAT_BLOCK_H
#define HSP_FORMAT_BLOCK_H

#include "format/format.h"

/* Builds a plan and fills in the source's values. On failure *block is NULL. */
hsp_status hsp_block_create(const hsp_source *source, hsp_plan *plan, hsp_block **block);
void hsp_block_destroy(hsp_block *block);

/* Must precede the first product of each shape. */
hsp_status hsp_block_prepare(hsp_block *block, int k, bool column_major);

/* Queues a product. The block supplies layout, items and the dot product's scratch. */
void hsp_block_multiply(const hsp_block *block, hsp_product product);

/* Stores a new block's entries, which are on the host, and marks the rest of its slots as gaps. */
hsp_status hsp_block_fill(hsp_block *block, const double *entries, int64_t slots);

/* Sets device_slots, unless that is done or not needed. */
hsp_status hsp_block_upload_slots(hsp_block *block);

/* Stores entry i as entries[sources[i]], or entries[i] with no sources; both are on the device.
 * If an encoding no longer holds, the values are left undefined and *holds is false. */
hsp_status hsp_block_refill(hsp_block *block, const double *entries, const int32_t *sources,
                            bool *holds);

/* Reads all entries back to the host. */
hsp_status hsp_block_recall(const hsp_block *block, double *values);

#endif
