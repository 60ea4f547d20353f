/* Compressed row segments with diagonal patterns, after Sun, Zhang, Wang, Zhang, Yuan and Rao
 * (2011).
 *
 * Rows are cut into segments, one per item. A segment's pattern is its set of offsets (column minus
 * row). Values lie by segment, diagonal and row, with no indices; a short gap holds HSP_GAP.
 *
 * Two kinds of diagonal store no values. A mirrored one reads its transposed entry from an earlier
 * segment. Those lie at a fixed distance, because a run of segments with one pattern is contiguous
 * and is led in by spare segments for the mirrors that precede it. A constant one has its value at
 * the start of `values`, and a bit in each row's mask. */
#ifndef HSP_LAYOUT_CRSD_H
#define HSP_LAYOUT_CRSD_H

#include <stdint.h>

enum {
    HSP_CRSD_THREADS = 256,   /* at most */
    HSP_CRSD_DIAGONALS = 128, /* in a pattern */
    HSP_CRSD_CONSTANTS = 32,
    HSP_CRSD_COLUMNS = 16 /* in a product */
};

typedef enum hsp_diagonal_kind {
    HSP_DIAGONAL_STORED,
    HSP_DIAGONAL_MIRRORED,
    HSP_DIAGONAL_CONSTANT
} hsp_diagonal_kind;

typedef struct __attribute__((aligned(8))) hsp_diagonal {
    int32_t offset;
    int16_t kind;
    int16_t place; /* among the pattern's stored diagonals (a mirror's is its source's), or the
                      constants */
} hsp_diagonal;

typedef struct hsp_pattern {
    int32_t first; /* diagonal */
    int16_t count;
    int16_t stored;
} hsp_pattern;

typedef struct hsp_segment {
    int32_t pattern;
    int32_t slot; /* of its first value */
} hsp_segment;

typedef struct hsp_crsd {
    int32_t rows;
    int32_t width;
    int32_t segment_bits; /* a segment has 2^bits rows */
    int32_t mask_bytes;   /* per row: 0, 1 or 4 */
    int32_t stores;       /* 1 unless every diagonal is constant */
    const hsp_segment *segments;
    const hsp_pattern *patterns;
    const hsp_diagonal *diagonals;
    const void *masks;
    const void *values;
    const struct hsp_compiled *codelets; /* NULL if the tables drive every pattern */
} hsp_crsd;

/* Where row t of a segment finds a stored or mirrored value, from the segment's first. For a
 * mirror, pass t + offset: the row of the transposed entry, which may lie in an earlier segment. */
#define HSP_CRSD_SLOT(t, place, stored, bits)                                                      \
    ((((t) >> (bits)) * (stored) + (place)) * (1 << (bits)) + ((t) & ((1 << (bits)) - 1)))

#endif
