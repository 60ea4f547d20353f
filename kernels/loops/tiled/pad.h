/* Where a boundary condition has taken some unknowns from a mesh's nodes, those have different
 * sizes. Empty rows and columns bring them all to one, and the entries keep their order. */
#ifndef HSP_LOOPS_TILED_PAD_H
#define HSP_LOOPS_TILED_PAD_H

#include "kernels/loops/csr.h"

typedef struct pad_nodes_arguments {
    const int32_t *offsets;
    const int32_t *first_rows;
    int size;
    int32_t *padded_offsets;
    int32_t *padded_rows; /* the new number of each row */
} pad_nodes_arguments;

HSP_LOOP(pad_nodes) {
    const int32_t end = p->first_rows[item + 1];
    for (int i = 0; i < p->size; i++) {
        const int32_t row = p->first_rows[item] + i;
        const int32_t padded = (int32_t)item * p->size + i;
        p->padded_offsets[padded + 1] = p->offsets[row < end ? row + 1 : end];
        if (row < end) {
            p->padded_rows[row] = padded;
        }
    }
    if (item == 0) {
        p->padded_offsets[0] = 0;
    }
}

#endif
