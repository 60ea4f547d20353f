/* From entries in any order to compressed rows, on one rank. Every step is stable, so duplicates
 * are summed in the order in which they came, whatever the number of threads. */
#ifndef HSP_ROWS_ASSEMBLY_ASSEMBLE_H
#define HSP_ROWS_ASSEMBLY_ASSEMBLE_H

#include "base/csr.h"
#include "io/entries.h"

/* Gives a slab whose sizes are set its arrays, from arena, and fills them with the entries and
 * mirror images that fall in its rows. */
hsp_status hsp_scatter_entries(const hsp_entries *entries, hsp_symmetry symmetry, hsp_arena *arena,
                               hsp_slab *slab);

/* Sorts each row by column, and says whether some column repeats. */
hsp_status hsp_sort_rows(hsp_slab *slab, bool *repeats);

/* Sums the repeated columns of sorted rows, in place. If `targets` is not NULL, the call records a
 * route instead: each value must be the number of its entry, and targets[number] receives the place
 * in the merged rows to which that entry is added. */
void hsp_merge_rows(hsp_slab *slab, int32_t *targets);

/* All three steps. Releases the entries as soon as it can. */
hsp_status hsp_assemble(hsp_entries *entries, hsp_symmetry symmetry, hsp_arena *arena,
                        hsp_slab *slab);

#endif
