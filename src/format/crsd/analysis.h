/* From a matrix to its diagonal patterns. */
#ifndef HSP_FORMAT_CRSD_ANALYSIS_H
#define HSP_FORMAT_CRSD_ANALYSIS_H

#include "format/format.h"
#include "kernels/layout/crsd.h"

enum {
    HSP_TALLY_SIZE = 2048
};

typedef struct hsp_offset_count {
    int32_t offset;
    int32_t count; /* 0 marks a free place */
    uint64_t bits; /* of its first value */
    bool varies;
} hsp_offset_count;

/* A hash table of offsets. It ignores new ones once it is half full. */
typedef struct hsp_tally {
    int used;
    int16_t order[HSP_TALLY_SIZE / 2];
    hsp_offset_count places[HSP_TALLY_SIZE];
} hsp_tally;

/* What a sample of the rows says about the whole. */
typedef struct hsp_census {
    int probes;
    hsp_tally common; /* counts the probes in which an offset is well filled */
    double coverage;  /* the share of the entries that lie on such diagonals */
    int diagonals;    /* those that fill nearly every probe, */
    int varying;      /* and of them those with more than one value */
} hsp_census;

/* A segment's diagonals, and what is left for the side matrix. */
typedef struct hsp_segment_plan {
    int32_t count;
    int32_t offsets[HSP_CRSD_DIAGONALS];
    int32_t scatter_rows; /* counts at first, and then where the segment's own begin */
    int32_t scatter_entries;
} hsp_segment_plan;

typedef struct hsp_crsd_analysis {
    hsp_crsd layout; /* with arrays on the host */
    hsp_segment_plan *plans;
    int32_t segment_count;
    int32_t pattern_count;
    int32_t diagonal_count;
    int32_t *pattern_uses; /* in segments */
    int32_t runs;
    int constant_count;
    int32_t constant_offsets[HSP_CRSD_CONSTANTS];
    int64_t slots;     /* without the side matrix */
    int64_t positions; /* rows times their diagonals */
    int32_t scatter_rows;
    int32_t scatter_entries;
    bool mirrors;
} hsp_crsd_analysis;

/* The census must start as zeros. */
void hsp_take_census(const hsp_csr *csr, hsp_census *census);

/* Fills analysis->plans, the scatter counts and the constants. */
void hsp_find_diagonals(const hsp_source *source, const hsp_census *census,
                        hsp_crsd_analysis *analysis);

/* Turns the plans into the layout's segments, patterns and diagonals. */
hsp_status hsp_find_patterns(const hsp_source *source, hsp_arena *arena,
                             hsp_crsd_analysis *analysis);

/* Generates the codelets, writes them out if asked to, and compiles them if the device can. */
hsp_status hsp_make_codelets(const hsp_source *source, const hsp_crsd_analysis *analysis,
                             hsp_block *block, const struct hsp_compiled **codelets);

#endif
