/* Kernels that only move data. */

void TYPED(gather)(const hsp_task *task) {
    const hsp_gather g = task->gather;
    const stored *from = g.from;
    stored *to = g.to;
#pragma omp parallel for if (g.count * g.k > HSP_CPU_SERIAL)
    for (int64_t i = 0; i < g.count; i++) {
        const int64_t row = g.rows ? g.rows[i] : i;
        for (int c = 0; c < g.k; c++) {
            to[i * g.to_strides.by_row + c * g.to_strides.by_column] =
                from[row * g.from_strides.by_row + c * g.from_strides.by_column];
        }
    }
}

/* Entries that share a slot race for it, and any of them may win. */
static inline real read_slot(const void *values, int32_t slot) {
    stored whole;
    float narrowed;
    if (slot >= 0) {
#pragma omp atomic read
        whole = ((const stored *)values)[slot];
        return widen(whole);
    }
#pragma omp atomic read
    narrowed = ((const float *)values)[~slot];
    return narrowed;
}

static inline void write_slot(void *values, int32_t slot, real value) {
    if (slot >= 0) {
#pragma omp atomic write
        ((stored *)values)[slot] = narrow(value);
    } else {
#pragma omp atomic write
        ((float *)values)[~slot] = (float)value;
    }
}

void TYPED(refill)(const hsp_task *task) {
    const hsp_refill r = task->refill;
    int mismatch = 0;
    int rounded = 0;
    int out_of_range = 0;
#pragma omp parallel for reduction(|                                                               \
                                   : mismatch, rounded,                                            \
                                     out_of_range) if (r.count > HSP_CPU_SERIAL)
    for (int64_t i = 0; i < r.count; i++) {
        const int32_t slot = r.slots ? r.slots[i] : (int32_t)i;
        const double entry = r.entries[i];
        const real value = widen(narrow(entry)) + (real)0; /* -0.0, the gap, becomes +0.0 */
        if (sizeof(stored) < sizeof entry && value != entry) {
            const double least_normal = hsp_least_normal(sizeof(stored) == 2 ? HSP_F16 : HSP_F32);
            rounded = 1;
            out_of_range |= isinf(value) || fabs((double)value) < least_normal;
        }
        /* Looking first spares a shared slot's cache line the writes of every thread. */
        if (!r.looks || hsp_bits(read_slot(r.values, slot)) != hsp_bits(value)) {
            if (r.verify) {
                mismatch = 1;
            } else {
                write_slot(r.values, slot, value);
            }
        }
    }
    r.flags[HSP_REFILL_MISMATCH] |= mismatch;
    r.flags[HSP_REFILL_ROUNDED] |= rounded;
    r.flags[HSP_REFILL_OUT_OF_RANGE] |= out_of_range;
}

void TYPED(recall)(const hsp_task *task) {
    const hsp_refill r = task->refill;
#pragma omp parallel for if (r.count > HSP_CPU_SERIAL)
    for (int64_t i = 0; i < r.count; i++) {
        r.entries[i] = read_slot(r.values, r.slots ? r.slots[i] : (int32_t)i);
    }
}
