/* What multigrid needs to know of a level's rows, and the loops of its smoother's set-up. */
#ifndef HSP_LOOPS_AMG_ROWS_H
#define HSP_LOOPS_AMG_ROWS_H

#include "kernels/loops/bsr.h"
#include "kernels/loops/numbering.h"

/* Each node has one of these roles in coarsening. */
enum {
    HSP_FREE_NODE,  /* joins an aggregate */
    HSP_FIXED_NODE, /* joins none: the smoother alone solves its rows, as it does a Dirichlet row */
    HSP_HUB_NODE /* has so many links that it stays by itself, or it would fill the coarse level */
};

/* A row's reference is the size of the terms that were summed to make its diagonal entry. An entry
 * that is negligible beside that is rounding noise: its row stands for a null vector, and is left
 * alone. All arrays have an element per row, but for the roles, which are per node. */
typedef struct hsp_level_rows {
    double *diagonal; /* 0 where it is negligible */
    double *sums;     /* of the sizes of the entries */
    double *references;
    int32_t *roles;
} hsp_level_rows;

HSP_LOOP_FUNCTION bool is_fixed_row(const hsp_level_rows *rows, int64_t row) {
    return rows->diagonal[row] == 0 || rows->sums[row] <= 1.125 * fabs(rows->diagonal[row]);
}

/* Every member is a maximum, so ranks can combine theirs. */
typedef struct hsp_level_survey {
    hsp_range sizes;     /* of diagonal entries and of sums */
    uint64_t gershgorin; /* the key of the largest sum over its diagonal entry */
    uint64_t positive;   /* 1 if some diagonal entry is */
    uint64_t negative;
} hsp_level_survey;

typedef struct survey_nodes_arguments {
    hsp_bsr a;         /* a slab */
    int32_t first_own; /* column */
    int32_t longest;   /* that a node can be without being a hub */
    double negligible;
    bool finest; /* the references are yet to be set */
    hsp_level_rows rows;
    hsp_level_survey *survey; /* zeroed */
} survey_nodes_arguments;

HSP_LANE_LOOP(survey_nodes) {
    const hsp_csr *a = &p->a.csr;
    const int64_t size = p->a.height;
    const int64_t node = p->a.start.row + item;
    bool fixed = true;
    for (int64_t i = 0; i < size; i++) {
        const int64_t row = node * size + i;
        double diagonal = 0;
        double sum = 0;
        HSP_EACH_ENTRY(entry, a, item) {
            const double *values = block_of_entry(&p->a, entry) + i * size;
            diagonal = a->columns[entry] == p->first_own + node ? values[i] : diagonal;
            for (int64_t j = 0; j < size; j++) {
                sum += fabs(values[j]);
            }
        }
        diagonal = lanes_sum(lanes, diagonal);
        sum = lanes_sum(lanes, sum);
        const double reference = p->finest ? fabs(diagonal) : p->rows.references[row];
        diagonal = fabs(diagonal) <= p->negligible * reference ? 0 : diagonal;
        p->rows.references[row] = reference;
        p->rows.diagonal[row] = diagonal;
        p->rows.sums[row] = sum;
        fixed = fixed && is_fixed_row(&p->rows, row);
        if (lanes.own == 0 && diagonal != 0 && isfinite(sum)) {
            hsp_range_add_size(&p->survey->sizes, fabs(diagonal));
            hsp_range_add_size(&p->survey->sizes, sum);
            atomic_raise(&p->survey->gershgorin, hsp_key_of(sum / fabs(diagonal)));
            atomic_raise(diagonal > 0 ? &p->survey->positive : &p->survey->negative, 1);
        }
    }
    const bool is_hub = hsp_csr_length(a, (int32_t)item) > p->longest;
    p->rows.roles[node] = fixed ? HSP_FIXED_NODE : is_hub ? HSP_HUB_NODE : HSP_FREE_NODE;
}

typedef struct fill_noise_arguments {
    hsp_level_rows rows;
    uint64_t seed; /* of the rank's first row */
    bool single;
    void *noise;
} fill_noise_arguments;

/* Numbers of variance 1 in the inner product of the diagonal. They are 0 in fixed rows, which are
 * often unsymmetric, and say nothing of the rest. */
HSP_LOOP(fill_noise) {
    const double uniform = (double)(hsp_mix(p->seed + item) >> 11) * 0x1p-53 - 0.5;
    const bool fixed = is_fixed_row(&p->rows, item);
    store_element(p->noise, item, p->single,
                  fixed ? 0 : uniform * sqrt(12 / fabs(p->rows.diagonal[item])));
}

typedef struct invert_rows_arguments {
    hsp_level_rows rows;
    bool by_sums; /* and not by the diagonal, whose sign they still take */
    bool single;
    void *inverses;
} invert_rows_arguments;

HSP_LOOP(invert_rows) {
    const double diagonal = p->rows.diagonal[item];
    const double divisor = p->by_sums ? copysign(p->rows.sums[item], diagonal) : diagonal;
    store_element(p->inverses, item, p->single, diagonal == 0 ? 0 : 1 / divisor);
}

typedef struct restrict_references_arguments {
    hsp_bsr restrictor;
    const double *fine; /* extended */
    double *coarse;
} restrict_references_arguments;

/* An item is a row of the coarse level. */
HSP_LANE_LOOP(restrict_references) {
    const hsp_csr *r = &p->restrictor.csr;
    const int64_t breadth = p->restrictor.breadth;
    const int64_t node = item / p->restrictor.height;
    const int64_t i = item % p->restrictor.height;
    double sum = 0;
    HSP_EACH_ENTRY(entry, r, node) {
        const double *weights = block_of_entry(&p->restrictor, entry) + i * breadth;
        for (int64_t j = 0; j < breadth; j++) {
            sum += weights[j] * weights[j] * p->fine[r->columns[entry] * breadth + j];
        }
    }
    p->coarse[item] = lanes_sum(lanes, sum);
}

#endif
