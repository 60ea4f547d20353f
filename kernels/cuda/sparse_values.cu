// The values of C = A B. A few lanes sum one scalar row of C, in shared memory if it fits. They
// take A's entries in turn, and spread over that row of B: so no two add to one sum at once, and
// the order of each sum is that of A's row.
#include "kernels/cuda/loop_functions.cuh"
#include "kernels/loops/sparse_product.h"

#include <cmath>

namespace {

constexpr int THREADS = 128;
constexpr int BATCH = 4; // entries of A whose loads fly together

struct row_plan {
    int lane_bits;
    int capacity; // the most entries of a row that shared memory holds
};

// A row of C as it is summed.
struct row_sums {
    const int32_t *columns;
    int length;
    double *sums;
    int pitch; // from one entry's to the next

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

// A lane's part in a row. Blocks of A have INNER columns, which is 0 if only the arguments tell.
template <int INNER, bool SCALAR>
struct row_lane {
    const multiply_rows_arguments &p;
    int i;           // the row within its blocks
    int j;           // the lane's column within blocks of B
    unsigned lead;   // its first entry in a row of B
    unsigned stride; // and the distance to its next
    unsigned first;  // entry of A's row
    unsigned end;

    __device__ double term(unsigned entry, unsigned other) const {
        if (SCALAR) {
            return __dmul_rn(__ldg(p.a.csr.values + entry), __ldg(p.b.csr.values + other));
        }
        const int inner = INNER > 0 ? INNER : p.a.breadth;
        const double *a = p.a.csr.values + (int64_t(entry) * p.a.height + i) * inner;
        const double *b = p.b.csr.values + int64_t(other) * (inner * p.b.breadth) + j;
        double sum = 0;
#pragma unroll
        for (int k = 0; k < inner; k++) {
            sum = fma(__ldg(a + k), __ldg(b + k * p.b.breadth), sum);
        }
        return sum;
    }

    // For the whole warp.
    __device__ __forceinline__ void add_products(const row_sums row) const {
        const hsp_csr &b = p.b.csr;
        for (unsigned entry = first; __any_sync(ALL_LANES, entry < end); entry += BATCH) {
            unsigned others[BATCH];
            unsigned ends[BATCH];
#pragma unroll
            for (int n = 0; n < BATCH; n++) {
                const bool exists = entry + n < end;
                const int inner = exists ? __ldg(p.a.csr.columns + entry + n) : 0;
                others[n] = exists ? __ldg(b.offsets + inner) + lead : 0;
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
                    row.sums[int64_t(places[n]) * row.pitch + j] += terms[n];
                }
#pragma unroll 1
                for (unsigned other = others[n] + stride; other < ends[n]; other += stride) {
                    int place[1];
                    const double further = term(entry + n, other);
                    row.find({__ldg(b.columns + other)}, place);
                    row.sums[int64_t(place[0]) * row.pitch + j] += further;
                }
                __syncwarp();
            }
        }
    }
};

template <int INNER, bool SCALAR>
__global__ void __launch_bounds__(THREADS)
    sum_rows(const __grid_constant__ multiply_rows_arguments p, row_plan plan) {
    extern __shared__ double room[];
    await_inputs();
    const int height = SCALAR ? 1 : p.a.height;
    const int breadth = SCALAR ? 1 : p.b.breadth;
    const int lanes = 1 << plan.lane_bits;
    const int lane = threadIdx.x & (lanes - 1);
    const int team = threadIdx.x >> plan.lane_bits;
    const int teams = THREADS >> plan.lane_bits;
    const unsigned row = blockIdx.x * teams + team;
    const int node = int(row / height);
    const bool exists = node < p.c.rows;
    const int first = exists ? p.c.offsets[node] : 0;
    const int length = exists ? p.c.offsets[node + 1] - first : 0;

    // Lanes that are too few for another block of B only clear and copy.
    row_lane<INNER, SCALAR> mine = {p,
                                    int(row % height),
                                    lane % breadth,
                                    unsigned(lane / breadth),
                                    unsigned(lanes / breadth),
                                    0,
                                    0};
    if (exists && mine.lead < mine.stride) {
        mine.first = p.a.csr.offsets[node];
        mine.end = p.a.csr.offsets[node + 1];
    }
    const row_sums result = {p.c.columns + first, length,
                             p.values + (int64_t(first) * height + mine.i) * breadth,
                             height * breadth};
    const auto result_at = [&](int element) -> double & {
        return result.sums[int64_t(element / breadth) * result.pitch + element % breadth];
    };
    if (__any_sync(ALL_LANES, length > plan.capacity)) {
        for (int element = lane; element < length * breadth; element += lanes) {
            result_at(element) = 0;
        }
        __syncwarp();
        mine.add_products(result);
        return;
    }
    double *sums = room + team * plan.capacity * breadth;
    auto *columns =
        reinterpret_cast<int32_t *>(room + teams * plan.capacity * breadth) + team * plan.capacity;
    for (int entry = lane; entry < length; entry += lanes) {
        columns[entry] = result.columns[entry];
    }
    for (int element = lane; element < length * breadth; element += lanes) {
        sums[element] = 0;
    }
    __syncwarp();
    mine.add_products({columns, length, sums, breadth});
    for (int element = lane; element < length * breadth; element += lanes) {
        result_at(element) = sums[element];
    }
}

size_t bytes_per_entry(const multiply_rows_arguments &p) {
    return p.b.breadth * sizeof(double) + sizeof(int32_t);
}

// Lanes to cover most rows of B at once, and room for rows of C that are twice the mean.
row_plan plan_rows(const multiply_rows_arguments &p) {
    constexpr int MOST_BYTES = 40 * 1024;
    const double length_of_b = double(p.b.csr.entries) / HSP_MAX(p.b.csr.rows, 1);
    const int covered = HSP_MAX(int(lround(1.25 * length_of_b)), 1);
    row_plan plan = {HSP_MIN(hsp_bit_length(int64_t(covered) * p.b.breadth - 1), 5),
                     int(2.0 * p.c.entries / p.c.rows) + 4};
    const auto most = [&] { return MOST_BYTES / (THREADS >> plan.lane_bits) / bytes_per_entry(p); };
    while (plan.lane_bits < 5 && size_t(plan.capacity) > most()) {
        plan.lane_bits++;
    }
    plan.capacity = int(HSP_MIN(size_t(plan.capacity), most())) | 1; // against bank conflicts
    return plan;
}

} // namespace

void hsp_cuda_multiply_rows(const hsp_cuda_queue *queue, const hsp_task *task) {
    const auto p = arguments_of<multiply_rows_arguments>(task);
    if (p.c.entries == 0) {
        return;
    }
    const row_plan plan = plan_rows(p);
    const int teams = THREADS >> plan.lane_bits;
    const auto kernel = hsp_block_area(&p.a) * p.b.breadth == 1 ? sum_rows<1, true>
                        : p.a.breadth == 3                      ? sum_rows<3, false>
                        : p.a.breadth == 6                      ? sum_rows<6, false>
                                                                : sum_rows<0, false>;
    launch(queue, kernel, unsigned(hsp_divide_up(int64_t(p.c.rows) * p.a.height, teams)), THREADS,
           teams * plan.capacity * bytes_per_entry(p), p, plan);
}
