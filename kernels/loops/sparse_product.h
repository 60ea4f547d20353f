/* The product C = A B of two sparse matrices, as plain loops. Each entry of C is summed in the
 * order of A's row, so its bits depend on no thread count.
 *
 * To find C's pattern, a *worker* takes a range of rows, and collects the columns of one after
 * another in a hash table of its own. So the scratch memory does not grow with the product. */
#ifndef HSP_LOOPS_SPARSE_PRODUCT_H
#define HSP_LOOPS_SPARSE_PRODUCT_H

#include "kernels/loops/bsr.h"

/* The size of a table that the row's columns fill at most half: a power of two. */
HSP_LOOP_FUNCTION int64_t table_size_of_row(const hsp_csr *a, const hsp_csr *b, int64_t row) {
    int64_t products = 0;
    for (int32_t entry = a->offsets[row]; entry < a->offsets[row + 1]; entry++) {
        products += hsp_csr_length(b, a->columns[entry]);
    }
    return (int64_t)2 << hsp_bit_length(HSP_MIN(products, (int64_t)b->width));
}

typedef struct size_tables_arguments {
    hsp_csr a;
    hsp_csr b;
    int64_t workers;
    int64_t *sizes;
} size_tables_arguments;

HSP_LOOP(size_tables) {
    const int64_t end = hsp_even_start(p->a.rows, p->workers, item + 1);
    int64_t largest = 0;
    for (int64_t row = hsp_even_start(p->a.rows, p->workers, item); row < end; row++) {
        const int64_t size = table_size_of_row(&p->a, &p->b, row);
        largest = HSP_MAX(largest, size);
    }
    p->sizes[item] = largest;
}

/* Returns whether the column is new to the table, in which -1 marks a free slot. */
HSP_LOOP_FUNCTION bool insert_column(int32_t *table, int64_t size, int32_t column) {
    int64_t slot = (int64_t)((uint64_t)column * 0x9e3779b97f4a7c15U >> 31) & (size - 1);
    while (table[slot] >= 0 && table[slot] != column) {
        slot = (slot + 1) & (size - 1);
    }
    const bool is_new = table[slot] < 0;
    table[slot] = column;
    return is_new;
}

/* Shell's sort, which needs no memory, and is an insertion sort for a short row. */
HSP_LOOP_FUNCTION void sort_columns(int32_t *columns, int32_t count) {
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

/* Returns the row's length, and lists its columns unless `found` is NULL. */
HSP_LOOP_FUNCTION int32_t collect_row(const hsp_csr *a, const hsp_csr *b, int64_t row,
                                      int32_t *table, int32_t *found) {
    const int64_t size = table_size_of_row(a, b, row);
    for (int64_t slot = 0; slot < size; slot++) {
        table[slot] = -1;
    }
    int32_t length = 0;
    for (int32_t entry = a->offsets[row]; entry < a->offsets[row + 1]; entry++) {
        const int32_t inner = a->columns[entry];
        for (int32_t other = b->offsets[inner]; other < b->offsets[inner + 1]; other++) {
            const bool is_new = insert_column(table, size, b->columns[other]);
            if (is_new && found != NULL) {
                found[length] = b->columns[other];
            }
            length += is_new;
        }
    }
    return length;
}

/* A pass over the pattern. The first sets the rows' lengths in `offsets`, and adds them to the
 * total. The second, after a scan, writes their columns. */
typedef struct hsp_pattern_pass {
    hsp_csr a;
    hsp_csr b;
    int32_t *offsets;
    int32_t *columns; /* NULL in the first */
    uint64_t *total;
} hsp_pattern_pass;

typedef struct collect_columns_arguments {
    hsp_pattern_pass pass;
    int64_t workers;
    const int64_t *table_starts;
    int32_t *tables;
} collect_columns_arguments;

HSP_LOOP(collect_columns) {
    const hsp_pattern_pass *pass = &p->pass;
    int32_t *table = p->tables + p->table_starts[item];
    const int64_t end = hsp_even_start(pass->a.rows, p->workers, item + 1);
    uint64_t total = 0;
    for (int64_t row = hsp_even_start(pass->a.rows, p->workers, item); row < end; row++) {
        if (pass->columns == NULL) {
            pass->offsets[row] = collect_row(&pass->a, &pass->b, row, table, NULL);
            total += pass->offsets[row];
        } else {
            int32_t *found = pass->columns + pass->offsets[row];
            sort_columns(found, collect_row(&pass->a, &pass->b, row, table, found));
        }
    }
    atomic_add(pass->total, total);
}

typedef struct multiply_rows_arguments {
    hsp_bsr a;
    hsp_bsr b;
    hsp_csr c;
    double *values; /* of c */
} multiply_rows_arguments;

HSP_LOOP(multiply_rows) {
    const hsp_csr *a = &p->a.csr;
    const hsp_csr *b = &p->b.csr;
    const int64_t area = (int64_t)p->a.height * p->b.breadth;
    const int32_t first = p->c.offsets[item];
    const int32_t end = p->c.offsets[item + 1];
    for (int64_t i = first * area; i < end * area; i++) {
        p->values[i] = 0;
    }
    for (int32_t entry = a->offsets[item]; entry < a->offsets[item + 1]; entry++) {
        const int32_t inner = a->columns[entry];
        int32_t place = first;
        for (int32_t other = b->offsets[inner]; other < b->offsets[inner + 1]; other++) {
            place = first_at_least(p->c.columns, place, end, b->columns[other]);
            add_block_product(p->values + place * area, block_of_entry(&p->a, entry),
                              block_of_entry(&p->b, other), p->a.height, p->a.breadth,
                              p->b.breadth);
        }
    }
}

#endif
