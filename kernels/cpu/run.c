#include "base/arithmetic.h"
#include "kernels/cpu/cpu.h"

#define BY_PRECISION(name) [HSP_KERNEL_##name] = {hsp_cpu_##name##_f64, hsp_cpu_##name##_f32},

static hsp_cpu_product *const products[][HSP_PRECISIONS] = {HSP_PRODUCT_KERNELS(BY_PRECISION)};
static hsp_cpu_kernel *const others[][HSP_PRECISIONS] = {HSP_OTHER_KERNELS(BY_PRECISION)};

static hsp_cpu_kernel *const half_moves[] = {
    [HSP_KERNEL_gather] = hsp_cpu_gather_f16,
    [HSP_KERNEL_refill] = hsp_cpu_refill_f16,
    [HSP_KERNEL_recall] = hsp_cpu_recall_f16,
};

/* The ranges depend on the items alone, and so does the order of the dot product's sum. */
static void run_product(hsp_cpu_product *kernel, const hsp_product *product) {
    enum {
        MOST_RANGES = 512,
        FEWEST_ITEMS = 16
    };
    if (product->stop != NULL && *product->stop) {
        return;
    }
    const int ranges = (int)HSP_MIN(MOST_RANGES, hsp_divide_up(product->items, FEWEST_ITEMS));
    double shares[MOST_RANGES];
#pragma omp parallel for schedule(guided) if (ranges > 1)
    for (int range = 0; range < ranges; range++) {
        shares[range] = kernel(product, hsp_even_start(product->items, ranges, range),
                               hsp_even_start(product->items, ranges, range + 1));
    }
    if (product->w != NULL) {
        double dot = product->dot.add ? *product->dot.sums : 0;
        for (int range = 0; range < ranges; range++) {
            dot += shares[range];
        }
        *product->dot.sums = dot;
    }
}

void hsp_cpu_run(const hsp_task *task) {
    const bool half = task->precision == HSP_F16;
    if (task->kernel == HSP_KERNEL_loop) {
        hsp_cpu_loop(&task->loop);
    } else if (task->kernel == HSP_KERNEL_scan) {
        hsp_cpu_scan(&task->scan);
    } else if (task->kernel == HSP_KERNEL_sort) {
        hsp_cpu_sort(&task->sort);
    } else if ((int)task->kernel < HSP_COUNT(products)) {
        run_product(half ? hsp_cpu_csr_binned_f16 : products[task->kernel][task->precision],
                    &task->product);
    } else {
        (half ? half_moves[task->kernel] : others[task->kernel][task->precision])(task);
    }
}
