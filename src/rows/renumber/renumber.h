/* Carrying out a partition. New numbers go by part, and within a part keep the old order,
 * until order=locality changes that. */
#ifndef HSP_ROWS_RENUMBER_RENUMBER_H
#define HSP_ROWS_RENUMBER_RENUMBER_H

#include "partition/partitioner.h"
#include "rows/rows.h"

typedef struct hsp_renumbering {
    int32_t *order; /* the old local indices, as they are sent */
    hsp_exchange_plan
        plan; /* from the old owners to the new, where items arrive in their new order */
    int64_t *starts;
    int64_t *original; /* the old global index of each new local one */
    int64_t *numbers;  /* the new global index of each old local one */
} hsp_renumbering;

/* Collective. */
hsp_partition_task hsp_describe_task(const hsp_rows *rows, int parts, bool for_ranks);

/* Refuses more things than the rank of this part can index. */
hsp_status hsp_check_part(const hsp_team *team, int64_t count, const char *things);

/* Collective, and agreed. `parts` holds the rank of each local index, and becomes `numbers`.
 * If all indices stay on this rank, `places` may give their new order there. Else it is NULL. */
hsp_status hsp_renumber_axis(const hsp_team *team, const int64_t *starts, int64_t *parts,
                             const int32_t *places, hsp_arena *arena, hsp_renumbering *axis);

/* Collective, and agreed. Moves and renumbers the entries, and appends a route. The distributions
 * stay the caller's to change. A failure leaves the matrix as it was. */
hsp_status hsp_move_entries(hsp_rows *rows, const hsp_renumbering *row_axis,
                            const hsp_renumbering *column_axis);

/* Collective, and agreed. Puts each rank's rows and columns into the order for locality. */
hsp_status hsp_order_rows(hsp_rows *rows);

/* Collective, and agreed. Moves items between the present distribution and that before
 * partitioning. The two arrays may be the same. */
hsp_status hsp_move_items(const hsp_rows *rows, hsp_axis axis, bool to_partition, const void *from,
                          void *to, size_t item_size);

/* Collective, and agreed. A file has one part number per row, in the caller's numbering, and the
 * array one per local row. */
hsp_status hsp_read_parts(const hsp_rows *rows, const char *path, int parts, int64_t *row_parts);
hsp_status hsp_write_parts(const hsp_rows *rows, const char *path, const int64_t *row_parts);

#endif
