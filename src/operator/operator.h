/* The operator: a matrix over ranks that can be applied to vectors and be given new values. It has
 * a block in some format for each part of a split, and the halo between them. */
#ifndef HSP_OPERATOR_OPERATOR_H
#define HSP_OPERATOR_OPERATOR_H

#include "comm/context.h"
#include "comm/halo.h"
#include "distributed/split.h"
#include "format/block.h"
#include "format/select.h"
#include "kernels/loops/rows.h"

typedef struct hsp_part {
    hsp_source source; /* without values: those are in the block */
    hsp_block *block;  /* NULL for a remote part with no entries */
    hsp_block *wide;   /* csr-binned, from the first product that the block has no kernel for */
} hsp_part;

/* The sizes of this rank's rows, as hsp_survey_row defines them. */
typedef struct hsp_row_sizes {
    double *on_device;
    hsp_row_survey survey;
    bool current; /* both are of the present values */
} hsp_row_sizes;

enum {
    HSP_MOST_MODES = 16 /* and the most rows in a node */
};

/* What the caller has given for multigrid. The arrays are on the device, and row-major. */
typedef struct hsp_modes {
    hsp_pool pool;
    int dimensions; /* 0 without coordinates */
    int node_size;
    double *coordinates;
    double origin[3]; /* one of the nodes, so that rotations about it lose no digits */
    int count;        /* of the vectors in the near-null space */
    double *vectors;
    int64_t version;
} hsp_modes;

/* A graph that holds products, and so the addresses of the matrix's arrays. */
typedef struct hsp_recording {
    hsp_graph *graph; /* NULL for none */
    struct hsp_recording *next;
} hsp_recording;

typedef struct hsp_operator {
    hsp_arena arena;
    hsp_pool pool;
    hsp_context *context;
    hsp_options options;
    hsp_precision precision;
    const int64_t *original_rows; /* the caller's numbers, for messages; NULL if they are ours */
    const int32_t *given_rows;    /* in an ordered copy: on the device, its owner's row for each */
    bool square;                  /* on every rank */
    bool auxiliary;               /* part of a preconditioner, whose values may underflow */

    hsp_split split;
    hsp_part local;
    hsp_part remote;
    hsp_halo halo;

    /* For solves. */
    hsp_row_sizes row_sizes;
    bool rounded; /* its values were rounded before it got them */
    int null_count;
    double *null_basis; /* the caller's null space: orthonormal vectors, one after another */
    hsp_modes modes;

    /* See ordered.h. */
    struct hsp_ordered *ordered; /* NULL until a solver wants it */
    bool has_locality;           /* its own rows are in that order */
    bool in_use;                 /* for products, or by a solver that has no copy */
    bool rests;

    /* Equal on all ranks. */
    int64_t version; /* of the values, the null space and the modes */
    int rebuilds;
    uint64_t agreed_k; /* bit k % 64 is set once all ranks have begun a product with that k */
    bool lost;         /* it had given up its blocks for a copy, and could have neither */
    bool spoilt;       /* an update failed half way */

    hsp_recording *recordings;
    hsp_pool transposed;
    int transposed_columns;
    void *x_by_rows; /* copies of a column-major X and Y */
    void *y_by_rows;
    hsp_phases phases;
    const void *checked[2]; /* the last x and y found to be device pointers */
    char reason[HSP_REASON_SIZE];
    hsp_features features;
} hsp_operator;

/* Collective, and agreed. The operator starts as zeros, but for its context, its options and its
 * original rows. Release it after a failure too. */
hsp_status hsp_operator_create(hsp_operator *matrix, int64_t local_rows, int64_t local_columns,
                               const hsp_csr_arrays *arrays);
/* The same for one that starts with its split too, and reserves nothing. An auxiliary one must ask
 * for csr-adaptive, which needs no attributes. */
hsp_status hsp_operator_build(hsp_operator *matrix, hsp_split_values values);
/* The same for an auxiliary copy of another, with which it shares what it can. */
hsp_status hsp_operator_copy(hsp_operator *matrix, const hsp_operator *original);
void hsp_operator_release(hsp_operator *matrix);

/* Collective, and agreed. If it fails, the operator has no values until it is given others. */
hsp_status hsp_operator_set_values(hsp_operator *matrix, hsp_split_values values);

/* The same for a copy, from its original, whose blocks must not have been rebuilt. */
hsp_status hsp_operator_copy_values(hsp_operator *matrix, const hsp_operator *original);

/* NULL if the part has no block, or the pool fails. */
static inline const double *hsp_part_recall(const hsp_part *part, hsp_pool *pool) {
    return part->block ? hsp_block_recall(part->block, pool) : NULL;
}

/* The values as the blocks hold them, in `scratch`. */
hsp_status hsp_operator_recall(const hsp_operator *matrix, hsp_pool *scratch,
                               hsp_split_values *values);

/* Collective, and agreed. Takes what hsp_matrix_set_null_space does. */
hsp_status hsp_operator_set_null_space(hsp_operator *matrix, int k, const double *vectors);

/* Collective, and agreed. Take what the public functions of these names do. */
hsp_status hsp_operator_set_coordinates(hsp_operator *matrix, int dimensions, int64_t nodes,
                                        const double *coordinates);
hsp_status hsp_operator_set_near_null_space(hsp_operator *matrix, int k, const double *vectors);

/* Collective, and agreed. The largest size of a node at which nine rows in ten repeat the pattern
 * of their node's first row. */
hsp_status hsp_operator_find_node_size(const hsp_operator *matrix, int *best);

/* What the local block of a split is made from, with its attributes measured. */
hsp_status hsp_local_source(const hsp_split *split, hsp_device *device, const hsp_options *options,
                            hsp_source *source);

/* Builds a part's block from `values`, in place of the one that it has. */
hsp_status hsp_part_build(hsp_operator *matrix, hsp_part *part, const double *values);

/* Builds a part's wide block from the values of its own. */
hsp_status hsp_part_widen(hsp_part *part);

/* The matrix discards a graph that it has been told of before it moves any array. NCCL needs that
 * order, and needs all ranks to record anew together. */
void hsp_operator_add_recording(hsp_operator *matrix, hsp_recording *recording, hsp_graph *graph);
void hsp_operator_discard_recording(hsp_operator *matrix, hsp_recording *recording);
void hsp_operator_discard_recordings(hsp_operator *matrix);

/* These fail if the matrix is lost, and the second also if it has no valid values. */
hsp_status hsp_operator_check_blocks(const hsp_operator *matrix);
hsp_status hsp_operator_check_values(const hsp_operator *matrix);

/* Sets this rank up for products of this k, layout and strides. It costs nothing the second time,
 * and is collective only for a k larger than any before. */
hsp_status hsp_operator_reserve(hsp_operator *matrix, const hsp_product *product);

/* Collective. Queues a reserved product, with the exchange hidden behind the local block. */
void hsp_operator_apply(hsp_operator *matrix, hsp_product product);

/* A sweep on A x = b, as hsp_epilogue defines it. All arrays are on the device. */
typedef struct hsp_sweep {
    int k;                 /* packed row-major columns, which must be reserved */
    const double *factors; /* an hsp_step_constants that begins with the weight and the momentum */
    const void *diagonal;
    const void *b;
    const void *x;
    void *y;       /* enters as the iterate before x, and leaves as the one after it */
    void *scratch; /* for the residual, if the product has no epilogue */
    const int *stop;
} hsp_sweep;

/* Collective. Queues it, as one pass over the matrix and the vectors where the format allows. */
void hsp_operator_sweep(hsp_operator *matrix, hsp_sweep sweep);

/* A dense array of the caller's. */
typedef struct hsp_operand {
    const char *name;
    const void *memory;
    int32_t rows;
    int k;
    bool column_major;
    int64_t stride;
    bool may_be_on_host;
} hsp_operand;

hsp_status hsp_check_columns(hsp_layout layout, int k);
/* The two must have no element in common. */
hsp_status hsp_check_operands(hsp_operator *matrix, const hsp_operand *in, const hsp_operand *out);

/* Collective, and agreed. Refuses the values that the blocks were just given if the precision
 * cannot hold them. */
hsp_status hsp_operator_check_range(const hsp_operator *matrix, hsp_split_values values);

/* For loops over the entries. It holds until a block is rebuilt. */
hsp_rank_rows hsp_operator_rows(const hsp_operator *matrix);

/* For the lanes of those loops. Most formats keep the values of neighbouring rows side by side, so
 * a row gets fewer than one of CSR would. */
static inline int32_t hsp_operator_row_steps(const hsp_operator *matrix) {
    return hsp_mean_length(&matrix->split.local) / 2;
}

/* Brings the row sizes up to date. */
hsp_status hsp_operator_survey_rows(hsp_operator *matrix);

/* Collective. Queues the loop exact_residual for k packed columns, which must be reserved. */
void hsp_operator_queue_exact_residual(hsp_operator *matrix, int k, const void *b, const void *x,
                                       void *r, void *rounding);

/* Host doubles as a device array of the matrix's precision. The array is overwritten. */
void *hsp_operator_upload(const hsp_operator *matrix, hsp_pool *pool, double *values,
                          int64_t count);

/* A device vector of numbers in [-1/2, 1/2), which depend only on the caller's numbering. */
hsp_status hsp_operator_upload_noise(const hsp_operator *matrix, hsp_pool *pool, void **noise);

/* Where the local block keeps the entries of its diagonal blocks (hsp_diagonal_blocks), which are
 * aligned to the global rows. That holds until the block is rebuilt. */
hsp_status hsp_operator_find_blocks(const hsp_operator *matrix, int size, hsp_pool *pool,
                                    hsp_slotted_values *found);

/* Queues a step on vectors that are distributed like the rows. */
void hsp_operator_queue_step(const hsp_operator *matrix, hsp_step_call call);

static inline size_t hsp_operator_element_size(const hsp_operator *matrix) {
    return hsp_element_size(matrix->precision);
}

static inline void *hsp_operator_take_vector(const hsp_operator *matrix, hsp_pool *pool) {
    return hsp_pool_take(pool, matrix->split.local.rows, hsp_operator_element_size(matrix));
}

/* Whether this rank's blocks hold other values than the caller's, because those were rounded. */
bool hsp_operator_is_rounded(const hsp_operator *matrix);

static inline bool hsp_is_single(const hsp_operator *matrix) {
    return matrix->precision == HSP_F32;
}

/* The caller's number of a row, for a message. */
int64_t hsp_operator_original_row(const hsp_operator *matrix, int32_t row);

#endif
