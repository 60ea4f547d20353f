/* Gaussian elimination that drops all fill, a node's row at a time and in f64. */
#ifndef HSP_LOOPS_ILU_ELIMINATE_H
#define HSP_LOOPS_ILU_ELIMINATE_H

#include "kernels/loops/diagonal.h"
#include "kernels/loops/ilu/factors.h"

typedef struct hsp_pivot_faults {
    uint64_t replaced;
    uint64_t wrong_signs; /* among those */
} hsp_pivot_faults;

typedef struct eliminate_nodes_arguments {
    hsp_ilu_factors factors;
    const double *a;          /* the blocks that the sources name */
    const int32_t *diagonals; /* the source of each pivot, or -1 */
    double shift;             /* the share by which A's diagonal is enlarged */
    double negligible;        /* the share of its reference that is too little for a pivot */
    bool definite;            /* so each pivot must have its reference's sign */
    uint64_t *done;           /* zeroed */
    hsp_pivot_faults *faults;
} eliminate_nodes_arguments;

/* Some blocks of one row. */
typedef struct hsp_block_run {
    const int32_t *columns;
    double *values;
    int32_t first;
    int32_t end;
} hsp_block_run;

HSP_LOOP_FUNCTION hsp_block_run run_of_row(const hsp_triangle *triangle, int64_t row) {
    const hsp_block_run run = {triangle->columns, (double *)triangle->values,
                               triangle->offsets[row], triangle->offsets[row + 1]};
    return run;
}

/* Mostly the very next block is the one, but a hub's row must not be walked once per neighbour. */
HSP_LOOP_FUNCTION void skip_to_column(hsp_block_run *run, int32_t column) {
    if (++run->first < run->end && run->columns[run->first] < column) {
        run->first = first_at_least(run->columns, run->first + 1, run->end, column);
    }
}

/* row -= multiple other, in the columns that both have. */
HSP_LOOP_FUNCTION void subtract_multiple(hsp_block_run row, const double *multiple,
                                         hsp_block_run other, int size) {
    while (row.first < row.end && other.first < other.end) {
        const int32_t column = row.columns[row.first];
        const int32_t other_column = other.columns[other.first];
        if (column < other_column) {
            skip_to_column(&row, other_column);
        } else if (other_column < column) {
            skip_to_column(&other, column);
        } else {
            double *to = row.values + (int64_t)row.first++ * size * size;
            const double *from = other.values + (int64_t)other.first++ * size * size;
            for (int i = 0; i < size; i++) {
                for (int k = 0; k < size; k++) {
                    for (int j = 0; j < size; j++) {
                        to[i * size + j] -= multiple[i * size + k] * from[k * size + j];
                    }
                }
            }
        }
    }
}

/* Copies A's blocks into a run, and raises the peak of each of the node's rows. */
HSP_LOOP_FUNCTION void fill_run(hsp_block_run run, const int32_t *sources, const double *a,
                                int size, double *peaks) {
    const int area = size * size;
    for (int64_t entry = run.first; entry < run.end; entry++) {
        const int64_t source = sources[entry];
        for (int i = 0; i < area; i++) {
            const double value = source >= 0 ? a[source * area + i] : 0;
            run.values[entry * area + i] = value;
            peaks[i / size] = HSP_MAX(peaks[i / size], fabs(value));
        }
    }
}

/* Multiplies each block of a run from the left. */
HSP_LOOP_FUNCTION void scale_run(hsp_block_run run, const double *factor, int size) {
    for (int64_t entry = run.first; entry < run.end; entry++) {
        double *block = run.values + entry * size * size;
        for (int j = 0; j < size; j++) {
            double column[HSP_LARGEST_BLOCK];
            for (int i = 0; i < size; i++) {
                column[i] = 0;
                for (int k = 0; k < size; k++) {
                    column[i] += factor[i * size + k] * block[k * size + j];
                }
            }
            for (int i = 0; i < size; i++) {
                block[i * size + j] = column[i];
            }
        }
    }
}

/* A row's reference is what its pivot is measured by, and replaced with if it fails: its diagonal
 * entry, or its peak if it has none to speak of. */
HSP_LOOP_FUNCTION double choose_reference(double diagonal, double peak) {
    return fabs(diagonal) > 1e-10 * peak ? diagonal : peak > 0 ? peak : 1;
}

/* Gauss-Jordan elimination. A definite block needs no exchange of rows, and shows its signs. */
HSP_LOOP_FUNCTION void invert_pivot(const eliminate_nodes_arguments *p, double *block,
                                    double *references, int size) {
    int exchanges[HSP_LARGEST_BLOCK];
    for (int step = 0; step < size; step++) {
        int best = step;
        for (int i = step + 1; i < size && !p->definite; i++) {
            const bool larger = fabs(block[i * size + step] / references[i]) >
                                fabs(block[best * size + step] / references[best]);
            best = larger ? i : best;
        }
        exchanges[step] = best;
        swap_elements(block + (ptrdiff_t)step * size, block + (ptrdiff_t)best * size, size, 1);
        swap_elements(references + step, references + best, 1, 1);
        const double share = block[step * size + step] / references[step];
        if ((p->definite ? share : fabs(share)) <= p->negligible) {
            block[step * size + step] = references[step];
            atomic_add(&p->faults->replaced, 1);
            atomic_add(&p->faults->wrong_signs, share < -p->negligible);
        }
        eliminate_column(block, size, size, step);
    }
    for (int step = size; step-- > 0;) {
        swap_elements(block + step, block + exchanges[step], size, size);
    }
}

HSP_LOOP_FUNCTION void eliminate_node(const eliminate_nodes_arguments *p, int32_t row, int size) {
    const hsp_ilu_factors *f = &p->factors;
    const hsp_block_run lower = run_of_row(&f->lower, row);
    const hsp_block_run upper = run_of_row(&f->upper, row);
    const hsp_block_run pivot = {&row, f->inverse_pivots + (int64_t)row * size * size, 0, 1};
    double references[HSP_LARGEST_BLOCK];
    memset(references, 0, size * sizeof *references);
    fill_run(lower, f->lower.sources, p->a, size, references);
    fill_run(pivot, p->diagonals + row, p->a, size, references);
    fill_run(upper, f->upper.sources, p->a, size, references);
    for (int i = 0; i < size; i++) {
        pivot.values[i * size + i] *= 1 + p->shift;
        references[i] = choose_reference(pivot.values[i * size + i], references[i]);
    }

    for (hsp_block_run left = lower; left.first < left.end;) {
        const int32_t earlier = left.columns[left.first];
        const double *multiple = left.values + (int64_t)left.first++ * size * size;
        const hsp_block_run other = run_of_row(&f->upper, earlier);
        await_word(p->done + earlier);
        order_memory();
        subtract_multiple(left, multiple, other, size);
        subtract_multiple(pivot, multiple, other, size);
        subtract_multiple(upper, multiple, other, size);
    }
    invert_pivot(p, pivot.values, references, size);
    scale_run(upper, pivot.values, size);
    order_memory();
    publish_word(p->done + row, 1);
    scale_run(lower, pivot.values, size);
}

HSP_LOOP(eliminate_nodes) {
    if (p->factors.size == 1) {
        eliminate_node(p, (int32_t)item, 1);
    } else {
        eliminate_node(p, (int32_t)item, p->factors.size);
    }
}

#endif
