/* Clusters of rows that share their columns, for products with many columns.
 *
 * There the limit is not A but the rows of X, of which CSR pulls one through the caches per entry.
 * A cluster has at most 256 distinct columns. Its thread block copies those rows of X to shared
 * memory once, and an entry names its row by one byte.
 *
 * Inside a cluster, up to `height` rows form a group, which reads the union of their columns once.
 * A group is a run of quads. A quad is a word with four such bytes and, per row of the group, four
 * values, of which those with no entry are gaps.
 *
 * A long row is cut into pieces, which join clusters as rows do. The first goes to Y, and the
 * others to `piece_sums`, from where a second pass adds them in their order. */
#ifndef HSP_LAYOUT_CLUSTERED_H
#define HSP_LAYOUT_CLUSTERED_H

#include <stdint.h>

enum {
    HSP_CLUSTER_COLUMNS = 256,
    HSP_CLUSTER_HEIGHT = 3, /* of a group, at most */
    HSP_CLUSTER_LINE = 128, /* the most bytes of a row of X that one block takes */
    HSP_QUAD = 4
};

/* A target is a row of Y, the complement of a row of piece_sums, or this. */
#define HSP_NO_TARGET INT32_MIN

/* Its words are one per quad, and then 1 + height per group, the longest first: the group's first
 * quad with its end in the upper half, and its targets. They begin on a multiple of four. */
typedef struct __attribute__((aligned(16))) hsp_cluster {
    int32_t first_quad;
    int32_t first_word;
    int32_t quads;
    int32_t groups;
} hsp_cluster;

typedef struct hsp_long_row {
    int32_t row;
    int32_t first_piece;
    int32_t end_piece;
} hsp_long_row;

typedef struct hsp_clustered {
    int32_t height;
    int32_t most_bytes; /* of a cluster's values and words */
    const hsp_cluster *clusters;
    const int32_t *columns; /* HSP_CLUSTER_COLUMNS per cluster, filled up with -1 */
    const uint32_t *words;
    const void *values;

    const hsp_long_row *long_rows;
    int32_t pieces;
    int32_t piece_columns; /* the k that piece_sums has room for */
    void *piece_sums;
} hsp_clustered;

#endif
