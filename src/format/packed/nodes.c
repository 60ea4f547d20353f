/* The nodes of a symmetric matrix. Equal rows then have equal columns too, so two nodes meet in a
 * full block or not at all, and one panel can serve a block and its transpose. */
#include "base/arithmetic.h"
#include "format/packed/packer.h"

enum {
    LARGEST_NODE = 1 << HSP_PACKED_NODE_BITS
};

static bool continues_node(const hsp_csr *csr, int32_t row) {
    return row > 0 && hsp_csr_rows_match(csr, row, row - 1, 0);
}

int64_t hsp_find_nodes(const hsp_csr *csr, hsp_node *nodes) {
#pragma omp parallel for schedule(dynamic, 4096)
    for (int32_t row = 0; row < csr->rows; row++) {
        nodes[row].size = continues_node(csr, row);
    }
    int64_t slots = HSP_WARP;
    for (int32_t first = 0; first < csr->rows;) {
        hsp_node node = {first, 1, 0, (int32_t)slots};
        while (node.size < LARGEST_NODE && first + node.size < csr->rows &&
               nodes[first + node.size].size) {
            node.size++;
        }
        const int32_t length = hsp_csr_length(csr, first);
        while (node.lower < length && csr->columns[csr->offsets[first] + node.lower] < first) {
            node.lower++;
        }
        slots += (int64_t)(length - node.lower) * node.size;
        while (first < node.first_row + node.size) {
            nodes[first++] = node;
        }
    }
    return slots;
}

int32_t hsp_mirrored_slot(const hsp_packer *packer, int32_t row, int32_t entry, int *stride) {
    const hsp_csr *csr = &packer->csr;
    const int32_t column = csr->columns[entry];
    const bool own = column >= packer->nodes[row].first_row;
    const int32_t owner = own ? row : column;
    const hsp_node *node = &packer->nodes[owner];
    const int32_t position = (own ? entry : hsp_csr_find(csr, column, row)) - csr->offsets[owner];
    *stride = own ? 1 : node->size;
    return node->panel + (position - node->lower) * node->size + owner - node->first_row;
}
