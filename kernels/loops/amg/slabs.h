/* Cutting a level into slabs, each of `step` rows. */
#ifndef HSP_LOOPS_AMG_SLABS_H
#define HSP_LOOPS_AMG_SLABS_H

#include "kernels/loops/bsr.h"

typedef struct read_cuts_arguments {
    hsp_csr a;
    int32_t step;
    hsp_cut *cuts;
} read_cuts_arguments;

HSP_LOOP(read_cuts) {
    const int32_t row = (int32_t)HSP_MIN(item * p->step, (int64_t)p->a.rows);
    const hsp_cut cut = {row, p->a.offsets[row]};
    p->cuts[item] = cut;
}

/* Cuts as keys of a range. */
HSP_LOOP_FUNCTION uint64_t key_of_cut(const hsp_csr *a, int64_t row) {
    return (uint64_t)row << 32 | (uint32_t)a->offsets[row];
}

HSP_INLINE hsp_cut hsp_cut_of_key(uint64_t key) {
    const hsp_cut cut = {(int32_t)(key >> 32), (int32_t)(key & INT32_MAX)};
    return cut;
}

typedef struct find_reaches_arguments {
    hsp_csr restrictor;
    hsp_csr coarse;
    int32_t first_own; /* column of the restrictor */
    int32_t step;
    int count;
    hsp_range *reaches; /* zeroed, for each slab: cuts of the coarse matrix */
} find_reaches_arguments;

/* A bit for each slab from the first to the last that a coarse row gathers from. */
HSP_LOOP_FUNCTION uint32_t slabs_of_row(const find_reaches_arguments *p, int64_t row) {
    const hsp_csr *r = &p->restrictor;
    if (row < 0 || row >= r->rows || hsp_csr_length(r, (int32_t)row) == 0) {
        return 0;
    }
    const int32_t first = HSP_MAX(r->columns[r->offsets[row]] - p->first_own, 0) / p->step;
    const int32_t last = HSP_MAX(r->columns[r->offsets[row + 1] - 1] - p->first_own, 0) / p->step;
    return (2U << HSP_MIN(last, p->count - 1)) - (1U << HSP_MIN(first, p->count - 1));
}

/* A slab's reach holds every coarse row that it adds to. An item is one of those, and speaks only
 * where it differs from its neighbour, which spares most atomics. */
HSP_LOOP(find_reaches) {
    const uint32_t slabs = slabs_of_row(p, item);
    const uint32_t begun = slabs & ~slabs_of_row(p, item - 1);
    const uint32_t ended = slabs & ~slabs_of_row(p, item + 1);
    for (int slab = 0; (begun | ended) >> slab != 0; slab++) {
        if (begun >> slab & 1) {
            atomic_raise(&p->reaches[slab].complement_of_least, ~key_of_cut(&p->coarse, item));
        }
        if (ended >> slab & 1) {
            atomic_raise(&p->reaches[slab].greatest, key_of_cut(&p->coarse, item + 1));
        }
    }
}

typedef struct pick_from_slab_arguments {
    hsp_bsr slab;
    const int32_t *entries;
    double *blocks; /* for each of those; only the slab's are written */
} pick_from_slab_arguments;

HSP_LANE_LOOP(pick_from_slab) {
    const int64_t area = hsp_block_area(&p->slab);
    const int32_t entry = p->entries[item];
    const bool is_here = (uint32_t)(entry - p->slab.start.entry) < (uint32_t)p->slab.csr.entries;
    HSP_EACH(i, 0, is_here ? area : 0) {
        p->blocks[item * area + i] = block_of_entry(&p->slab, entry)[i];
    }
}

#endif
