// The loop that runs every step. It moves each vector that it reads or writes once.
#define HSP_STEP_FUNCTION __device__ inline
#include "kernels/cuda/launch.cuh"
#include "kernels/steps/all.h"

namespace {

constexpr int THREADS = 256;

// A step that can take the weights of a second norm has a kernel with them and one without.
constexpr bool takes_weights(const char *letters) {
    return *letters != '\0' && (*letters == 'n' || takes_weights(letters + 1));
}

#define DESCRIBE(name)                                                                             \
    template <bool WEIGHTED>                                                                       \
    struct name##_step {                                                                           \
        static constexpr int vectors =                                                             \
            sizeof(HSP_LETTERS_OF(name)) - 1 - (takes_weights(HSP_LETTERS_OF(name)) && !WEIGHTED); \
        static constexpr int sums = name##_sum_count;                                              \
        __device__ static constexpr char use(int j) {                                              \
            return (HSP_LETTERS_OF(name))[j];                                                      \
        }                                                                                          \
        __device__ static bool scalars(hsp_scalars *s, const double *in, double *factor) {         \
            return name##_plan(s, in, factor);                                                     \
        }                                                                                          \
        __device__ static void element(const double *factor, double *v, double *sum) {             \
            name##_run(factor, v, sum);                                                            \
        }                                                                                          \
    };
HSP_STEPS(DESCRIBE)

// Elements per thread and batch: enough for about 96 bytes of loads in flight.
template <typename Step, typename T>
constexpr int UNROLL = HSP_MIN(HSP_MAX(96 / (HSP_MAX(Step::vectors, 1) * int(sizeof(T))), 1),
                               32 / int(sizeof(T)));

// Blocks per multiprocessor: a step with many vectors needs more registers.
template <typename Step>
constexpr int RESIDENT = Step::vectors > 5 ? HSP_CUDA_STEP_BLOCKS - 1 : HSP_CUDA_STEP_BLOCKS;

__device__ inline void load_constants(const hsp_step_call &call, double *factor) {
#pragma unroll
    for (int i = 0; i < HSP_COUNT(call.bound.constants); i++) {
        factor[i] =
            call.stored_constants != nullptr ? call.stored_constants[i] : call.bound.constants[i];
    }
}

template <typename Step>
__device__ inline bool plan_running(const hsp_step_call &call, int column, hsp_scalars &s,
                                    double *factor) {
    return (s.reason == HSP_RUNNING || call.after_stop) &&
           Step::scalars(&s, call.sums + column * HSP_STEP_SUMS, factor);
}

// Every thread works out its column's factors. Of the scalars it loads only what those need.
template <typename Step>
__device__ inline bool plan_column(const hsp_step_call &call, int column, hsp_scalars &s,
                                   double *factor) {
    load_constants(call, factor);
    if (call.before == nullptr) {
        return call.stop == nullptr || *call.stop == 0;
    }
    s = call.before[column];
    return plan_running<Step>(call, column, s, factor);
}

constexpr int SCALAR_WORDS = sizeof(hsp_scalars) / sizeof(uint64_t);

// The compiler drops the words that a step never changes. All of them would not fit in registers.
__device__ inline void store_changes(const hsp_scalars &s, const hsp_scalars &before,
                                     hsp_scalars *after) {
    uint64_t now[SCALAR_WORDS];
    uint64_t earlier[SCALAR_WORDS];
    memcpy(now, &s, sizeof s);
    memcpy(earlier, &before, sizeof s);
#pragma unroll
    for (int i = 0; i < SCALAR_WORDS; i++) {
        if (now[i] != earlier[i]) {
            reinterpret_cast<uint64_t *>(after)[i] = now[i];
        }
    }
}

// The first block stores the scalars and takes no rows, so it holds up no other. Its first warp
// copies them, and each column's thread then stores what the step has changed.
template <typename Step>
__device__ inline bool keep_columns(const hsp_step_call &call, int k, int column) {
    hsp_scalars s;
    double factor[HSP_STEP_FACTORS];
    load_constants(call, factor);
    if (call.before == nullptr || threadIdx.x >= HSP_WARP) {
        return Step::vectors > 0 && plan_column<Step>(call, column, s, factor);
    }
    const auto *words = reinterpret_cast<const uint64_t *>(call.before);
#pragma unroll 1
    for (int i = threadIdx.x; i < k * SCALAR_WORDS; i += 2 * HSP_WARP) {
        const int second = min(i + HSP_WARP, k * SCALAR_WORDS - 1);
        const uint64_t both[] = {words[i], words[second]};
        reinterpret_cast<uint64_t *>(call.after)[i] = both[0];
        reinterpret_cast<uint64_t *>(call.after)[second] = both[1];
    }
    __syncwarp();
    const hsp_scalars before = call.before[column];
    const bool owns = int(threadIdx.x) < k;
    s = before;
    const bool active = (Step::vectors > 0 || owns) && plan_running<Step>(call, column, s, factor);
    if (owns) {
        store_changes(s, before, call.after + column);
        keep_history(&call, column, &s);
    }
    const bool stopped = __all_sync(ALL_LANES, !owns || s.reason != HSP_RUNNING);
    if (threadIdx.x == 0) {
        *call.stop = stopped;
    }
    return active;
}

// Adds the threads of each column. The results are in threads 0 to k - 1.
template <int SUMS>
__device__ inline void sum_by_column(double (&sum)[SUMS], int k) {
    __shared__ double shares[SUMS][THREADS];
    int count = THREADS / k * k;
    int place = threadIdx.x;
    if (k == 1) {
        count = THREADS / HSP_WARP;
        place = threadIdx.x % HSP_WARP == 0 ? threadIdx.x / HSP_WARP : count;
    }
#pragma unroll
    for (int j = 0; j < SUMS; j++) {
        const double share = k == 1 ? subwarp_sum(sum[j]) : sum[j];
        if (place < count) {
            shares[j][place] = share;
        }
    }
    __syncthreads();
#pragma unroll
    for (int j = 0; j < SUMS; j++) {
        sum[j] = 0;
    }
    for (int i = threadIdx.x; int(threadIdx.x) < k && i < count; i += k) {
#pragma unroll
        for (int j = 0; j < SUMS; j++) {
            sum[j] += shares[j][i];
        }
    }
}

template <int SUMS>
__device__ inline void sum_over_grid(const hsp_step_call &call, int k, double (&sum)[SUMS],
                                     double *scratch) {
    double *partials = scratch + HSP_SCRATCH_HEADER;
    const int count = gridDim.x * k; // per sum
    sum_by_column(sum, k);
    bool last = false;
    if (threadIdx.x < HSP_WARP) {
#pragma unroll
        for (int j = 0; j < SUMS && int(threadIdx.x) < k; j++) {
            partials[j * count + blockIdx.x * k + threadIdx.x] = sum[j];
        }
        __syncwarp();
        last = threadIdx.x == 0 && arrives_last(reinterpret_cast<unsigned *>(scratch), gridDim.x);
    }
    if (!__syncthreads_or(last)) {
        return;
    }
    const int workers = THREADS / k * k;
#pragma unroll
    for (int j = 0; j < SUMS; j++) {
        sum[j] = 0;
    }
    for (int first = int(threadIdx.x) < workers ? threadIdx.x : count; first < count;
         first += 3 * workers) {
        double batch[3][SUMS]; // in flight together
#pragma unroll
        for (int i = 0; i < 3 * SUMS; i++) {
            batch[i / SUMS][i % SUMS] =
                __ldcg(partials + i % SUMS * count + min(first + i / SUMS * workers, count - 1));
        }
#pragma unroll
        for (int i = 0; i < 3 * SUMS; i++) {
            sum[i % SUMS] += first + i / SUMS * workers < count ? batch[i / SUMS][i % SUMS] : 0;
        }
    }
    sum_by_column(sum, k);
#pragma unroll
    for (int j = 0; j < SUMS && int(threadIdx.x) < k; j++) {
        call.new_sums[threadIdx.x * HSP_STEP_SUMS + j] = sum[j];
    }
}

// A batch of N rows per thread, `gap` rows apart. Loads and stores are apart, so that the loads of
// the first batch can overlap the scalars.
template <typename Step, typename T, int N>
struct batch {
    T values[N][HSP_MAX(Step::vectors, 1)];

    __device__ void load(const hsp_step_call &call, int first, int gap, int k, int column) {
#pragma unroll
        for (int i = 0; i < N; i++) {
            const int row = first + i * gap;
#pragma unroll
            for (int j = 0; j < Step::vectors; j++) {
                const T *vector = static_cast<const T *>(call.bound.vectors[j]);
                values[i][j] = 1;
                if ((Step::use(j) == 'd' || Step::use(j) == 'n') && vector != nullptr &&
                    row < call.rows) {
                    values[i][j] = vector[row];
                } else if ((Step::use(j) == 'r' || Step::use(j) == 'u') && row < call.rows) {
                    values[i][j] = vector[int64_t(row) * k + column];
                }
            }
        }
    }

    __device__ void finish(const hsp_step_call &call, int first, int gap, int k, int column,
                           const double *factor, double *sum) {
#pragma unroll
        for (int i = 0; i < N; i++) {
            const int row = first + i * gap;
            if (row < call.rows) {
                double v[HSP_STEP_VECTORS] = {};
#pragma unroll
                for (int j = 0; j < Step::vectors; j++) {
                    v[j] = values[i][j];
                }
                Step::element(factor, v, sum);
#pragma unroll
                for (int j = 0; j < Step::vectors; j++) {
                    if (Step::use(j) == 'w' || Step::use(j) == 'u') {
                        static_cast<T *>(call.bound.vectors[j])[int64_t(row) * k + column] =
                            T(v[j]);
                    }
                }
            }
        }
    }
};

// A thread keeps to one column, so a block works with a multiple of k threads.
template <typename Step, typename T>
__device__ inline bool run_rows(const hsp_step_call &call, int k, int column, double *sum) {
    constexpr int N = UNROLL<Step, T>;
    const int gap = THREADS / k;
    int first =
        int(threadIdx.x) < gap * k ? (blockIdx.x - 1) * N * gap + threadIdx.x / k : call.rows;
    batch<Step, T, N> work;
    work.load(call, first, gap, k, column);
    hsp_scalars s;
    double factor[HSP_STEP_FACTORS];
    const bool active = plan_column<Step>(call, column, s, factor);
    while (active && first < call.rows) {
        work.finish(call, first, gap, k, column, factor, sum);
        first += (gridDim.x - 1) * N * gap;
        work.load(call, first, gap, k, column);
    }
    return active;
}

template <typename Step, typename T, bool SINGLE>
__global__ void HSP_LAUNCH_BOUNDS(THREADS, RESIDENT<Step>)
    step(const __grid_constant__ hsp_step_call call, double *scratch) {
    const int k = SINGLE ? 1 : call.k;
    const int column = threadIdx.x % k;
    double sum[HSP_MAX(Step::sums, 1)] = {};
    await_inputs();
    const bool active = blockIdx.x == 0 || Step::vectors == 0
                            ? keep_columns<Step>(call, k, column)
                            : run_rows<Step, T>(call, k, column, sum);
    if constexpr (Step::sums > 0) {
        if (active || !SINGLE) {
            sum_over_grid(call, k, sum, scratch);
        }
    }
}

template <typename Step>
void launch_step(const hsp_cuda_queue *queue, const hsp_task *task) {
    const hsp_step_call &call = task->step;
    with_type(task->precision, [&](auto zero) {
        using T = decltype(zero);
        const int64_t rounds = hsp_divide_up(call.rows, UNROLL<Step, T> * (THREADS / call.k));
        const int64_t most = int64_t(RESIDENT<Step>) * queue->multiprocessors;
        launch(queue, call.k == 1 ? step<Step, T, true> : step<Step, T, false>,
               unsigned(HSP_MIN(rounds + 1, most)), THREADS, 0, call, queue->step_scratch);
    });
}

template <template <bool> class Step, bool TAKES_WEIGHTS>
void launch_variant(const hsp_cuda_queue *queue, const hsp_task *task) {
    if constexpr (TAKES_WEIGHTS) {
        if (task->step.bound.vectors[Step<false>::vectors] != nullptr) {
            return launch_step<Step<true>>(queue, task);
        }
    }
    launch_step<Step<false>>(queue, task);
}

} // namespace

void hsp_cuda_step(const hsp_cuda_queue *queue, const hsp_task *task) {
#define LIST(name) launch_variant<name##_step, takes_weights(HSP_LETTERS_OF(name))>,
    static constexpr hsp_cuda_kernel *steps[] = { HSP_STEPS(LIST) };
    steps[task->step.bound.step](queue, task);
}
