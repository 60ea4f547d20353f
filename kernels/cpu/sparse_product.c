#include "kernels/cpu/sparse_product.h"

#include "base/arena.h"
#include "base/memory.h"
#include "kernels/cpu/cpu.h"

#include <omp.h>
#include <stdlib.h>

enum {
    ROWS_AT_ONCE = 256,
    SHORT_ROW = 128,
    LANES = 8
};

typedef int32_t index_lanes __attribute__((vector_size(4 * LANES), aligned(4), may_alias));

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
        const int32_t *end = b->columns + inner[1];
        for (const int32_t *next = b->columns + inner[0]; next < end; next++) {
            const int32_t column = *next;
            found[length] = column;
            length += seen[column] != row + 1;
            seen[column] = row + 1;
        }
    }
    return length;
}

/* Shell's sort, which needs no memory, and is an insertion sort for a short row. */
static void sort_columns(int32_t *columns, int32_t count) {
    int32_t gap = 1;
    while (gap < count / 9) {
        gap = 3 * gap + 1;
    }
    for (; gap > 0; gap /= 3) {
        for (int32_t next = gap; next < count; next++) {
            const int32_t column = columns[next];
            int32_t place = next;
            for (; place >= gap && columns[place - gap] > column; place -= gap) {
                columns[place] = columns[place - gap];
            }
            columns[place] = column;
        }
    }
}

/* A column's place is the number of smaller ones. For a short row, vector registers count those
 * faster than a sort can mispredict its branches. The array has room for LANES more. */
static inline void sort_row(int32_t *columns, int32_t length) {
    if (length > SHORT_ROW) {
        sort_columns(columns, length);
        return;
    }
    int32_t places[SHORT_ROW];
    int32_t unsorted[SHORT_ROW];
    for (int32_t first = 0; first < length; first += LANES) {
        const index_lanes some = *(const index_lanes *)(columns + first);
        index_lanes smaller = {0};
        for (int32_t i = 0; i < length; i++) {
            smaller -= columns[i] < some;
        }
        *(index_lanes *)(places + first) = smaller;
        *(index_lanes *)(unsorted + first) = some;
    }
    for (int32_t i = 0; i < length; i++) {
        columns[places[i]] = unsorted[i];
    }
}

/* No row is longer than B is wide. */
static bool make_room(hsp_cpu_pattern_part *part, int32_t width) {
    if (part->columns != NULL && part->count + width + LANES <= part->room) {
        return true;
    }
    part->room = 2 * (part->count + width + LANES);
    int32_t *larger = hsp_host_realloc(part->columns, part->room * sizeof *larger);
    part->columns = larger ? larger : part->columns;
    return larger != NULL;
}

HSP_CPU_KERNEL static bool list_rows(hsp_cpu_pattern pattern, int number) {
    hsp_cpu_pattern_part part = {0};
    int32_t *seen = hsp_host_calloc(((size_t)pattern.b.width + 1) * sizeof *seen);
    const int32_t end = (int32_t)hsp_even_start(pattern.a.rows, pattern.part_count, number + 1);
    int32_t row = (int32_t)hsp_even_start(pattern.a.rows, pattern.part_count, number);
    for (; row < end && seen != NULL && make_room(&part, pattern.b.width); row++) {
        int32_t *found = part.columns + part.count;
        pattern.lengths[row] = list_row(&pattern.a, &pattern.b, row, seen, found);
        part.count += pattern.lengths[row];
        if (pattern.sorted) {
            sort_row(found, pattern.lengths[row]);
        }
    }
    const bool complete = seen != NULL && row == end;
    free(seen);
    pattern.parts[number] = part;
    return complete;
}

hsp_status hsp_cpu_find_pattern(hsp_cpu_pattern *pattern) {
    const int threads = threads_for(&pattern->a);
    pattern->parts = hsp_host_calloc(threads * sizeof *pattern->parts);
    pattern->part_count = pattern->parts ? threads : 0;
    bool fits = pattern->parts != NULL;
#pragma omp parallel for num_threads(threads) reduction(& : fits)
    for (int number = 0; number < pattern->part_count; number++) {
        fits &= list_rows(*pattern, number);
    }
    for (int number = 0; number < pattern->part_count; number++) {
        pattern->entries += pattern->parts[number].count;
    }
    return fits ? HSP_OK : hsp_fail(HSP_ERROR_MEMORY, "out of host memory for a product's pattern");
}

void hsp_cpu_write_pattern(const hsp_cpu_pattern *pattern, const int32_t *offsets,
                           int32_t *columns) {
#pragma omp parallel for num_threads(pattern->part_count)
    for (int number = 0; number < pattern->part_count; number++) {
        const hsp_cpu_pattern_part *part = &pattern->parts[number];
        if (part->count > 0) {
            memcpy(columns + offsets[hsp_even_start(pattern->a.rows, pattern->part_count, number)],
                   part->columns, part->count * sizeof *columns);
        }
    }
}

void hsp_cpu_release_pattern(hsp_cpu_pattern *pattern) {
    for (int number = 0; number < pattern->part_count; number++) {
        free(pattern->parts[number].columns);
    }
    free(pattern->parts);
}

/* `sums` is a dense row of zeros, and is left so. */
static void multiply_scalar_row(const multiply_rows_arguments *p, int32_t row, hsp_entry_span span,
                                double *restrict sums) {
    const hsp_bsr a = p->a;
    const hsp_bsr b = p->b;
    const hsp_bsr c = p->c;
    for (int32_t entry = span.first; entry < span.end; entry++) {
        const int32_t *inner = b.csr.offsets + (a.csr.columns[entry] - b.start.row);
        const double factor = a.csr.values[entry - a.start.entry];
        const double *values = b.csr.values + (inner[0] - b.start.entry);
        for (int64_t other = inner[0]; other < inner[1]; other++) {
            sums[b.csr.columns[other]] += factor * *values++;
        }
    }
    double *value = p->values + (c.csr.offsets[row] - c.start.entry);
    for (int32_t entry = c.csr.offsets[row]; entry < c.csr.offsets[row + 1]; entry++, value++) {
        *value = (p->adds ? *value : 0) + sums[c.csr.columns[entry]];
        sums[c.csr.columns[entry]] = 0;
    }
}

/* Inlined, so that the compiler unrolls the blocks of the common shapes. */
static inline __attribute__((always_inline)) void
multiply_block_row(const multiply_rows_arguments *p, int32_t row, hsp_entry_span span,
                   double **blocks, int height, int inner_size, int breadth) {
    const hsp_bsr a = p->a;
    const hsp_bsr b = p->b;
    const hsp_bsr c = p->c;
    for (int32_t entry = c.csr.offsets[row]; entry < c.csr.offsets[row + 1]; entry++) {
        double *block = blocks[c.csr.columns[entry]] = p->values + hsp_block_place(&c, entry);
        if (!p->adds) {
            memset(block, 0, sizeof *block * height * breadth);
        }
    }
    for (int64_t entry = span.first; entry < span.end; entry++) {
        const int32_t *inner = b.csr.offsets + (a.csr.columns[entry] - b.start.row);
        for (int64_t other = inner[0]; other < inner[1]; other++) {
            add_block_product(blocks[b.csr.columns[other]], block_of_entry(&a, entry),
                              block_of_entry(&b, other), height, inner_size, breadth);
        }
    }
}

/* `scratch` has a zeroed word for each column. The shapes are those of scalars and of solids. */
static void multiply_row(const multiply_rows_arguments *p, int32_t row, void *scratch) {
    const int height = p->a.height;
    const int inner = p->a.breadth;
    const int breadth = p->b.breadth;
    const hsp_entry_span span = factor_entries(p, row);
    if (span.first == span.end) {
        return;
    }
    if (height == 1 && inner == 1 && breadth == 1) {
        multiply_scalar_row(p, row, span, scratch);
    } else if (height == 3 && inner == 3 && breadth == 6) {
        multiply_block_row(p, row, span, scratch, 3, 3, 6);
    } else if (height == 6 && inner == 3 && breadth == 6) {
        multiply_block_row(p, row, span, scratch, 6, 3, 6);
    } else if (height == 6 && inner == 6 && breadth == 6) {
        multiply_block_row(p, row, span, scratch, 6, 6, 6);
    } else if (height == 3 && inner == 3 && breadth == 3) {
        multiply_block_row(p, row, span, scratch, 3, 3, 3);
    } else {
        multiply_block_row(p, row, span, scratch, height, inner, breadth);
    }
}

HSP_CPU_KERNEL static void multiply_rows(multiply_rows_arguments product, int32_t first,
                                         void *scratch) {
    for (int32_t row = first; row < HSP_MIN(first + (int64_t)ROWS_AT_ONCE, product.c.csr.rows);
         row++) {
        multiply_row(&product, row, scratch);
    }
}

hsp_status hsp_cpu_multiply_rows(const multiply_rows_arguments *product) {
    const int threads = threads_for(&product->c.csr);
    const int64_t room = product->b.csr.width;
    hsp_arena arena = {0};
    uint64_t *scratch = HSP_ZEROS(&arena, uint64_t, room * threads);
    HSP_TRY(arena.status);
#pragma omp parallel for schedule(dynamic) num_threads(threads)
    for (int64_t first = 0; first < product->c.csr.rows; first += ROWS_AT_ONCE) {
        multiply_rows(*product, (int32_t)first, scratch + room * omp_get_thread_num());
    }
    hsp_arena_release(&arena);
    return HSP_OK;
}
