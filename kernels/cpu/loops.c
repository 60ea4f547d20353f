/* The OpenMP loop that runs every loop. */
#include "base/arithmetic.h"
#include "kernels/cpu/cpu.h"
#include "kernels/loops/all.h"

enum {
    RANGE = 512,   /* items that a thread takes at a time, unless they are large */
    FEW_LARGE = 32 /* are not worth waking other threads */
};

typedef void range_function(const hsp_loop_call *call, int64_t first, int64_t end);

#define DEFINE_RANGE(name, ...)                                                                    \
    HSP_CPU_KERNEL static void name##_range(const hsp_loop_call *call, int64_t first,              \
                                            int64_t end) {                                         \
        name##_arguments arguments;                                                                \
        _Static_assert(sizeof arguments <= sizeof call->arguments, "a call must hold them");       \
        memcpy(&arguments, call->arguments, sizeof arguments);                                     \
        for (int64_t item = first; item < end; item++) {                                           \
            name##_loop(&arguments, __VA_ARGS__);                                                  \
        }                                                                                          \
    }
#define WITHOUT_LANES(name) DEFINE_RANGE(name, item)
#define WITH_ONE_LANE(name) DEFINE_RANGE(name, item, lone_lane())
HSP_CHAINED_LOOPS(WITHOUT_LANES)
HSP_TUNED_LOOPS(WITHOUT_LANES)
HSP_LANE_LOOPS(WITH_ONE_LANE)
HSP_PLAIN_LOOPS(WITHOUT_LANES)

#define LIST_RANGE(name) name##_range,
static range_function *const ranges[] = {HSP_LOOPS(LIST_RANGE)};

/* An odd stride passes every number below a power of two once. */
static void run_shuffled(const hsp_loop_call *call) {
    uint64_t span = 1;
    while (span < (uint64_t)call->items) {
        span *= 2;
    }
    const uint64_t stride = hsp_mix(call->items + call->loop) | 1;
    for (uint64_t turn = 1; turn <= span; turn++) {
        const int64_t item = (int64_t)(turn * stride % span);
        if (item < call->items) {
            ranges[call->loop](call, item, item + 1);
        }
    }
}

void hsp_cpu_loop(const hsp_loop_call *call) {
    if (hsp_is_chained(call->loop)) {
        ranges[call->loop](call, 0, call->items);
        return;
    }
    if (call->shuffled) {
        run_shuffled(call);
        return;
    }
    const int64_t range = call->large ? 1 : RANGE;
    const int64_t serial = call->large ? FEW_LARGE : HSP_CPU_SERIAL;
#pragma omp parallel for schedule(guided) if (call->items > serial)
    for (int64_t first = 0; first < call->items; first += range) {
        ranges[call->loop](call, first, HSP_MIN(first + range, call->items));
    }
}
