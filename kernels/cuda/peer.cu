// The kernels that wait for other ranks. Where one thread raises a flag for stores that others
// made, a barrier lies between, and between blocks a fence too: a release then covers those stores.
#define HSP_PEER_FUNCTION __device__ inline

#include "kernels/cuda/gather.cuh"

#include <cuda/atomic>

using system_flag = cuda::atomic_ref<uint64_t, cuda::thread_scope_system>;

__device__ inline void release_flag(uint64_t *flag, uint64_t count) {
    system_flag(*flag).store(count, cuda::memory_order_release);
}

__device__ inline uint64_t acquire_flag(uint64_t *flag) {
    return system_flag(*flag).load(cuda::memory_order_acquire);
}

#include "kernels/peer/protocol.h"

namespace {

constexpr int THREADS = 512;
constexpr int ELEMENTS_PER_THREAD = 4;
// Waiting blocks hold their multiprocessors, which ranks that share the GPU need too.
constexpr int MOST_BLOCKS = 16;
// The host's signal lies across the bus, so a short wait never reads it.
constexpr unsigned TRIES_PER_SIGNAL = 256;

// Returns false if the host has aborted.
template <typename Condition>
__device__ inline bool await(const hsp_peer_node &node, Condition holds) {
    for (unsigned tries = 1; !holds(); tries++) {
        if (tries % TRIES_PER_SIGNAL == 0 && acquire_flag(&node.signals->abort) != 0) {
            node.progress->aborted = 1;
            return false;
        }
    }
    return true;
}

// After an aborted wait the data is wrong, and no other rank may get it.
__device__ inline bool has_aborted(const hsp_peer_node &node) {
    return __syncthreads_or(node.progress->aborted) != 0;
}

// Stores this block's share of a message. Returns false if the host has aborted.
template <typename T>
__device__ inline bool store_share(const hsp_peer_exchange &exchange,
                                   const hsp_peer_message *send) {
    __shared__ char *place;
    if (threadIdx.x == 0) {
        await(exchange.node, [&] { return (place = hsp_take_offer(&exchange, send)) != nullptr; });
    }
    __syncthreads();
    if (place == nullptr) {
        return false;
    }
    const hsp_gather pack = hsp_pack_of(&exchange, send, place);
#pragma unroll ELEMENTS_PER_THREAD
    for (int64_t element = blockIdx.x * THREADS + threadIdx.x; element < pack.count * pack.k;
         element += gridDim.x * THREADS) {
        gather_element<T>(pack, element);
    }
    return true;
}

__device__ inline bool is_last_block(hsp_peer_progress *progress) {
    bool last = false;
    __syncthreads();
    if (threadIdx.x == 0) {
        const unsigned others = gridDim.x * gridDim.y - 1;
        __threadfence_system();
        last = atomicInc(&progress->finished, others) == others; // which wraps round to 0
        __threadfence_system();
    }
    return __syncthreads_or(last) != 0;
}

// A row of blocks stores each message. The first block offers, and the last to finish delivers.
template <typename T>
__global__ void __launch_bounds__(THREADS) exchange_halo(const hsp_peer_exchange exchange) {
    const hsp_peer_node &node = exchange.node;
    const hsp_peer_messages &sends = exchange.halo.sends;
    const hsp_peer_messages &receives = exchange.halo.receives;
    if (has_aborted(node)) {
        return;
    }
    if (blockIdx.x == 0 && blockIdx.y == 0) {
        for (int i = threadIdx.x; i < receives.count; i += THREADS) {
            hsp_make_offer(&exchange, &receives.list[i]);
        }
        __syncthreads();
    }
    const bool stored = sends.count == 0 || store_share<T>(exchange, &sends.list[blockIdx.y]);
    if (!stored || !is_last_block(node.progress)) {
        return;
    }
    for (int i = threadIdx.x; i < sends.count; i += THREADS) {
        hsp_deliver_ghosts(&node.links[sends.list[i].link]);
    }
    __syncthreads();
    for (int i = threadIdx.x; i < receives.count; i += THREADS) {
        await(node, [&] { return hsp_ghosts_have_come(&node.links[receives.list[i].link]); });
    }
}

__global__ void __launch_bounds__(THREADS) sum_over_ranks(const hsp_peer_sum sum) {
    const hsp_peer_node &node = sum.node;
    if (has_aborted(node)) {
        return;
    }
    for (int term = threadIdx.x; term < sum.count * node.ranks; term += THREADS) {
        const int i = term % sum.count;
        hsp_store_term(&node.links[term / sum.count], i, sum.local[i]);
    }
    __syncthreads();
    for (int rank = threadIdx.x; rank < node.ranks; rank += THREADS) {
        hsp_post_terms(&node.links[rank]);
    }
    __syncthreads();
    for (int rank = threadIdx.x; rank < node.ranks; rank += THREADS) {
        await(node, [&] { return hsp_terms_have_come(&node.links[rank]); });
    }
    __syncthreads();
    for (int i = threadIdx.x; i < sum.count; i += THREADS) {
        sum.total[i] = hsp_add_terms(&node, i);
    }
}

// These kernels overlap with no other of their queue. The next one's blocks would fill the GPU
// while they waited, and keep out the very rank that is awaited, if that shares it.
hsp_cuda_queue without_overlap(hsp_cuda_queue queue) {
    queue.overlaps = false;
    return queue;
}

} // namespace

void hsp_cuda_peer_exchange(const hsp_cuda_queue *queue, const hsp_task *task) {
    const hsp_peer_exchange &exchange = task->exchange;
    const int rows = HSP_MAX(exchange.halo.sends.count, 1);
    const int64_t wanted =
        hsp_divide_up(exchange.halo.sends.longest * exchange.pack.k, THREADS * ELEMENTS_PER_THREAD);
    const dim3 grid(unsigned(HSP_MAX(HSP_MIN(wanted, MOST_BLOCKS / rows), 1)), rows);
    const hsp_cuda_queue plain = without_overlap(*queue);
    with_any_type(task->precision, [&](auto zero) {
        launch(&plain, exchange_halo<decltype(zero)>, grid, THREADS, 0, exchange);
    });
}

void hsp_cuda_peer_sum(const hsp_cuda_queue *queue, const hsp_task *task) {
    const hsp_cuda_queue plain = without_overlap(*queue);
    launch(&plain, sum_over_ranks, 1, THREADS, 0, task->sum);
}
