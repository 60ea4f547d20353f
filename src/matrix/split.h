/* A rank's rows, split by column. The caller's vectors then need no ghost tail, and the local part
 * keeps its diagonals and its symmetry. */
#ifndef HSP_MATRIX_SPLIT_H
#define HSP_MATRIX_SPLIT_H

#include "rows/rows.h"

typedef struct hsp_split {
    hsp_csr local;           /* all rows, in the columns that this rank owns */
    hsp_csr remote;          /* the boundary rows, in the ghost columns */
    int32_t *boundary_rows;  /* per row of remote */
    int32_t *remote_sources; /* per entry of remote: its place among the rank's entries */
    int64_t *ghosts;         /* per column of remote: its global index, ascending */
} hsp_split;

/* The patterns go to `arena`. Values and ghosts go to `scratch`, or stay in the rows. */
hsp_status hsp_split_rows(const hsp_rows *rows, hsp_arena *arena, hsp_arena *scratch,
                          hsp_split *split);

/* For each entry of the local part, its place among the rank's entries. */
void hsp_list_local_sources(const hsp_split *split, int32_t *sources);

#endif
