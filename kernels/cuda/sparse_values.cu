// The values of C = A B, each summed in the order of A's row.
//
// For scalars, a few lanes sum one row of C, in shared memory if it fits. They take A's entries in
// turn, and spread over that row of B, so no two add to one sum at once.
//
// A row of blocks would not fit. So a thread sums one tile of one block in its registers, and looks
// its column up in each row of B. Most of those searches fail, but a hit brings dozens of products.
#include "kernels/cuda/loop_functions.cuh"
#include "kernels/loops/sparse_product.h"

#include <cmath>

namespace {

constexpr int THREADS = 128;
constexpr int BATCH = 4; // entries of A whose loads fly together
constexpr size_t BYTES_PER_SUM = sizeof(double) + sizeof(int32_t);

struct row_plan {
    int lane_bits;
    int capacity; // the most entries of a row that shared memory holds
};

// A row of C as it is summed.
struct row_sums {
    const int32_t *columns;
    int length;
    double *sums;

    // The columns must be among the row's.
    template <int N>
    __device__ void find(const int (&wanted)[N], int (&places)[N]) const {
#pragma unroll
        for (int i = 0; i < N; i++) {
            places[i] = 0;
        }
        for (int left = length; left > 1; left -= left / 2) {
#pragma unroll
            for (int i = 0; i < N; i++) {
                places[i] += columns[places[i] + left / 2] <= wanted[i] ? left / 2 : 0;
            }
        }
    }
};

// For the whole warp. Each lane gives the entries of A that its row has.
__device__ __forceinline__ void add_products(const multiply_rows_arguments &p, hsp_entry_span span,
                                             hsp_lanes lanes, const row_sums row) {
    const hsp_csr &b = p.b.csr;
    const unsigned end = span.end;
    const auto term = [&](unsigned entry, unsigned other) {
        return __dmul_rn(__ldg(p.a.csr.values + (entry - p.a.start.entry)),
                         __ldg(b.values + (other - p.b.start.entry)));
    };
    for (unsigned entry = span.first; __any_sync(ALL_LANES, entry < end); entry += BATCH) {
        unsigned others[BATCH];
        unsigned ends[BATCH];
#pragma unroll
        for (int n = 0; n < BATCH; n++) {
            const bool exists = entry + n < end;
            const int inner = exists ? __ldg(p.a.csr.columns + entry + n) - p.b.start.row : 0;
            others[n] = exists ? __ldg(b.offsets + inner) + lanes.own : 0;
            ends[n] = exists ? __ldg(b.offsets + inner + 1) : 0;
        }
        int columns[BATCH];
        double terms[BATCH];
#pragma unroll
        for (int n = 0; n < BATCH; n++) {
            columns[n] = others[n] < ends[n] ? __ldg(b.columns + others[n]) : 0;
            terms[n] = others[n] < ends[n] ? term(entry + n, others[n]) : 0;
        }
        int places[BATCH];
        row.find(columns, places);
#pragma unroll
        for (int n = 0; n < BATCH; n++) {
            if (others[n] < ends[n]) {
                row.sums[places[n]] += terms[n];
            }
#pragma unroll 1
            for (unsigned other = others[n] + lanes.count; other < ends[n]; other += lanes.count) {
                int place[1];
                const double further = term(entry + n, other);
                row.find({__ldg(b.columns + other)}, place);
                row.sums[place[0]] += further;
            }
            __syncwarp();
        }
    }
}

__global__ void __launch_bounds__(THREADS)
    sum_rows(const __grid_constant__ multiply_rows_arguments p, row_plan plan) {
    extern __shared__ double room[];
    await_inputs();
    const hsp_csr &c = p.c.csr;
    const hsp_lanes lanes = {int(threadIdx.x) & ((1 << plan.lane_bits) - 1), 1 << plan.lane_bits};
    const int team = threadIdx.x >> plan.lane_bits;
    const int teams = THREADS >> plan.lane_bits;
    const unsigned row = blockIdx.x * teams + team;
    const hsp_entry_span span = row < c.rows ? factor_entries(&p, row) : hsp_entry_span{};
    const bool changes = span.first < span.end;
    const int first = changes ? c.offsets[row] : p.c.start.entry;
    const int length = changes ? c.offsets[row + 1] - first : 0;
    const row_sums result = {c.columns + first, length, p.values + (first - p.c.start.entry)};
    if (__any_sync(ALL_LANES, length > plan.capacity)) {
        for (int entry = lanes.own; entry < length && !p.adds; entry += lanes.count) {
            result.sums[entry] = 0;
        }
        __syncwarp();
        add_products(p, span, lanes, result);
        return;
    }
    double *sums = room + team * plan.capacity;
    auto *columns =
        reinterpret_cast<int32_t *>(room + teams * plan.capacity) + team * plan.capacity;
    for (int entry = lanes.own; entry < length; entry += lanes.count) {
        columns[entry] = result.columns[entry];
        sums[entry] = p.adds ? result.sums[entry] : 0;
    }
    __syncwarp();
    add_products(p, span, lanes, {columns, length, sums});
    for (int entry = lanes.own; entry < length; entry += lanes.count) {
        result.sums[entry] = sums[entry];
    }
}

// Lanes to cover most rows of B at once, and room for rows of C that are twice the mean.
void launch_rows(const hsp_cuda_queue *queue, const multiply_rows_arguments &p) {
    constexpr int MOST_BYTES = 40 * 1024;
    const hsp_csr &c = p.c.csr;
    const double length_of_b = double(p.b.csr.entries) / HSP_MAX(p.b.csr.rows, 1);
    const int covered = HSP_MAX(int(lround(1.25 * length_of_b)), 1);
    row_plan plan = {HSP_MIN(hsp_bit_length(covered - 1), 5), int(2.0 * c.entries / c.rows) + 4};
    const auto most = [&] { return MOST_BYTES / (THREADS >> plan.lane_bits) / BYTES_PER_SUM; };
    while (plan.lane_bits < 5 && size_t(plan.capacity) > most()) {
        plan.lane_bits++;
    }
    plan.capacity = int(HSP_MIN(size_t(plan.capacity), most())) | 1; // against bank conflicts
    const int teams = THREADS >> plan.lane_bits;
    launch(queue, sum_rows, unsigned(hsp_divide_up(c.rows, teams)), THREADS,
           teams * plan.capacity * BYTES_PER_SUM, p, plan);
}

// A row of a tile, which is loaded in pairs if it has an even size.
template <int COLUMNS>
struct alignas(sizeof(double) * (2 - COLUMNS % 2)) tile_row {
    double elements[COLUMNS];
};

// sums += a b, where a and b point at the tile's rows and columns in their blocks.
template <int ROWS, int COLUMNS>
__device__ inline void add_tile_product(const multiply_rows_arguments &p, const double *a,
                                        const double *b, tile_row<COLUMNS> (&sums)[ROWS]) {
#pragma unroll 3
    for (int k = 0; k < p.a.breadth; k++) {
        const auto right = *reinterpret_cast<const tile_row<COLUMNS> *>(b + k * p.b.breadth);
#pragma unroll
        for (int i = 0; i < ROWS; i++) {
            const double left = a[i * p.a.breadth + k];
#pragma unroll
            for (int j = 0; j < COLUMNS; j++) {
                sums[i].elements[j] = fma(left, right.elements[j], sums[i].elements[j]);
            }
        }
    }
}

// For each of the next entries of A, the entry in that row of B which has this column, or -1. The
// searches run side by side.
__device__ inline void find_in_rows(const multiply_rows_arguments &p, hsp_entry_span span,
                                    int column, int (&found)[BATCH]) {
    const hsp_csr &b = p.b.csr;
    int lengths[BATCH];
    int longest = 0;
#pragma unroll
    for (int n = 0; n < BATCH; n++) {
        const int row = __ldg(p.a.csr.columns + min(span.first + n, span.end - 1)) - p.b.start.row;
        found[n] = __ldg(b.offsets + row);
        lengths[n] = span.first + n < span.end ? __ldg(b.offsets + row + 1) - found[n] : 0;
        longest = max(longest, lengths[n]);
    }
    for (; longest > 1; longest -= longest / 2) {
#pragma unroll
        for (int n = 0; n < BATCH; n++) {
            const int half = lengths[n] / 2;
            found[n] += half > 0 && __ldg(b.columns + found[n] + half) <= column ? half : 0;
            lengths[n] -= half;
        }
    }
#pragma unroll
    for (int n = 0; n < BATCH; n++) {
        found[n] = lengths[n] > 0 && __ldg(b.columns + found[n]) == column ? found[n] : -1;
    }
}

template <int ROWS, int COLUMNS>
__global__ void __launch_bounds__(THREADS)
    sum_tiles(const __grid_constant__ multiply_rows_arguments p) {
    await_inputs();
    const hsp_csr &c = p.c.csr;
    const int across = p.c.breadth / COLUMNS;
    const int tiles = p.c.height / ROWS * across;
    const int64_t thread = int64_t(blockIdx.x) * THREADS + threadIdx.x;
    if (thread >= int64_t(c.entries) * tiles) {
        return;
    }
    const int entry = p.c.start.entry + int(thread / tiles);
    const int first_row = int(thread % tiles) / across * ROWS;
    const int first_column = int(thread % tiles) % across * COLUMNS;
    const int column = c.columns[entry];
    const int row = first_at_least(c.offsets, 1, c.rows, int64_t(entry) + 1) - 1;
    const hsp_entry_span span = factor_entries(&p, row);
    tile_row<COLUMNS> sums[ROWS] = {};
    bool changes = !p.adds;
    for (int left = span.first; left < span.end; left += BATCH) {
        int rights[BATCH];
        find_in_rows(p, {left, span.end}, column, rights);
#pragma unroll
        for (int n = 0; n < BATCH; n++) {
            if (rights[n] >= 0) {
                add_tile_product(p, block_of_entry(&p.a, left + n) + first_row * p.a.breadth,
                                 block_of_entry(&p.b, rights[n]) + first_column, sums);
                changes = true;
            }
        }
    }
    double *tile = p.values + hsp_block_place(&p.c, entry) + first_row * p.c.breadth + first_column;
#pragma unroll
    for (int i = 0; i < ROWS && changes; i++) {
        auto &stored = *reinterpret_cast<tile_row<COLUMNS> *>(tile + i * p.c.breadth);
        const tile_row<COLUMNS> before = p.adds ? stored : tile_row<COLUMNS>{};
#pragma unroll
        for (int j = 0; j < COLUMNS; j++) {
            sums[i].elements[j] += before.elements[j];
        }
        stored = sums[i];
    }
}

// Calls function with the first of the sizes that divides a side, as a constant.
template <int SIZE, int... OTHERS, typename Function>
void with_divisor(int side, Function function) {
    if constexpr (sizeof...(OTHERS) > 0) {
        if (side % SIZE != 0) {
            return with_divisor<OTHERS...>(side, function);
        }
    }
    function(std::integral_constant<int, SIZE>());
}

void launch_tiles(const hsp_cuda_queue *queue, const multiply_rows_arguments &p) {
    with_divisor<3, 2, 1>(p.c.height, [&](auto rows) {
        with_divisor<6, 3, 2, 1>(p.c.breadth, [&](auto columns) {
            constexpr int ROWS = decltype(rows)::value;
            constexpr int COLUMNS = decltype(columns)::value;
            const int64_t threads = hsp_bsr_values(&p.c) / (ROWS * COLUMNS);
            launch(queue, sum_tiles<ROWS, COLUMNS>, unsigned(hsp_divide_up(threads, THREADS)),
                   THREADS, 0, p);
        });
    });
}

} // namespace

void hsp_cuda_multiply_rows(const hsp_cuda_queue *queue, const hsp_task *task) {
    const auto p = arguments_of<multiply_rows_arguments>(task);
    if (p.c.csr.entries > 0) {
        (hsp_block_area(&p.a) * p.b.breadth == 1 ? launch_rows : launch_tiles)(queue, p);
    }
}
