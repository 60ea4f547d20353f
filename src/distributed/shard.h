/* A shard is one rank's rows of a block matrix over ranks, in the form that set-up computes with: a
 * single matrix, whose columns an index map numbers. A split is the form for products with vectors.
 *
 * Each operation has two stages. The first makes a pattern in the store, and the second fills in
 * values, as often as they change. Functions are collective, and agreed, unless they say more. */
#ifndef HSP_DISTRIBUTED_SHARD_H
#define HSP_DISTRIBUTED_SHARD_H

#include "distributed/index_map.h"
#include "distributed/split.h"
#include "kernels/loops/rows.h"
#include "sparse/multiply.h"

typedef struct hsp_shard {
    hsp_bsr blocks;
    const int64_t *row_starts; /* of nodes, as in an index map */
    hsp_index_map columns;
    /* If it is made from a split, on the device: the unknown here for each ghost of that. */
    const int32_t *split_ghosts;
} hsp_shard;

static inline const hsp_team *hsp_shard_team(const hsp_shard *shard) {
    return shard->columns.channel.team;
}

static inline hsp_device *hsp_shard_device(const hsp_shard *shard) {
    return shard->columns.channel.device;
}

static inline bool hsp_shard_is_scalar(const hsp_shard *shard) {
    return hsp_block_area(&shard->blocks) == 1;
}

/* Gives the shard values in the pool, and returns them to be written. NULL if the pool fails. */
static inline double *hsp_shard_take_values(hsp_shard *shard, hsp_pool *pool) {
    double *values = HSP_TAKE(pool, double, hsp_bsr_values(&shard->blocks));
    shard->blocks.csr.values = values;
    return values;
}

/* ---- shard_split.c: from one form to the other. The result may share the source's arrays. ---- */

/* Each rank of a square split must hold whole nodes of `node_size` rows. */
hsp_status hsp_shard_from_split(hsp_shard *shard, hsp_store *store, const hsp_split *split,
                                int node_size);
/* Not collective. Queues the values of a slab of it, from where the split's blocks keep them. */
void hsp_shard_read(const hsp_shard *shard, hsp_rank_rows split, const hsp_bsr *slab,
                    double *values);
/* The same for the whole shard, which gets its values in the pool. */
hsp_status hsp_shard_read_all(hsp_shard *shard, hsp_rank_rows split, hsp_pool *pool);

/* The split takes no caller's values. Release it after a failure too. */
hsp_status hsp_split_from_shard(hsp_split *split, const hsp_shard *shard);
hsp_status hsp_split_values_from_shard(const hsp_split *split, const hsp_shard *shard,
                                       hsp_pool *pool, hsp_split_values *values);

/* ---- shard_product.c ---- */

/* The rows of a shard B that go with the columns of another, A: this rank's own, and on either side
 * those of A's ghosts. With them, this rank's rows of A B need nothing from other ranks. */
typedef struct hsp_extension {
    hsp_bsr blocks;
    hsp_index_map columns;
    hsp_channel entries;
} hsp_extension;

hsp_status hsp_extend(hsp_extension *extension, hsp_store *store, const hsp_shard *shard,
                      const hsp_index_map *rows);

/* Not collective. Gives the extension values in the pool, and the shard those of its own rows. It
 * returns the latter to be written, or NULL if the pool fails. The next function gets the rest. */
double *hsp_extension_take_values(hsp_extension *extension, hsp_shard *shard, hsp_pool *pool);
hsp_status hsp_extension_fetch_values(const hsp_extension *extension);
/* In place of those two, for a shard that has its values already. */
hsp_status hsp_extension_copy_values(hsp_extension *extension, const hsp_shard *shard,
                                     hsp_pool *pool);

/* The pattern of C = A B. Its values need no other rank. */
hsp_status hsp_shard_multiply(hsp_shard *c, hsp_store *store, const hsp_shard *a,
                              const hsp_extension *b, hsp_product_use use);

/* ---- shard_transpose.c ---- */

typedef struct hsp_transpose {
    hsp_shard shard;
    hsp_channel entries;    /* takes the original's entries to the owners of their columns */
    const int32_t *sources; /* of each entry here, as an extended index of that channel */
} hsp_transpose;

hsp_status hsp_shard_transpose(hsp_transpose *transpose, hsp_store *store, const hsp_shard *shard);
hsp_status hsp_shard_transpose_values(hsp_transpose *transpose, const hsp_shard *shard,
                                      hsp_pool *pool);

#endif
