/* Distributed CSR on the host. Each rank holds a contiguous range of rows, its "slab".
 *   input/     makes rows and vectors from files, generators and the caller's arrays
 *   output/    writes them to files
 *   assembly/  sends entries to their owners and compresses them into rows, for both
 *   renumber/  moves rows to the ranks that a partition names
 *
 * A function is called "agreed" if it returns the same status on every rank (comm/team.h). */
#ifndef HSP_ROWS_ROWS_H
#define HSP_ROWS_ROWS_H

#include "base/csr.h"
#include "comm/context.h"
#include "distributed/ranges.h"
#include "rows/route.h"

/* How the rows, or the columns, are dealt to the ranks. */
typedef struct hsp_distribution {
    int64_t *starts;          /* ranks + 1 */
    int64_t *original_starts; /* those before partitioning; NULL if nothing has moved */
    int64_t *original;        /* the caller's index of each local one; NULL if it is unchanged */
    /* The original indices ascend, unless order=locality has then moved each to this place. */
    const int32_t *places;
} hsp_distribution;

/* Coordinates move like vectors, with `width` numbers per row. Those of a node are the first among
 * the numbers of its rows. */
typedef struct hsp_row_coordinates {
    int dimensions; /* 0 for none */
    int node_size;
    int width;
    double *values; /* in the distribution before partitioning */
} hsp_row_coordinates;

struct hsp_rows {
    hsp_arena arena; /* holds the rows and all their arrays */
    hsp_context *context;
    hsp_slab slab;
    int64_t global_entries;
    hsp_distribution axes[2]; /* by hsp_axis */
    hsp_route *route;

    int rhs_count;   /* right-hand sides that came with the source */
    double *rhs;     /* row-major, in the distribution before partitioning */
    int guess_count; /* likewise, initial guesses */
    double *guess;
    hsp_row_coordinates coordinates;

    const char *partitioner; /* NULL until hsp_rows_partition */
    char partitioner_reason[256];
    hsp_report report;
};

/* Collective, and agreed. Rows with their distributions and the slab's sizes set. The caller fills
 * the slab's arrays from rows->arena, then calls hsp_rows_seal. On failure *rows is NULL. */
hsp_status hsp_rows_create(hsp_context *context, int64_t local_rows, int64_t local_columns,
                           hsp_rows **rows);

/* Collective, and agreed. Counts the entries, and refuses a rank with more than it can index. */
hsp_status hsp_rows_seal(hsp_rows *rows);

/* Collective, and agreed. Gives the caller, in memory of its own, `count` vectors that are in the
 * original distribution. */
hsp_status hsp_rows_hand_over(const hsp_rows *rows, hsp_axis axis, int count,
                              const double *original, int *k, double **values);

#endif
