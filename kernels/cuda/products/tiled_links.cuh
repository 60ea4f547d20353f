// Multiplying a tile's stored links, once x is in its places.
#ifndef HSP_CUDA_TILED_LINKS_CUH
#define HSP_CUDA_TILED_LINKS_CUH

#include "kernels/cuda/products/tiled_places.cuh"

// A lane's share of a batch.
template <typename T, int SIZE>
struct link_batch {
    static constexpr int LINKS = HSP_TILED_BATCH(SIZE);
    static constexpr int VALUES = LINKS * SIZE * SIZE;
    using two_values = std::conditional_t<std::is_same_v<T, double>, double2, float2>;
    uint2 places;
    two_values values[VALUES / 2];

    __device__ void load(const hsp_tiled &a, unsigned batch) {
        const unsigned lane = threadIdx.x % HSP_WARP;
        if (LINKS == 4) {
            places = __ldcs(reinterpret_cast<const uint2 *>(a.places) + batch * HSP_WARP + lane);
        } else {
            places.x =
                __ldcs(reinterpret_cast<const unsigned *>(a.places) + batch * HSP_WARP + lane);
        }
        const auto *first =
            static_cast<const two_values *>(a.values) + (batch * HSP_WARP * (VALUES / 2) + lane);
#pragma unroll
        for (int i = 0; i < VALUES / 2; i++) {
            values[i] = __ldcs(first + i * HSP_WARP);
        }
    }

    __device__ unsigned marked_place(int link) const {
        return (link < 2 ? places.x : places.y) >> link % 2 * 16;
    }

    __device__ T value(int link, int position) const {
        const int n = link * SIZE * SIZE + position;
        return n % 2 == 0 ? values[n / 2].x : values[n / 2].y;
    }
};

// A thread's way through its links.
template <typename T, int SIZE>
struct link_walk {
    using vector = node_vector<T, SIZE>;
    using batch = link_batch<T, SIZE>;
    vector *shared;
    unsigned first_cell;
    unsigned node_to_sum; // from the one's place to the other's
    unsigned node;
    unsigned destination; // of the sum
    vector own_x;
    vector sum = {};

    __device__ link_walk(vector *shared, const hsp_tile &tile, hsp_tiled_start start)
        : shared(shared), first_cell(HSP_TILED_FIRST_CELL(tile)),
          node_to_sum(HSP_TILED_FIRST_SUM(tile) - 1), node(start.node), destination(start.cell),
          own_x(shared[start.node]) {
    }

    __device__ void leave_sum() const {
        shared[destination] = sum;
    }

    __device__ void enter_next_node() {
        leave_sum();
        sum = {};
        node++;
        destination = node + node_to_sum;
        own_x = shared[node];
    }

    __device__ void multiply(const batch &links) {
        vector other_x[batch::LINKS];
#pragma unroll
        for (int link = 0; link < batch::LINKS; link++) {
            other_x[link] = shared[links.marked_place(link) % HSP_TILED_MARK];
        }
#pragma unroll
        for (int link = 0; link < batch::LINKS; link++) {
            if (links.marked_place(link) & HSP_TILED_MARK) {
                enter_next_node();
            }
            vector sent = {};
#pragma unroll
            for (int i = 0; i < SIZE * SIZE; i++) {
                const T value = links.value(link, i);
                if (SIZE == 1 || !is_gap(value)) {
                    sum.at[i / SIZE] += value * other_x[link].at[i % SIZE];
                    sent.at[i % SIZE] += value * own_x.at[i / SIZE];
                }
            }
            const unsigned place = links.marked_place(link) % HSP_TILED_MARK;
            if (place >= first_cell) {
                shared[place] = sent;
            }
        }
    }
};

#endif
