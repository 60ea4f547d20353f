/* The tentative prolongator T. A mode is a vector that the matrix nearly annuls, and that the
 * smoother therefore cannot damp. T has one block in each aggregated node's row, and its columns
 * are the modes, cut off outside an aggregate. Modes are row-major: the rows of a node are its
 * block. For scalars with only the constant, T is a pattern of ones, and stores no values. */
#ifndef HSP_LOOPS_AMG_TENTATIVE_H
#define HSP_LOOPS_AMG_TENTATIVE_H

#include "kernels/loops/amg/rows.h"

HSP_INLINE int hsp_rotation_count(int dimensions) {
    return dimensions * (dimensions - 1) / 2;
}

typedef struct make_rigid_modes_arguments {
    int node_size;
    int dimensions; /* 0 for no rotations */
    const double *coordinates;
    double origin[3];
    double *modes; /* zeroed */
} make_rigid_modes_arguments;

/* A constant for each unknown, and a rotation in the plane of each two axes. An item is a node. */
HSP_LOOP(make_rigid_modes) {
    const int64_t count = p->node_size + hsp_rotation_count(p->dimensions);
    double *block = p->modes + item * p->node_size * count;
    int mode = 0;
    for (; mode < p->node_size; mode++) {
        block[mode * count + mode] = 1;
    }
    for (int i = 0; i < p->dimensions; i++) {
        for (int j = i + 1; j < p->dimensions; j++, mode++) {
            block[i * count + mode] = p->origin[j] - p->coordinates[item * p->dimensions + j];
            block[j * count + mode] = p->coordinates[item * p->dimensions + i] - p->origin[i];
        }
    }
}

typedef struct count_labels_arguments {
    const int64_t *labels;
    int32_t *lengths;
} count_labels_arguments;

HSP_LOOP(count_labels) {
    p->lengths[item] = p->labels[item] >= 0;
}

typedef struct list_aggregates_arguments {
    const int64_t *labels;
    hsp_numbering aggregates;
    const int32_t *offsets; /* of T */
    int32_t *columns;
} list_aggregates_arguments;

HSP_LOOP(list_aggregates) {
    if (p->labels[item] >= 0) {
        p->columns[p->offsets[item]] = local_index(&p->aggregates, p->labels[item]);
    }
}

typedef struct cut_modes_arguments {
    hsp_level_rows rows;
    const double *modes;
    hsp_bsr t;
    double *values; /* of t */
} cut_modes_arguments;

/* A free node may have some fixed rows, as a roller has. The modes vanish there. */
HSP_LANE_LOOP(cut_modes) {
    const int64_t area = hsp_block_area(&p->t);
    HSP_EACH(i, 0, hsp_csr_length(&p->t.csr, (int32_t)item) * area) {
        const bool fixed = is_fixed_row(&p->rows, item * p->t.height + (int)i / p->t.breadth);
        p->values[p->t.csr.offsets[item] * area + i] = fixed ? 0 : p->modes[item * area + i];
    }
}

typedef struct factor_grams_arguments {
    int size;
    const double *grams; /* the blocks of T^T T */
    double *factors;
} factor_grams_arguments;

/* Cholesky's U^T U. A mode that depends on those before it within the aggregate, as a rotation does
 * on too few points, gets a row of zeros. */
HSP_LOOP(factor_grams) {
    const int64_t n = p->size;
    const double *gram = p->grams + item * n * n;
    double *u = p->factors + item * n * n;
    for (int64_t i = 0; i < n; i++) {
        for (int64_t j = 0; j < n; j++) {
            double rest = j < i ? 0 : gram[i * n + j];
            for (int64_t k = 0; j >= i && k < i; k++) {
                rest -= u[k * n + i] * u[k * n + j];
            }
            if (j == i) {
                u[i * n + j] = rest > 1e-12 * gram[i * n + i] ? sqrt(rest) : 0;
            } else {
                u[i * n + j] = j > i && u[i * n + i] > 0 ? rest / u[i * n + i] : 0;
            }
        }
    }
}

typedef struct orthonormalize_modes_arguments {
    hsp_bsr t;
    const double *factors; /* extended */
    double *values;        /* of t */
} orthonormalize_modes_arguments;

/* Each block becomes itself times U^-1. An item is an entry. */
HSP_LOOP(orthonormalize_modes) {
    const int64_t n = p->t.breadth;
    const double *u = p->factors + p->t.csr.columns[item] * n * n;
    for (int64_t i = 0; i < p->t.height; i++) {
        double *row = p->values + (item * p->t.height + i) * n;
        for (int64_t j = 0; j < n; j++) {
            for (int64_t k = 0; k < j; k++) {
                row[j] -= row[k] * u[k * n + j];
            }
            row[j] = u[j * n + j] > 0 ? row[j] / u[j * n + j] : 0;
        }
    }
}

#endif
