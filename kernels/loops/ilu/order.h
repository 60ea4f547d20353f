/* The order in which an incomplete factorisation eliminates the nodes of a subdomain.
 *
 * Two nodes are neighbours if either has an entry in the other's column. Each node joins a front
 * that holds none of its neighbours, so the nodes of a front can be eliminated at once. A node's
 * position is its place when the nodes are sorted by front. There are two ways to choose fronts:
 *
 *     given     the one after those of all earlier neighbours, which changes nothing in the factors
 *     colours   the first that has no earlier neighbour, which makes few fronts and weaker factors
 */
#ifndef HSP_LOOPS_ILU_ORDER_H
#define HSP_LOOPS_ILU_ORDER_H

#include "kernels/loops/numbering.h"

/* The rows of a subdomain's nodes. Their entries in other nodes' columns do not count. */
typedef struct hsp_subdomain_graph {
    hsp_csr rows;
    int32_t *node_of_column; /* or -1 */
    int32_t *column_of_node;
} hsp_subdomain_graph;

HSP_LOOP_FUNCTION int32_t node_of_entry(const hsp_subdomain_graph *graph, int32_t entry) {
    return graph->node_of_column[graph->rows.columns[entry]];
}

typedef struct match_columns_arguments {
    hsp_subdomain_graph graph;
    hsp_numbering columns;
    hsp_numbering nodes;
} match_columns_arguments;

HSP_LOOP(match_columns) {
    const int64_t global = global_index(&p->columns, (int32_t)item);
    const int32_t node = local_index(&p->nodes, global);
    const bool inside = node < p->nodes.size && global_index(&p->nodes, node) == global;
    p->graph.node_of_column[item] = inside ? node : -1;
    if (inside) {
        p->graph.column_of_node[node] = (int32_t)item;
    }
}

typedef struct mark_one_way_entries_arguments {
    hsp_subdomain_graph graph;
    hsp_subset one_way;
} mark_one_way_entries_arguments;

/* An entry above the diagonal is one-way if it has no mirror image. The later node's own row then
 * does not show that the two are neighbours. */
HSP_LOOP(mark_one_way_entries) {
    const hsp_csr *a = &p->graph.rows;
    for (hsp_cursor at = enter_stretch(a, item); at.entry < at.end; next_entry(a, &at)) {
        const int32_t other = node_of_entry(&p->graph, at.entry);
        if (other > at.row && hsp_csr_find(a, other, p->graph.column_of_node[at.row]) < 0) {
            subset_add(p->one_way, at.entry);
        }
    }
}

typedef struct key_one_way_entries_arguments {
    hsp_subdomain_graph graph;
    const int32_t *entries;
    int64_t *keys; /* the later node, with the earlier one as its place */
} key_one_way_entries_arguments;

HSP_LOOP(key_one_way_entries) {
    hsp_cursor at = {p->entries[item], 0, 0, 0};
    find_row(&p->graph.rows, &at);
    p->keys[item] = key_with_place(node_of_entry(&p->graph, at.entry), at.row);
}

/* The fronts that a node's earlier neighbours have joined. */
typedef struct hsp_taken_fronts {
    uint64_t first_64; /* as bits */
    uint64_t end;      /* all lie below this */
} hsp_taken_fronts;

HSP_LOOP_FUNCTION void await_front(const uint64_t *word, hsp_taken_fronts *taken) {
    const uint64_t end = await_word(word);
    taken->first_64 |= end <= 64 ? bit_of((int64_t)end - 1) : 0;
    taken->end = HSP_MAX(taken->end, end);
}

typedef struct join_fronts_arguments {
    hsp_subdomain_graph graph;
    const int64_t *one_way; /* sorted keys */
    int32_t one_way_count;
    bool by_colours;
    uint64_t *words; /* zeroed: each node's front, plus 1 */
    uint64_t *fronts;
    int64_t *keys; /* the front, with the node as its place */
} join_fronts_arguments;

HSP_LOOP(join_fronts) {
    const hsp_csr *a = &p->graph.rows;
    hsp_taken_fronts taken = {0, 0};
    for (int32_t entry = a->offsets[item]; entry < a->offsets[item + 1]; entry++) {
        const int32_t other = node_of_entry(&p->graph, entry);
        if (other >= 0 && other < item) {
            await_front(p->words + other, &taken);
        }
    }
    for (int32_t i = first_key_at_least(p->one_way, p->one_way_count, item << HSP_PLACE_BITS);
         i < p->one_way_count && p->one_way[i] >> HSP_PLACE_BITS == item; i++) {
        await_front(p->words + place_in_key(p->one_way[i]), &taken);
    }
    const uint64_t first_free = count_bits(taken.first_64 & ~(taken.first_64 + 1));
    const uint64_t front = p->by_colours && first_free < 64 ? first_free : taken.end;
    publish_word(p->words + item, front + 1);
    atomic_raise(p->fronts, front + 1);
    p->keys[item] = key_with_place((uint32_t)front, item);
}

typedef struct place_nodes_arguments {
    hsp_subdomain_graph graph;
    hsp_numbering nodes;
    const int64_t *keys; /* sorted */
    int32_t *positions;
    int32_t *origins;   /* per position: the rank's own node, or ~ the ghost */
    int32_t *diagonals; /* per position: the graph's entry, or -1 */
} place_nodes_arguments;

HSP_LOOP(place_nodes) {
    const int32_t node = place_in_key(p->keys[item]);
    p->positions[node] = (int32_t)item;
    p->origins[item] =
        is_own(&p->nodes, node) ? node - p->nodes.lower : ~ghost_index(&p->nodes, node);
    p->diagonals[item] = hsp_csr_find(&p->graph.rows, node, p->graph.column_of_node[node]);
}

typedef struct list_triangle_arguments {
    hsp_subdomain_graph graph;
    const int32_t *positions;
    bool upper;
    int32_t *offsets;
    int64_t *keys; /* the column's position, with the graph's entry as its place */
} list_triangle_arguments;

/* An item is a node. Without keys, it only leaves the length of its row in the offsets. */
HSP_LOOP(list_triangle) {
    const hsp_csr *a = &p->graph.rows;
    const int32_t row = p->positions[item];
    int32_t length = 0;
    for (int32_t entry = a->offsets[item]; entry < a->offsets[item + 1]; entry++) {
        const int32_t other = node_of_entry(&p->graph, entry);
        const int32_t column = other >= 0 ? p->positions[other] : row;
        if (p->upper ? column > row : column < row) {
            if (p->keys != NULL) {
                p->keys[p->offsets[row] + length] = key_with_place(column, entry);
            }
            length++;
        }
    }
    if (p->keys == NULL) {
        p->offsets[row] = length;
    }
}

typedef struct unpack_triangle_arguments {
    const int64_t *keys;
    int32_t *columns;
    int32_t *sources;
} unpack_triangle_arguments;

HSP_LOOP(unpack_triangle) {
    p->columns[item] = (int32_t)(p->keys[item] >> HSP_PLACE_BITS);
    p->sources[item] = place_in_key(p->keys[item]);
}

#endif
