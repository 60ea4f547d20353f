/* An index map says which rank owns each index of a range, which others this rank uses, and how to
 * get their items from the owners. kernels/loops/numbering.h defines the local numbers. */
#ifndef HSP_DISTRIBUTED_INDEX_MAP_H
#define HSP_DISTRIBUTED_INDEX_MAP_H

#include "distributed/channel.h"
#include "kernels/loops/numbering.h"

typedef struct hsp_index_map {
    const int64_t *starts; /* on the host: of each rank's range, and the end of the last */
    const int64_t *ghosts; /* there too: a copy of the numbering's */
    hsp_numbering numbering;
    hsp_channel channel;
} hsp_index_map;

/* Collective, and agreed. The ghosts are the other ranks' indices among `count` global ones on the
 * device, in any order. Negative ones are passed over. `starts` must outlive the map. */
hsp_status hsp_index_map_create(hsp_index_map *map, hsp_store *store, const hsp_team *team,
                                const int64_t *starts, const int64_t *globals, int64_t count);

static inline int32_t hsp_ghost_count(const hsp_index_map *map) {
    return map->numbering.size - map->numbering.own;
}

/* Collective, and agreed. Fills the ghosts' items in an extended array of any type. */
#define HSP_SHARE(map, extended) hsp_channel_fill(&(map)->channel, extended, sizeof *(extended))

#endif
