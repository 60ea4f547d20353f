/* The distributed operator: a local and a remote block per rank, and the halo between them. */
#ifndef HSP_MATRIX_MATRIX_H
#define HSP_MATRIX_MATRIX_H

#include "comm/halo.h"
#include "format/block.h"
#include "format/select.h"
#include "kernels/loops/rows.h"
#include "matrix/split.h"

typedef struct hsp_part {
    hsp_source source; /* keeps the pattern; the values are in the block */
    hsp_block *block;
    hsp_block *wide; /* csr-binned, from the first product that the block has no kernel for */
    const int32_t *sources; /* on the device, for updates: see hsp_block_refill */
    /* The pattern on the device, over all rows; NULL until a loop needs it. */
    const int32_t *offsets;
    const int32_t *columns;
} hsp_part;

/* The sizes of this rank's rows, as hsp_survey_row defines them. */
typedef struct hsp_row_sizes {
    double
        *first; /* on the host, of the first values; NULL once they are uploaded or out of date */
    double *on_device;
    hsp_row_survey survey;
    bool current;    /* the survey is of the present values */
    int64_t longest; /* row, in entries */
} hsp_row_sizes;

/* A graph that holds products, and so the addresses of the matrix's arrays. */
typedef struct hsp_recording {
    hsp_graph *graph; /* NULL for none */
    struct hsp_recording *next;
} hsp_recording;

struct hsp_matrix {
    hsp_arena arena; /* holds the matrix and its patterns */
    hsp_pool pool;
    int references; /* the caller's, and one per solver */
    hsp_context *context;
    hsp_options options;
    hsp_precision precision;

    int64_t global_rows;
    int64_t global_columns;
    int64_t first_row;
    int64_t first_column;
    int64_t *original_rows; /* the caller's numbers; NULL if they are ours */
    bool square;            /* on every rank */
    hsp_route *route;

    hsp_split split;
    hsp_part local;
    hsp_part remote;
    hsp_halo halo;
    hsp_pool patterns;

    /* For solves. */
    hsp_row_sizes row_sizes;
    int null_count;
    double *null_basis; /* the caller's null space: orthonormal vectors, one after another */

    /* Equal on all ranks. */
    int64_t version;  /* of the values and the null space */
    int halo_columns; /* the largest k so far */
    int rebuilds;
    bool multiplied; /* by the caller, over a queued transport */
    bool spoilt;     /* an update failed half way */

    hsp_recording *recordings;
    hsp_pool transposed;
    int transposed_columns;
    void *x_by_rows; /* copies of a column-major X and Y */
    void *y_by_rows;
    hsp_phases phases;
    const void *checked[2]; /* the last x and y found to be device pointers */
    char reason[HSP_REASON_SIZE];
    hsp_features features;
    double setup_seconds;
    hsp_report report;
};

/* Builds a part's block from `values`, in place of the one that it has. */
hsp_status hsp_part_build(hsp_matrix *matrix, hsp_part *part, const double *values);

/* Builds a part's wide block from the values of its own. */
hsp_status hsp_part_widen(hsp_part *part);

/* The matrix discards a graph that it has been told of before it moves any array. NCCL needs that
 * order, and needs all ranks to record anew together. */
void hsp_matrix_add_recording(hsp_matrix *matrix, hsp_recording *recording, hsp_graph *graph);
void hsp_matrix_discard_recording(hsp_matrix *matrix, hsp_recording *recording);
void hsp_matrix_discard_recordings(hsp_matrix *matrix);

/* Fails if the matrix has no valid values. */
hsp_status hsp_matrix_check_values(const hsp_matrix *matrix);

/* Sets this rank up for products of this k, layout and strides. It costs nothing the second time,
 * and is collective only for a k larger than any before. */
hsp_status hsp_matrix_reserve(hsp_matrix *matrix, const hsp_product *product);

/* Collective. Queues a reserved product, with the exchange hidden behind the local block. */
void hsp_matrix_apply(hsp_matrix *matrix, hsp_product product);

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
hsp_status hsp_check_operands(hsp_matrix *matrix, const hsp_operand *in, const hsp_operand *out);

/* Collective. Whether the precision held every value without overflow or underflow. If not, the
 * next function refuses them or finds them harmless, given this rank's values on the host. */
bool hsp_matrix_is_in_range(const hsp_matrix *matrix);
hsp_status hsp_matrix_check_range(const hsp_matrix *matrix, const double *values);

/* Sets the row sizes of a new matrix. The second function renews their survey after an update,
 * and after that the third makes sure that they are on the device. */
hsp_status hsp_matrix_measure_rows(hsp_matrix *matrix, const hsp_slab *slab);
hsp_status hsp_matrix_survey_rows(hsp_matrix *matrix);
hsp_status hsp_matrix_upload_row_sizes(hsp_matrix *matrix);

/* Collective. Queues the loop exact_residual for k packed columns, which must be reserved. */
void hsp_matrix_queue_exact_residual(hsp_matrix *matrix, int k, const void *b, const void *x,
                                     void *r, void *rounding);

/* Host doubles as a device array of the matrix's precision. The array is overwritten. */
void *hsp_matrix_upload(const hsp_matrix *matrix, hsp_pool *pool, double *values, int64_t count);

/* A device vector of numbers in [-1/2, 1/2), which depend only on the caller's numbering. */
hsp_status hsp_matrix_upload_noise(const hsp_matrix *matrix, hsp_pool *pool, void **noise);

/* Where the local block keeps the entries of its diagonal blocks (hsp_diagonal_blocks), which are
 * aligned to the global rows. That holds until the block is rebuilt. */
hsp_status hsp_matrix_find_blocks(const hsp_matrix *matrix, int size, hsp_pool *pool,
                                  hsp_slotted_values *found);

/* Queues a step on vectors that are distributed like the rows. */
void hsp_matrix_queue_step(const hsp_matrix *matrix, hsp_step_call call);

static inline bool hsp_is_single(const hsp_matrix *matrix) {
    return matrix->precision == HSP_F32;
}

static inline int64_t hsp_matrix_original_row(const hsp_matrix *matrix, int32_t row) {
    return matrix->original_rows ? matrix->original_rows[row] : matrix->first_row + row;
}

#endif
