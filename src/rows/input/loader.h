/* Reads one file on all ranks. Where the format allows it, each rank reads a byte range of its own,
 * and the loader is "split". Otherwise rank 0 reads, and sends each batch of entries to the owners
 * of their rows before it reads the next. */
#ifndef HSP_ROWS_INPUT_LOADER_H
#define HSP_ROWS_INPUT_LOADER_H

#include "base/csr.h"
#include "comm/team.h"
#include "io/reader/reader.h"

typedef struct hsp_loader {
    const hsp_team *team;
    hsp_reader reader; /* always open on rank 0 */
    hsp_shape shape;   /* the same on every rank */
    bool split;
} hsp_loader;

/* All but closing are collective, and agreed. A loader needs closing even after a failure. */
hsp_status hsp_loader_open(hsp_loader *loader, const hsp_team *team, const char *path,
                           int64_t length);
void hsp_loader_close(hsp_loader *loader);

/* Refuses a file that will not fit in memory. All ranks together need the larger of two amounts:
 * what reading takes, and `kept_bytes` afterwards. `share` is this rank's fraction of that. */
hsp_status hsp_loader_check_budget(const hsp_loader *loader, double share, double kept_bytes);

/* Fills a slab, from arena, with the rows [starts[rank], starts[rank + 1]). */
hsp_status hsp_loader_read(hsp_loader *loader, const int64_t *starts, hsp_arena *arena,
                           hsp_slab *slab);

/* The same as dense rows of *k values. */
hsp_status hsp_loader_read_dense(hsp_loader *loader, const int64_t *starts, hsp_arena *arena,
                                 int *k, double **values);

/* After the matrix, turns to the right-hand sides that came with it, if any did. */
hsp_status hsp_loader_find_rhs(hsp_loader *loader, bool *found);
/* After those, likewise to an initial guess. */
hsp_status hsp_loader_find_guess(hsp_loader *loader, bool *found);

/* After all reading: refuses a packed file whose checksum is wrong. */
hsp_status hsp_loader_verify(hsp_loader *loader);

/* Refuses a symmetric file that lists both (i, j) and (j, i). `entries` holds all whose row or
 * column is among the slab's rows. Of the slab, only the sizes need to be set. */
hsp_status hsp_check_triangles(const hsp_loader *loader, const hsp_entries *entries, hsp_slab slab);

#endif
