/* A format turns one rank's CSR into a block on the device, in two stages. A plan says whether the
 * format fits and what it would cost, in memory proportional to the input. A build makes the index
 * arrays and says which value slot each entry reads; shared code does the rest. */
#ifndef HSP_FORMAT_FORMAT_H
#define HSP_FORMAT_FORMAT_H

#include "base/csr.h"
#include "base/options.h"
#include "kernels/loops/bsr.h"
#include "sparse/attributes.h"

/* Encodings that hold only for some values. */
enum {
    HSP_MIRRORED = 1, /* an entry and its transpose share a slot */
    HSP_REPEATED = 2  /* equal entries share a slot, or a slot is narrower than the precision */
};

/* What a block is made from. Only our two CSR formats get one with no entries. The block may use
 * the pattern and the row map for as long as it lives. */
typedef struct hsp_source {
    hsp_csr csr;
    const int32_t *row_map; /* the row of y for each row; NULL if the same. CSR formats only. */
    hsp_attributes attributes;
    hsp_block_shape shape; /* as in a split. If it has one, only bsr can take it. */
    int64_t first_row;     /* global */
    int64_t first_column;
    unsigned encodings; /* those allowed */
    hsp_precision precision;
    hsp_device *device;  /* that the block is to be fast on */
    hsp_device *builder; /* that has the arrays and runs the loops: the same, but for a survey */
    const hsp_options *options;
    bool has_locality; /* its rows are in that order, and so have no diagonals */
    bool competes; /* the cost model is to judge the plan, which may decline where that would err */
    bool may_estimate; /* the plan is wanted for its cost, which a sample may tell */
} hsp_source;

enum {
    HSP_VARIANT_SIZE = 320
};

typedef struct hsp_plan {
    const struct hsp_format *format;
    hsp_arena arena;
    hsp_pool scratch;
    hsp_csr csr; /* the source's, or its pattern on the host for a format that builds there */
    int32_t *host_slots; /* from the build of such a format; shared code uploads them */
    bool estimated;      /* from a sample, and so not fit to build */
    void *analysis;      /* the format's own, for its build */
    int64_t bytes;       /* on the device */
    int64_t padding;     /* positions that the kernel visits and that hold no entry */
    int64_t slots;       /* the size of the values, in elements */
    int64_t detours;     /* on a slower path: scatter points, coded values, or distant lines of x */
    int64_t fetches;     /* rows of X that it reads, if that is fewer than one per entry */
    int extra_launches;  /* per product, beyond the first */
    unsigned encodings;  /* those used */
    char variant[HSP_VARIANT_SIZE];
} hsp_plan;

/* One kernel launch. Those after the first add to y. */
typedef struct hsp_pass {
    hsp_kernel kernel;
    const void *layout;
    int64_t items;
} hsp_pass;

typedef struct hsp_block {
    const struct hsp_format *format;
    hsp_arena arena; /* holds the block and its layouts */
    hsp_pool pool;
    int64_t borrowed_bytes; /* of the source's arrays that products read */
    hsp_precision precision;
    unsigned encodings;
    char variant[HSP_VARIANT_SIZE];
    void *state; /* the format's own, if it needs more than its layouts */
    double compile_seconds;
    int kernel_changes; /* to faster ones, which a recorded graph does not get by itself */

    hsp_pass passes[3];
    int pass_count;
    int widest; /* the most columns that the passes take, if that is over 1 */
    double *dot_scratch;

    /* Unless x_order is NULL, the passes read a copy of those elements of x, in that order. */
    const int32_t *x_order;
    int32_t x_count;
    void *x_copy;

    bool narrowed; /* it is a copy in f32, with the slots of its original */
    int32_t entries;
    int64_t slot_count;
    void *values;   /* on the device, ready for the build to point at */
    int32_t *slots; /* there too, as hsp_refill defines them; NULL if entry i has slot i */
    int *flags;
    bool rounded; /* the last values' flags of these names */
    bool out_of_range;
} hsp_block;

/* What a format needs of the rows' numbering, to be fast. */
typedef enum hsp_format_need {
    HSP_NEEDS_NOTHING,
    HSP_NEEDS_DIAGONALS,
    HSP_NEEDS_LOCALITY
} hsp_format_need;

typedef struct hsp_format {
    const char *name;
    hsp_format_need needs;
    bool vendor;    /* a library's kernel, which multiplies its padding and ignores the stop flag */
    bool fuses;     /* its kernels for one column take a dot product and an epilogue */
    bool half;      /* stores f16 too */
    bool any_shape; /* its kernel takes any number of columns, with any strides */
    bool writes_rows_only; /* and not a column-major Y */
    bool compiles;         /* its fastest kernel is generated for the matrix */
    bool builds_on_host;   /* so its source has the pattern there, and no values */
    /* Declines with HSP_ERROR_DECLINED and a reason that names a format that fits. */
    hsp_status (*plan)(const hsp_source *source, hsp_plan *plan);
    /* Scratch memory comes from the plan. */
    hsp_status (*build)(const hsp_source *source, hsp_plan *plan, hsp_block *block);
    /* Optional. Readies a filled block for products of one shape. It precedes each product of
     * the caller's and each solve, so it must cost nothing the second time. */
    hsp_status (*prepare)(hsp_block *block, int k, bool column_major);
    /* Optional. Follows an update of the values. */
    hsp_status (*refresh)(hsp_block *block);
    /* Optional. Gives a block in f32, with the same slots as one in f64, the passes of that.
     * Returns false if they will not do. The copy may use the original's arrays for as long as it
     * lives. */
    bool (*narrow)(const hsp_block *original, hsp_block *copy);
    /* Optional. Frees what is in neither arena nor pool, also after a failed build. */
    void (*release)(hsp_block *block);
} hsp_format;

extern const hsp_format hsp_csr_adaptive_format;
extern const hsp_format hsp_bsr_format; /* which no option names */
extern const hsp_format hsp_cmrs_format;
extern const hsp_format hsp_hyb_format;
extern const hsp_format hsp_crsd_format;
extern const hsp_format hsp_packed_format;
extern const hsp_format hsp_tiled_format;
extern const hsp_format hsp_csr_binned_format;
extern const hsp_format hsp_clustered_format;
extern const hsp_format hsp_two_four_format;
extern const hsp_format hsp_cusparse_csr_format;
extern const hsp_format hsp_cusparse_coo_format;
extern const hsp_format hsp_cusparse_csc_format;
extern const hsp_format hsp_cusparse_sell_format;
extern const hsp_format hsp_cusparse_bsr_format;

/* By the index of the `format` option. The one after the last format is "tune", and gives NULL. */
const hsp_format *hsp_format_at(int index);
int hsp_format_index(const hsp_format *format);

/* Starts a plan and runs the format's. The caller releases the plan, also on failure. */
hsp_status hsp_format_plan(const hsp_format *format, const hsp_source *source, hsp_plan *plan);
void hsp_plan_release(hsp_plan *plan);

/* Whether a block comes from memory, and has rows that reach across much of x. A banded numbering
 * gains too little to repay the order for locality, and a graph with hubs has no locality to find.
 */
bool hsp_needs_ordering(const hsp_source *source);

/* Declines a plan whose value slots cannot be indexed, or are over `limit` times the entries. */
hsp_status hsp_check_padding(const hsp_source *source, const hsp_plan *plan, double limit);

static inline void hsp_block_add_pass(hsp_block *block, hsp_kernel kernel, const void *layout,
                                      int64_t items) {
    block->passes[block->pass_count++] = (hsp_pass){kernel, layout, items};
}

/* The first failure among the places that a build takes memory from. */
static inline hsp_status hsp_build_status(const hsp_plan *plan, const hsp_block *block) {
    return plan->arena.status     ? plan->arena.status
           : plan->scratch.status ? plan->scratch.status
           : block->arena.status  ? block->arena.status
                                  : block->pool.status;
}

#endif
