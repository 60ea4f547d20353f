/* Tiles that keep x in shared memory, and store one half of a symmetric matrix.
 *
 * A node is 1, 2 or 3 consecutive rows, and a link is the dense block in which two nodes meet. All
 * blocks have one size, so a node with fewer rows leaves gaps in its own. A tile is a range of
 * nodes, or a piece of a single row that is too long for one. A thread block multiplies it, and
 * keeps a node's worth of numbers in each of these places of its shared memory:
 *
 *     zero | own nodes | outer nodes | cells | sums of the own nodes
 *
 * Own and outer nodes hold x: the outer ones are those of other tiles that this one links to. A
 * cell holds a term of one node's sum, and a node's cells lie together. Most cells serve a pair:
 * two links inside the tile that are each other's transposes. Only one end of the pair, the sender
 * i, stores its block. The receiver j puts x_j into the cell. The sender uses that, and leaves
 * A_ji x_i in its place. So a pair costs one block and one 16-bit place. At the end each node adds
 * its cells to its sum, in a fixed order.
 *
 * The stored links, in the order of CSR, are dealt evenly to the threads, wherever the nodes begin.
 * A mark on a node's first link tells a thread to move on, and a node that stores no link gets one
 * of padding to bear it. A thread starts inside the node at which the thread before it stops, and
 * leaves its part of that node's sum in a cell.
 *
 * A warp reads its links in batches. A batch has a few consecutive links of each lane: their places
 * lane by lane, and their values two at a time. Padding has the place of the zero. */
#ifndef HSP_LAYOUT_TILED_H
#define HSP_LAYOUT_TILED_H

#include <stdint.h>

enum {
    HSP_TILED_LARGEST_NODE = 3,
    HSP_TILED_MARK = 1 << 15 /* added to a place, and so also the most places */
};

/* By the rows of a node: the links of a lane in one batch, and the most threads for a tile. */
#define HSP_TILED_BATCH(node_size) ((node_size) == 1 ? 4 : 2)
#define HSP_TILED_THREADS(node_size) ((node_size) == 1 ? 768 : 512)
/* The tiles that a multiprocessor works on at once. Large nodes leave registers for only one. */
#define HSP_TILED_BLOCKS(node_bytes) ((node_bytes) <= 16 ? 2 : 1)

typedef struct hsp_tile {
    int32_t first_node;
    int32_t first_outer; /* in the list of all tiles' outer nodes */
    int32_t first_batch;
    int32_t piece;
    int32_t pieces; /* 1, unless the tile is a piece of a row */
    uint16_t nodes;
    uint16_t outer_nodes;
    uint16_t cells;
    uint16_t batches;
    uint16_t warp_batches; /* that each warp takes, while they last */
} __attribute__((aligned(16))) hsp_tile;

/* Two places. The first thread starts at the zero, and its cell belongs to no node. */
typedef struct hsp_tiled_start {
    uint16_t node;
    uint16_t cell;
} __attribute__((aligned(4))) hsp_tiled_start;

typedef struct hsp_tiled {
    int32_t node_size;
    int32_t rows;
    int32_t threads;
    int32_t most_places; /* of any tile */
    const hsp_tile *tiles;
    const int32_t *first_rows;     /* per node, and one more; NULL if none has fewer rows */
    const int32_t *outer_rows;     /* the first row of each outer node */
    const uint16_t *first_cells;   /* per node, counted from its tile's first */
    const hsp_tiled_start *starts; /* per tile and thread */
    const uint16_t *places;        /* per stored link */
    const void *values;
    double *piece_sums;     /* per tile */
    uint32_t *piece_counts; /* at a row's first piece: pieces done. Zero between products. */
} hsp_tiled;

#define HSP_TILED_FIRST_ROW(a, node)                                                               \
    ((a).first_rows ? (a).first_rows[node] : (node) * (a).node_size)

#define HSP_TILED_FIRST_OUTER(tile) (1 + (tile).nodes)
#define HSP_TILED_FIRST_CELL(tile) (HSP_TILED_FIRST_OUTER(tile) + (tile).outer_nodes)
#define HSP_TILED_FIRST_SUM(tile) (HSP_TILED_FIRST_CELL(tile) + (tile).cells)

/* Where in a batch a lane's n-th value lies. */
#define HSP_TILED_VALUE(lane, n) (((n) / 2 * HSP_WARP + (lane)) * 2 + (n) % 2)

#endif
