// The pattern of C = A B. A few lanes collect a row's columns in a hash table in shared memory. A
// row that outgrows its table gets a whole block, which marks its columns in a bitmap.
//
// The first pass keeps the rows in a stash, while that has room, so the second mostly copies.
#include "kernels/cuda/loop_functions.cuh"
#include "kernels/loops/sparse_product.h"

#include <cmath>
#include <cub/block/block_scan.cuh>

namespace {

constexpr int THREADS = 128;
constexpr int FREE = -1; // a slot of a table

// The lanes of a row form groups. Each group takes an entry of A, and covers that row of B.
struct table_plan {
    int lane_bits;
    int group_bits; // a group has 2^bits lanes
    int slot_bits;

    // The most columns that a table takes.
    __host__ __device__ int capacity() const {
        return 1 << (slot_bits - 1);
    }

    // For the slots, the list and its length. It is odd, so neighbouring lists use other banks.
    __host__ __device__ int words() const {
        return 3 * capacity() + 1;
    }
};

// Distinct columns, hashed and also listed in the order of their arrival.
struct column_set {
    int *slots;
    int *list;
    int *length;
    table_plan plan;

    __device__ column_set(int *words, table_plan of)
        : slots(words), list(words + 2 * of.capacity()), length(words + 3 * of.capacity()),
          plan(of) {
    }

    __device__ bool overflows() const {
        return *static_cast<volatile int *>(length) > plan.capacity();
    }

    // After an overflow each lane adds at most one batch, so a free slot is always left.
    __device__ void add(int column) {
        unsigned slot = unsigned(column) * 0x9e3779b1U >> (32 - plan.slot_bits);
        for (;; slot = (slot + 1) & (2 * plan.capacity() - 1)) {
            int held = static_cast<volatile int *>(slots)[slot];
            if (held == FREE) {
                held = atomicCAS(slots + slot, FREE, column);
            }
            if (held == FREE) {
                const int place = atomicAdd(length, 1);
                list[min(place, plan.capacity() - 1)] = column;
            }
            if (held == FREE || held == column) {
                return;
            }
        }
    }
};

__device__ inline void collect_row(const hsp_csr &a, const hsp_csr &b, int row, int lane,
                                   column_set &set) {
    constexpr int BATCH = 3;
    const int group_size = 1 << set.plan.group_bits;
    const int groups = 1 << (set.plan.lane_bits - set.plan.group_bits);
    const unsigned row_end = a.offsets[row + 1];
    for (unsigned entry = a.offsets[row] + (lane >> set.plan.group_bits); entry < row_end;
         entry += groups) {
        const int inner = __ldg(a.columns + entry);
        const unsigned end = __ldg(b.offsets + inner + 1);
        for (unsigned other = __ldg(b.offsets + inner) + (lane & (group_size - 1)); other < end;
             other += BATCH * group_size) {
            int columns[BATCH];
#pragma unroll
            for (int i = 0; i < BATCH; i++) {
                const unsigned next = other + i * group_size;
                columns[i] = next < end ? __ldg(b.columns + next) : FREE;
            }
            if (set.overflows()) {
                return;
            }
#pragma unroll
            for (int i = 0; i < BATCH; i++) {
                if (columns[i] != FREE) {
                    set.add(columns[i]);
                }
            }
        }
    }
}

// A column's place is the number of smaller ones.
__device__ inline void write_sorted(const column_set &set, int lane, int32_t *sorted) {
    const int lanes = 1 << set.plan.lane_bits;
    const int length = *set.length;
    for (int first = lane; first < length; first += 2 * lanes) {
        const int columns[2] = {set.list[first], set.list[min(first + lanes, length - 1)]};
        int places[2] = {0, 0};
#pragma unroll 4
        for (int i = 0; i < length; i++) {
            places[0] += set.list[i] < columns[0];
            places[1] += set.list[i] < columns[1];
        }
        sorted[places[0]] = columns[0];
        sorted[places[1]] = columns[1];
    }
}

// The rows of a thread's lanes. The loop over them is left by a whole warp at once.
struct row_cursor {
    int64_t row;
    int lane;
    table_plan plan;

    __device__ explicit row_cursor(table_plan of)
        : row((int64_t(blockIdx.x) * THREADS + threadIdx.x) >> of.lane_bits),
          lane(threadIdx.x & ((1 << of.lane_bits) - 1)), plan(of) {
    }

    __device__ void advance() {
        row += int64_t(gridDim.x) * THREADS >> plan.lane_bits;
    }

    // For the whole warp. Returns the set of the row's columns, if they are wanted.
    __device__ column_set collect(const list_columns_arguments &p, bool wanted) const {
        extern __shared__ int tables[];
        column_set set(tables + (threadIdx.x >> plan.lane_bits) * plan.words(), plan);
        __syncwarp();
        for (int slot = lane; slot < 2 * plan.capacity(); slot += 1 << plan.lane_bits) {
            set.slots[slot] = FREE;
        }
        *set.length = 0;
        __syncwarp();
        if (wanted) {
            collect_row(p.a, p.b, int(row), lane, set);
        }
        __syncwarp();
        return set;
    }
};

// Each warp fills an equal share of the stash.
__global__ void __launch_bounds__(THREADS) count_rows(list_columns_arguments p, table_plan plan) {
    await_inputs();
    const int share = p.notes.stash_size / int(gridDim.x * (THREADS / HSP_WARP));
    const int share_start = int(blockIdx.x * THREADS + threadIdx.x) / HSP_WARP * share;
    int64_t entries = 0;
    for (row_cursor at(plan); __any_sync(ALL_LANES, at.row < p.a.rows); at.advance()) {
        const column_set set = at.collect(p, at.row < p.a.rows);
        const int length = set.overflows() ? 0 : *set.length;
        int64_t start = entries;
        int in_warp = length;
        for (int distance = 1 << plan.lane_bits; distance < HSP_WARP; distance *= 2) {
            const int others = __shfl_xor_sync(ALL_LANES, in_warp, distance);
            start += threadIdx.x & distance ? others : 0;
            in_warp += others;
        }
        entries += in_warp;
        const bool stashed = !set.overflows() && start + length <= share;
        if (stashed) {
            write_sorted(set, at.lane, p.notes.stash + share_start + start);
        }
        if (at.lane == 0 && at.row < p.a.rows) {
            p.offsets[at.row] = length;
            p.notes.stash_starts[at.row] = stashed ? share_start + int(start) : -1;
            if (set.overflows()) {
                p.notes.long_rows[atomicAdd(&p.tally->long_rows, 1)] = int(at.row);
            }
        }
    }
    if (threadIdx.x % HSP_WARP == 0) {
        atomic_add(&p.tally->entries, entries);
    }
}

__global__ void __launch_bounds__(THREADS) write_rows(list_columns_arguments p, table_plan plan) {
    await_inputs();
    for (row_cursor at(plan); __any_sync(ALL_LANES, at.row < p.a.rows); at.advance()) {
        const bool exists = at.row < p.a.rows;
        const int start = exists ? p.notes.stash_starts[at.row] : 0;
        const int first = exists ? p.offsets[at.row] : 0;
        const int length = exists ? p.offsets[at.row + 1] - first : 0;
#pragma unroll 4
        for (int i = at.lane; start >= 0 && i < length; i += 1 << plan.lane_bits) {
            p.columns[first + i] = __ldg(p.notes.stash + start + i);
        }
        const bool is_left = start < 0 && length <= plan.capacity();
        if (__any_sync(ALL_LANES, is_left)) {
            write_sorted(at.collect(p, is_left), at.lane, p.columns + first);
        }
    }
}

constexpr int THREAD_WORDS = 17; // of the bitmap
constexpr int BITMAP_COLUMNS = THREADS * THREAD_WORDS * 32;

// Marks a row's columns from `start` on, and lowers `beyond` to the least that lies past the end.
__device__ inline void mark_bitmap(const hsp_csr &a, const hsp_csr &b, int row, int start,
                                   unsigned *bitmap, int *beyond) {
    constexpr int GROUP = 4;
    int least = INT32_MAX;
    for (int64_t entry = a.offsets[row] + threadIdx.x / GROUP; entry < a.offsets[row + 1];
         entry += THREADS / GROUP) {
        const int32_t *inner = b.offsets + a.columns[entry];
        for (int64_t other = inner[0] + threadIdx.x % GROUP; other < inner[1]; other += GROUP) {
            const int place = b.columns[other] - start;
            if (place >= BITMAP_COLUMNS) {
                least = min(least, start + place);
            } else if (place >= 0) {
                atomicOr(bitmap + place / 32, 1U << place % 32);
            }
        }
    }
    atomicMin(beyond, least);
}

// Returns the row's length, and writes its columns unless `sorted` is null.
__device__ inline int mark_row(const hsp_csr &a, const hsp_csr &b, int row, int32_t *sorted) {
    using scan = cub::BlockScan<int, THREADS>;
    __shared__ scan::TempStorage scan_room;
    __shared__ unsigned bitmap[THREADS * THREAD_WORDS];
    __shared__ int beyond;
    unsigned *words = bitmap + threadIdx.x * THREAD_WORDS;
    int length = 0;
    for (int start = 0; start < INT32_MAX;) {
        for (int i = 0; i < THREAD_WORDS; i++) {
            words[i] = 0;
        }
        beyond = INT32_MAX;
        __syncthreads();
        mark_bitmap(a, b, row, start, bitmap, &beyond);
        __syncthreads();
        int count = 0;
        for (int i = 0; i < THREAD_WORDS; i++) {
            count += __popc(words[i]);
        }
        int place;
        int marked;
        scan(scan_room).ExclusiveSum(count, place, marked);
        for (int i = 0; sorted != nullptr && i < THREAD_WORDS; i++) {
            for (unsigned left = words[i]; left != 0; left &= left - 1) {
                sorted[length + place++] = start + 32 * int(words + i - bitmap) + __ffs(left) - 1;
            }
        }
        length += marked;
        start = beyond;
        __syncthreads();
    }
    return length;
}

__global__ void __launch_bounds__(THREADS) mark_long_rows(list_columns_arguments p) {
    await_inputs();
    for (unsigned number = blockIdx.x; number < p.tally->long_rows; number += gridDim.x) {
        const int row = p.notes.long_rows[number];
        const int length =
            mark_row(p.a, p.b, row, p.columns ? p.columns + p.offsets[row] : nullptr);
        if (p.columns == nullptr && threadIdx.x == 0) {
            p.offsets[row] = length;
            atomic_add(&p.tally->entries, length);
        }
    }
}

// Tables take rows that are half as long again as expected, and a lane gets 8 of their slots.
table_plan plan_tables(const hsp_csr &a, const hsp_csr &b) {
    const int slot_bits = hsp_bit_length(llround(3 * hsp_expected_length(&a, &b)));
    table_plan plan;
    plan.slot_bits = HSP_MAX(HSP_MIN(slot_bits, 10), 4);
    plan.lane_bits = HSP_MIN(plan.slot_bits - 3, 5);
    plan.group_bits = HSP_MIN(hsp_bit_length((hsp_mean_length(&b) + 2) / 6), plan.lane_bits);
    return plan;
}

} // namespace

void hsp_cuda_list_columns(const hsp_cuda_queue *queue, const hsp_task *task) {
    const auto p = arguments_of<list_columns_arguments>(task);
    if (p.a.rows == 0) {
        return;
    }
    const table_plan plan = plan_tables(p.a, p.b);
    const int rows_per_block = THREADS >> plan.lane_bits;
    const int64_t blocks =
        HSP_MIN(hsp_divide_up(p.a.rows, rows_per_block), int64_t(64) * queue->multiprocessors);
    launch(queue, p.columns ? write_rows : count_rows, unsigned(blocks), THREADS,
           rows_per_block * plan.words() * sizeof(int), p, plan);
    launch(queue, mark_long_rows, HSP_MIN(p.a.rows, 16 * queue->multiprocessors), THREADS, 0, p);
}
