/* Tiles that store one half of a symmetric matrix.
 *
 * A node is 1, 2 or 3 consecutive rows, and a link is the dense block in which two nodes meet. A
 * tile is a range of nodes. One thread block multiplies it, with a thread per node, and keeps a
 * node's worth of numbers in each of these places of its shared memory:
 *
 *     own nodes | their sums | outer nodes | cells
 *
 * Own and outer nodes hold x: the outer ones are those of other tiles that this one links to. A
 * cell serves a pair: two links inside the tile that are each other's transposes. Only one end of
 * the pair, the sender i, stores its block. The receiver j puts x_j into the cell. The sender uses
 * that, and leaves A_ji x_i in its place. The receiver then adds up its cells, in order. So a pair
 * costs one block and one 16-bit place, and every sum has a fixed order.
 *
 * Thread t loads x for the tile's node t, and finishes its rows. In between, it multiplies the
 * stored links of the node that has the t-th most of them, so that the lanes of a warp take equally
 * long. The links of a warp, a slice, lie step by step with no padding: first each lane's first
 * link, then the second of those lanes that have one, and so on. The values of a step lie together
 * by their position in the block. */
#ifndef HSP_LAYOUT_TILED_H
#define HSP_LAYOUT_TILED_H

#include <stdint.h>

enum {
    HSP_TILED_LARGEST_NODE = 3,
    HSP_TILED_MOST_BITS = 9,           /* of a node's number in its tile */
    HSP_TILED_MOST_LINKS = 255,        /* of a node */
    HSP_TILED_SHARED_BYTES = 63 * 1024 /* which every GPU has, beside the dot product's */
};

typedef struct hsp_tiled_slice {
    int32_t first_link;
    int32_t first_cell; /* a place */
} __attribute__((aligned(8))) hsp_tiled_slice;

typedef struct hsp_tiled_thread {
    uint16_t node; /* whose stored links it multiplies */
    uint8_t links;
    uint8_t cells; /* of the node that it finishes; they follow those of the thread before */
} __attribute__((aligned(4))) hsp_tiled_thread;

/* The arrays of slices and threads go on to the end of the last tile. */
typedef struct hsp_tiled {
    int32_t node_count;
    int32_t node_size;
    int32_t tile_bits;          /* a tile has 2^bits nodes */
    int32_t most_places;        /* of any tile */
    const int32_t *first_outer; /* per tile, and one more */
    const int32_t *outer_nodes;
    const hsp_tiled_slice *slices; /* and one more */
    const hsp_tiled_thread *threads;
    const uint16_t *places; /* per stored link */
    const void *values;
} hsp_tiled;

#endif
