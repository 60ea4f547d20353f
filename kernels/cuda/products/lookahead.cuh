// A block of csr-binned waits for memory several times in a row: for its cuts, its entries and its
// rows of X. So each block has L2 fetch what a later one will want.
#ifndef HSP_CUDA_LOOKAHEAD_CUH
#define HSP_CUDA_LOOKAHEAD_CUH

#include "kernels/cuda/launch.cuh"
#include "kernels/cuda/products/prefetch.cuh"
#include "kernels/layout/csr_binned.h"

// Of the elements [begin, end), those below `count`.
template <typename T>
__device__ inline void prefetch(const T *array, int64_t begin, int64_t end, int64_t count) {
    prefetch(array, begin, min(end, count));
}

// How far ahead, in each array.
struct lookahead {
    int entries;
    int nodes;
    int x_rows; // 0 leaves X alone

    // Far enough that the later block has not yet begun, and near enough that L2 still has it.
    lookahead(const hsp_csr_binned &a, int items, const hsp_product &p, size_t element_size) {
        constexpr double TRAFFIC = 9e6; // bytes
        constexpr double FEWEST_ITEMS = 130;
        const double row_bytes = double(p.k * element_size);
        const double bytes =
            (4.0 + element_size) * a.entries + 2 * row_bytes * HSP_MAX(a.nodes, a.square_rows) + 1;
        const double least = FEWEST_ITEMS / HSP_MAX(items, 1);
        const double share = HSP_MIN(a.scattered ? least : HSP_MAX(TRAFFIC / bytes, least), 1);
        entries = int(share * a.entries);
        nodes = int(share * a.nodes);

        // Rows near the diagonal are first wanted half a span before it. That pays if they stay.
        const bool stays = (a.mean_span + double(HSP_BINNED_ROWS)) * row_bytes < TRAFFIC;
        x_rows = stays && p.x_stride == p.k
                     ? a.mean_span / 2 + int(HSP_MIN(TRAFFIC / 2 / bytes, 1) * a.square_rows)
                     : 0;
    }

    template <typename T>
    __device__ void fetch_matrix(const hsp_csr_binned &a, const hsp_binning &binning, int64_t item,
                                 hsp_cut from, hsp_cut to) const {
        const int64_t first_entry = int64_t(from.entry) + entries;
        const int64_t end_entry = int64_t(to.entry) + entries;
        const int64_t first_node = int64_t(from.row) + nodes;
        const int64_t end_node = int64_t(to.row) + nodes;
        prefetch(a.csr.columns, first_entry, end_entry, a.entries);
        prefetch(static_cast<const T *>(a.csr.values), first_entry, end_entry, a.entries);
        prefetch(a.csr.offsets, first_node, end_node, a.nodes);
        prefetch(a.csr.row_map, first_node, end_node, a.csr.row_map ? a.nodes : 0);
        prefetch(binning.cuts, item + 1024, item + 1040, item % 16 == 0 ? binning.items : 0);
    }

    template <typename T>
    __device__ void fetch_x(const hsp_csr_binned &a, const hsp_product &p, int64_t first_row,
                            int64_t end_row) const {
        prefetch(static_cast<const T *>(p.x), (first_row + x_rows) * p.k, (end_row + x_rows) * p.k,
                 x_rows > 0 ? int64_t(a.square_rows) * p.k : 0);
    }
};

#endif
