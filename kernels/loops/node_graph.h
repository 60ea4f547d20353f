/* The graph of a matrix's nodes, where each node is `size` consecutive rows and as many columns. */
#ifndef HSP_LOOPS_NODE_GRAPH_H
#define HSP_LOOPS_NODE_GRAPH_H

#include "kernels/loops/csr.h"

typedef struct list_node_links_arguments {
    hsp_csr a;
    int size;
    int32_t *offsets; /* receives the nodes' lengths if there are no columns to write yet */
    int32_t *columns;
} list_node_links_arguments;

/* Merges the rows of a node, and returns how many links it has. Each round moves the rows past the
 * node that was found last. */
HSP_LOOP_FUNCTION int32_t merge_node_rows(const list_node_links_arguments *p, int64_t item) {
    enum {
        MOST_ROWS = 16
    };
    const int32_t *offsets = p->a.offsets + item * p->size;
    int32_t next[MOST_ROWS];
    for (int i = 0; i < p->size; i++) {
        next[i] = offsets[i];
    }
    int32_t count = 0;
    for (int32_t passed = 0;; count++) {
        int32_t least = INT32_MAX;
        for (int i = 0; i < p->size; i++) {
            int32_t entry = next[i];
            while (entry < offsets[i + 1] && p->a.columns[entry] < passed) {
                entry++;
            }
            least = entry < offsets[i + 1] ? HSP_MIN(least, p->a.columns[entry]) : least;
            next[i] = entry;
        }
        if (least == INT32_MAX) {
            break;
        }
        if (p->columns != NULL) {
            p->columns[p->offsets[item] + count] = least / p->size;
        }
        passed = least - least % p->size + p->size;
    }
    return count;
}

/* Mostly the blocks are full, and then the first row tells all. */
HSP_LANE_LOOP(list_node_links) {
    const int size = p->size;
    const int32_t *offsets = p->a.offsets + item * size;
    const int32_t *columns = p->a.columns + offsets[0];
    int32_t count = (offsets[1] - offsets[0]) / size;
    bool full = true;
    for (int i = 0; i < size; i++) {
        full &= offsets[i + 1] - offsets[i] == count * size;
    }
    HSP_EACH(link, 0, full ? count : 0) {
        const int32_t other = columns[link * size] / size;
        for (int i = 0; i < size; i++) { /* a row's columns ascend, so its ends are enough */
            const int32_t *block = columns + ((int64_t)i * count + link) * size;
            full &= block[0] == other * size && block[size - 1] == other * size + size - 1;
        }
    }
    if (lanes_any(lanes, !full)) {
        count = lanes.own == 0 ? merge_node_rows(p, item) : 0;
    } else {
        HSP_EACH(link, 0, p->columns != NULL ? count : 0) {
            p->columns[p->offsets[item] + link] = columns[link * size] / size;
        }
    }
    if (p->columns == NULL && lanes.own == 0) {
        p->offsets[item] = count;
    }
}

#endif
