#include "kernels/cpu/sparse_product.h"

#include "base/arena.h"
#include "kernels/cpu/cpu.h"

#include <omp.h>

enum {
    ROWS_AT_ONCE = 256,
    SHORT_ROW = 128
};

static int threads_for(const hsp_csr *a) {
    return a->entries > HSP_CPU_SERIAL ? omp_get_max_threads() : 1;
}

/* `seen` holds for each column the last row that had it, counting from 1. No branch depends on
 * whether a column is new, since none could be predicted. */
static inline int32_t list_row(const hsp_csr *a, const hsp_csr *b, int32_t row,
                               int32_t *restrict seen, int32_t *restrict found) {
    int32_t length = 0;
    for (int32_t entry = a->offsets[row]; entry < a->offsets[row + 1]; entry++) {
        const int32_t *inner = b->offsets + a->columns[entry];
        for (int32_t other = inner[0]; other < inner[1]; other++) {
            const int32_t column = b->columns[other];
            found[length] = column;
            length += seen[column] != row + 1;
            seen[column] = row + 1;
        }
    }
    return length;
}

/* A column's place is the number of smaller ones. For a short row, vector registers count those
 * faster than a sort can mispredict its branches. `found` has room for three more. */
static void write_sorted(int32_t *restrict found, int32_t length, int32_t *restrict sorted) {
    typedef int32_t four __attribute__((vector_size(16), aligned(4), may_alias));
    if (length > SHORT_ROW) {
        memcpy(sorted, found, length * sizeof *found);
        sort_columns(sorted, length);
        return;
    }
    found[length] = found[length + 1] = found[length + 2] = INT32_MAX;
    for (int32_t i = 0; i < length; i++) {
        four smaller = {0};
        for (int32_t j = 0; j < length; j += 4) {
            smaller -= *(const four *)&found[j] < found[i];
        }
        sorted[smaller[0] + smaller[1] + smaller[2] + smaller[3]] = found[i];
    }
}

hsp_status hsp_cpu_collect_columns(const hsp_pattern_pass *pass) {
    const hsp_csr a = pass->a;
    const hsp_csr b = pass->b;
    const int threads = threads_for(&a);
    const int64_t room = (int64_t)b.width + 3;
    hsp_arena arena = {0};
    int32_t *scratch = HSP_ZEROS(&arena, int32_t, 2 * room * threads);
    HSP_TRY(arena.status);
    uint64_t total = 0;
#pragma omp parallel num_threads(threads) reduction(+ : total)
    {
        int32_t *seen = scratch + 2 * room * omp_get_thread_num();
        int32_t *found = seen + room;
#pragma omp for schedule(dynamic, ROWS_AT_ONCE)
        for (int32_t row = 0; row < a.rows; row++) {
            const int32_t length = list_row(&a, &b, row, seen, found);
            if (pass->columns == NULL) {
                pass->offsets[row] = length;
                total += length;
            } else {
                write_sorted(found, length, pass->columns + pass->offsets[row]);
            }
        }
    }
    *pass->total += total;
    hsp_arena_release(&arena);
    return HSP_OK;
}

/* `sums` is a dense row of zeros, and is left so. */
static void multiply_scalar_row(const multiply_rows_arguments *p, int32_t row,
                                double *restrict sums) {
    const hsp_csr a = p->a.csr;
    const hsp_csr b = p->b.csr;
    for (int32_t entry = a.offsets[row]; entry < a.offsets[row + 1]; entry++) {
        const int32_t *inner = b.offsets + a.columns[entry];
        const double factor = a.values[entry];
        for (int32_t other = inner[0]; other < inner[1]; other++) {
            sums[b.columns[other]] += factor * b.values[other];
        }
    }
    for (int32_t entry = p->c.offsets[row]; entry < p->c.offsets[row + 1]; entry++) {
        p->values[entry] = sums[p->c.columns[entry]];
        sums[p->c.columns[entry]] = 0;
    }
}

/* Inlined, so that the compiler unrolls the blocks of the common shapes. */
static inline __attribute__((always_inline)) void
multiply_block_row(const multiply_rows_arguments *p, int32_t row, double **blocks, int height,
                   int inner_size, int breadth) {
    const hsp_csr a = p->a.csr;
    const hsp_csr b = p->b.csr;
    for (int32_t entry = p->c.offsets[row]; entry < p->c.offsets[row + 1]; entry++) {
        double *block = p->values + (int64_t)entry * height * breadth;
        blocks[p->c.columns[entry]] = memset(block, 0, sizeof *block * height * breadth);
    }
    for (int64_t entry = a.offsets[row]; entry < a.offsets[row + 1]; entry++) {
        const int32_t *inner = b.offsets + a.columns[entry];
        for (int64_t other = inner[0]; other < inner[1]; other++) {
            add_block_product(blocks[b.columns[other]], a.values + entry * height * inner_size,
                              b.values + other * inner_size * breadth, height, inner_size, breadth);
        }
    }
}

/* `scratch` has a zeroed word for each column. The shapes are those of scalars and of solids. */
static void multiply_row(const multiply_rows_arguments *p, int32_t row, void *scratch) {
    const int height = p->a.height;
    const int inner = p->a.breadth;
    const int breadth = p->b.breadth;
    if (height == 1 && inner == 1 && breadth == 1) {
        multiply_scalar_row(p, row, scratch);
    } else if (height == 3 && inner == 3 && breadth == 6) {
        multiply_block_row(p, row, scratch, 3, 3, 6);
    } else if (height == 6 && inner == 3 && breadth == 6) {
        multiply_block_row(p, row, scratch, 6, 3, 6);
    } else if (height == 6 && inner == 6 && breadth == 6) {
        multiply_block_row(p, row, scratch, 6, 6, 6);
    } else if (height == 3 && inner == 3 && breadth == 3) {
        multiply_block_row(p, row, scratch, 3, 3, 3);
    } else {
        multiply_block_row(p, row, scratch, height, inner, breadth);
    }
}

hsp_status hsp_cpu_multiply_rows(const multiply_rows_arguments *product) {
    const int threads = threads_for(&product->a.csr);
    const int64_t room = product->b.csr.width;
    hsp_arena arena = {0};
    uint64_t *scratch = HSP_ZEROS(&arena, uint64_t, room * threads);
    HSP_TRY(arena.status);
#pragma omp parallel num_threads(threads)
    {
        void *own = scratch + room * omp_get_thread_num();
#pragma omp for schedule(dynamic, ROWS_AT_ONCE)
        for (int32_t row = 0; row < product->a.csr.rows; row++) {
            multiply_row(product, row, own);
        }
    }
    hsp_arena_release(&arena);
    return HSP_OK;
}
