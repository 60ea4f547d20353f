/* The loop that runs every step. */
#define HSP_STEP_FUNCTION static inline __attribute__((always_inline))
#include "kernels/steps/all.h"

enum {
    STEP_RANGES = 64, /* fixed, so that sums do not depend on the threads */
    STEP_STRIP = 512, /* rows whose columns are taken one by one, while they are in the cache */
    STEP_RUN = 32     /* rows that are summed in a row; the errors of longer sums slow GMRES down */
};

typedef bool scalars_function(hsp_scalars *s, const double *sums, double *factor);
typedef void element_function(const double *factor, double *v, double *sum);

typedef struct column_plan {
    bool active;
    double factor[HSP_STEP_FACTORS];
} column_plan;

HSP_STEP_FUNCTION bool is_per_row(char use) {
    return use == 'd' || use == 'n';
}

HSP_STEP_FUNCTION void run_element(real *const *vector, const char *uses, element_function *element,
                                   const double *factor, ptrdiff_t i, int k, double *sum) {
    const int count = (int)strlen(uses);
    double v[HSP_STEP_VECTORS] = {0};
#pragma GCC unroll 12
    for (int j = 0; j < count; j++) {
        v[j] = uses[j] == 'w' ? 0 : vector[j][is_per_row(uses[j]) ? i : i * k];
    }
    element(factor, v, sum);
#pragma GCC unroll 12
    for (int j = 0; j < count; j++) {
        if (uses[j] == 'w' || uses[j] == 'u') {
            vector[j][i * k] = (real)v[j];
        }
    }
}

HSP_STEP_FUNCTION void add_sums(double *total, const double *part) {
#pragma GCC unroll 8
    for (int j = 0; j < HSP_STEP_SUMS; j++) {
        total[j] += part[j];
    }
}

/* One column of one strip. Inlined with constant `uses`, `element` and, for one column, `k`. */
HSP_STEP_FUNCTION void run_strip(const hsp_step_call *call, const char *uses,
                                 element_function *element, int k, int column, int64_t first,
                                 int rows, column_plan plan, real *ones, double *total) {
    const int count = (int)strlen(uses);
    real *vector[HSP_STEP_VECTORS];
    double sum[HSP_STEP_SUMS] = {0};
#pragma GCC unroll 12
    for (int j = 0; j < count; j++) {
        real *whole = call->bound.vectors[j];
        vector[j] =
            whole == NULL ? ones : whole + (is_per_row(uses[j]) ? first : first * k + column);
    }
    for (int run = 0; run < rows; run += STEP_RUN) {
        double run_sum[HSP_STEP_SUMS] = {0};
#pragma GCC ivdep
        for (int i = run; i < HSP_MIN(run + STEP_RUN, rows); i++) {
            run_element(vector, uses, element, plan.factor, i, k, run_sum);
        }
        add_sums(sum, run_sum);
    }
    add_sums(total, sum);
}

HSP_STEP_FUNCTION void run_range(const hsp_step_call *call, const char *uses,
                                 element_function *element, const column_plan *plans, int64_t first,
                                 int64_t last, double (*totals)[HSP_STEP_SUMS]) {
    real ones[STEP_STRIP];
    for (int i = 0; i < STEP_STRIP; i++) {
        ones[i] = 1;
    }
    for (; first < last; first += STEP_STRIP) {
        const int rows = (int)HSP_MIN(STEP_STRIP, last - first);
        if (call->k == 1) {
            run_strip(call, uses, element, 1, 0, first, rows, plans[0], ones, totals[0]);
            continue;
        }
        for (int c = 0; c < call->k; c++) {
            if (plans[c].active) {
                run_strip(call, uses, element, call->k, c, first, rows, plans[c], ones, totals[c]);
            }
        }
    }
}

typedef void range_function(const hsp_step_call *call, const column_plan *plans, int64_t first,
                            int64_t last, double (*totals)[HSP_STEP_SUMS]);

#define DEFINE_RANGE(name)                                                                         \
    HSP_CPU_KERNEL static void name##_range(const hsp_step_call *call, const column_plan *plans,   \
                                            int64_t first, int64_t last,                           \
                                            double(*totals)[HSP_STEP_SUMS]) {                      \
        run_range(call, HSP_LETTERS_OF(name), name##_run, plans, first, last, totals);             \
    }
HSP_STEPS(DEFINE_RANGE)

static const struct {
    scalars_function *scalars;
    range_function *range;
    int sums;
} steps[] = {
#define LIST_STEP(name) {name##_plan, name##_range, name##_sum_count},
    HSP_STEPS(LIST_STEP)};

/* Returns whether any column is active. */
static bool plan_columns(const hsp_step_call *call, column_plan *plans) {
    bool active = false;
    bool running = false;
    const double *constants =
        call->stored_constants ? call->stored_constants : call->bound.constants;
    for (int c = 0; c < call->k; c++) {
        plans[c] = (column_plan){.active = call->stop == NULL || !*call->stop,
                                 .factor = {constants[0], constants[1], constants[2]}};
        if (call->before != NULL) {
            hsp_scalars s = call->before[c];
            const double *sums = call->sums + (ptrdiff_t)c * HSP_STEP_SUMS;
            plans[c].active = (s.reason == HSP_RUNNING || call->after_stop) &&
                              steps[call->bound.step].scalars(&s, sums, plans[c].factor);
            call->after[c] = s;
            keep_history(call, c, &s);
            running |= s.reason == HSP_RUNNING;
        }
        active |= plans[c].active;
    }
    if (call->before != NULL) {
        *call->stop = !running;
    }
    return active;
}

void TYPED(step)(const hsp_task *task) {
    const hsp_step_call *call = &task->step;
    column_plan plans[HSP_STEP_COLUMNS];
    if (!plan_columns(call, plans)) {
        return;
    }
    const int ranges = (int)HSP_MIN(STEP_RANGES, hsp_divide_up(call->rows, HSP_CPU_SERIAL / 2));
    double totals[STEP_RANGES][HSP_STEP_COLUMNS][HSP_STEP_SUMS];
#pragma omp parallel for if (ranges > 1)
    for (int range = 0; range < ranges; range++) {
        memset(totals[range], 0, call->k * sizeof totals[range][0]);
        steps[call->bound.step].range(call, plans, hsp_even_start(call->rows, ranges, range),
                                      hsp_even_start(call->rows, ranges, range + 1), totals[range]);
    }
    for (int c = 0; c < call->k; c++) {
        for (int j = 0; j < steps[call->bound.step].sums; j++) {
            double sum = 0;
            for (int range = 0; range < ranges; range++) {
                sum += totals[range][c][j];
            }
            call->new_sums[c * HSP_STEP_SUMS + j] = sum;
        }
    }
}
