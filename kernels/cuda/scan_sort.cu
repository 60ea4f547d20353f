// Scan and sort, by CUB.
#include "kernels/cuda/launch.h"

#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_segmented_sort.cuh>

namespace {

// Each of CUB's algorithms is called twice: to ask how much room it needs, and to run in that.
// `kernels` names those that it launches, or is null if they depend on the input.
template <typename Algorithm>
void run(const hsp_cuda_queue *queue, const void *kernels, Algorithm algorithm) {
    void *room = nullptr;
    size_t bytes = 0;
    if (hsp_cuda_may_launch(queue, kernels) && algorithm(room, bytes) == cudaSuccess &&
        hsp_cuda_take_cached(queue, bytes + 1, &room) == cudaSuccess) {
        algorithm(room, bytes);
        hsp_cuda_free_cached(queue, room);
    }
}

template <typename Item>
void scan(const hsp_cuda_queue *queue, Item *items, int count) {
    run(queue, reinterpret_cast<const void *>(scan<Item>), [&](void *room, size_t &bytes) {
        return cub::DeviceScan::ExclusiveSum(room, bytes, items, items, count + 1, queue->stream);
    });
}

} // namespace

void hsp_cuda_scan(const hsp_cuda_queue *queue, const hsp_task *task) {
    if (task->scan.wide) {
        scan(queue, static_cast<int64_t *>(task->scan.items), int(task->scan.count));
    } else {
        scan(queue, static_cast<int32_t *>(task->scan.items), int(task->scan.count));
    }
}

void hsp_cuda_sort(const hsp_cuda_queue *queue, const hsp_task *task) {
    const hsp_sort &sort = task->sort;
    uint64_t *const given = reinterpret_cast<uint64_t *>(sort.keys);
    cub::DoubleBuffer<uint64_t> keys(given, reinterpret_cast<uint64_t *>(sort.spare));
    run(queue, nullptr, [&](void *room, size_t &bytes) {
        return sort.offsets != nullptr
                   ? cub::DeviceSegmentedSort::SortKeys(room, bytes, keys, sort.count, sort.rows,
                                                        sort.offsets, sort.offsets + 1,
                                                        queue->stream)
                   : cub::DeviceRadixSort::SortKeys(room, bytes, keys, sort.count, sort.first_bit,
                                                    sort.end_bit, queue->stream);
    });
    if (keys.Current() != given) {
        cudaMemcpyAsync(given, keys.Current(), sort.count * sizeof *given, cudaMemcpyDeviceToDevice,
                        queue->stream);
    }
}
