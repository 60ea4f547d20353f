/* From a matrix to its diagonal patterns. */
#ifndef HSP_FORMAT_CRSD_ANALYSIS_H
#define HSP_FORMAT_CRSD_ANALYSIS_H

#include "format/format.h"
#include "kernels/loops/crsd.h"
#include "sparse/subset.h"

/* What a sample of the rows says about the whole. */
typedef struct hsp_census {
    hsp_common_offsets common;
    double coverage; /* the share of the entries that lie on well-filled diagonals */
    double gaps;     /* on those diagonals, per entry of the matrix */
    int diagonals;   /* the universal ones, */
    int varying;     /* and of them those with more than one value */
} hsp_census;

typedef struct hsp_crsd_analysis {
    hsp_crsd layout; /* with arrays on the host */
    int32_t segment_count;
    /* A run is a range of segments with the same diagonals. */
    int32_t runs;
    const int32_t *run_starts; /* on the host too; runs + 1 */
    const hsp_offset_list *run_offsets;
    int32_t pattern_count;
    int32_t diagonal_count;
    int32_t *pattern_uses; /* in segments */
    int constant_count;
    int32_t constant_offsets[HSP_CRSD_CONSTANTS];
    int64_t slots;         /* without the side matrix */
    hsp_submatrix scatter; /* the side matrix, on the device */
    bool mirrors;
} hsp_crsd_analysis;

hsp_status hsp_take_census(const hsp_source *source, hsp_plan *plan, hsp_census *census);

/* Finds the runs, the scatter points and the constants. */
hsp_status hsp_find_diagonals(const hsp_source *source, const hsp_census *census, hsp_plan *plan,
                              hsp_crsd_analysis *analysis);

/* Turns the runs into the layout's segments, patterns and diagonals. */
hsp_status hsp_find_patterns(const hsp_source *source, hsp_arena *arena,
                             hsp_crsd_analysis *analysis);

/* What a block keeps. The tables drive its products until the codelets are compiled. Both give the
 * same bits, so nothing but the speed tells when that is. */
typedef struct hsp_crsd_state {
    hsp_crsd layout;
    struct hsp_compiled *compiled; /* NULL unless the compiler was asked */
    int codelets;
    bool awaited;
} hsp_crsd_state;

/* Generates the codelets, writes them out if asked to, and has them compiled if the device can. */
hsp_status hsp_make_codelets(const hsp_source *source, const hsp_crsd_analysis *analysis,
                             hsp_block *block);

/* Lets later products use the codelets, if they are ready. */
hsp_status hsp_adopt_codelets(hsp_block *block, bool wait);

#endif
