/* Smoothed aggregation (Vanek, Mandel and Brezina, 1996), on the device and over ranks.
 *
 * A hierarchy is a list of levels, each with a matrix A. The nodes of a level are grouped into
 * aggregates, which are the nodes of the next. The prolongator P takes a vector from there to here,
 * the restrictor R takes one back, and the coarser matrix is R A P. What those leave of an error,
 * the level's smoother damps. The last level is inverted, or else only smoothed.
 *
 * Set-up visits the levels in turn. A build makes their patterns and their values. A refresh takes
 * the same way for new values, and keeps the aggregates and all patterns. Some of those serve only
 * a refresh. A build frees them as long as there has been none, and the first finds them again.
 *
 * Unless they say otherwise, functions are collective, and agreed. */
#ifndef HSP_PRECOND_AMG_HIERARCHY_H
#define HSP_PRECOND_AMG_HIERARCHY_H

#include "distributed/shard.h"
#include "kernels/loops/amg/links.h"
#include "precond/ilu/ilu.h"

enum {
    HSP_INVERTED_ROWS = 160, /* the most on a level that is inverted */
    HSP_MOST_SLABS = 30,
    HSP_HIGHEST_DEGREE = 3 /* of a smoother, as the option table has it */
};

/* Sweeps of x += weight D (b - A x), each with a weight of its own. */
typedef struct hsp_smoother {
    hsp_ilu *ilu; /* unless NULL, its M^-1 takes the place of D */
    int degree;   /* the number of sweeps */
    bool by_sums; /* D is the inverse of the rows' absolute sums, and not of the diagonal */
    double bound; /* on the eigenvalues of A over its diagonal */
    void *inverses;
    hsp_step_constants *weights;
} hsp_smoother;

/* P = T - D F T, as kernels/loops/amg/prolongator.h defines it. */
typedef struct hsp_prolongator {
    const uint8_t *flags; /* of the entries of its matrix, which tell F */
    hsp_extension tentative;
    hsp_shard shard;
} hsp_prolongator;

/* The patterns on the way from one level's matrix to the next. */
typedef struct hsp_coarsening {
    const uint8_t *flags; /* from which the aggregates were made */
    const int32_t *roles;
    hsp_shard tentative;
    hsp_prolongator prolongator;
    /* R is the transpose of P, or, if A is not symmetric, of a prolongator for A's transpose. */
    hsp_transpose transposed;
    hsp_prolongator adjoint;
    hsp_transpose restrictor;
    hsp_extension extended_prolongator;
    hsp_shard product; /* A P */
    hsp_extension extended_product;
} hsp_coarsening;

/* On the device, for the cycle. */
typedef struct hsp_level_vectors {
    void *b;
    void *x;
    void *iterate; /* takes turns with x */
    void *residual;
} hsp_level_vectors;

typedef struct hsp_level {
    hsp_store store;         /* holds the level itself */
    struct hsp_level *finer; /* whose store has the pattern of this one's matrix */
    struct hsp_level *coarser;
    int depth;
    hsp_shard shard;         /* whose values last only for a visit */
    const uint8_t *thinning; /* flags of its entries */
    hsp_shard thinned;       /* with those that are kept */
    hsp_coarsening coarsening;

    /* Over all ranks. */
    int64_t rows;
    int64_t entries;
    int64_t cycled_entries;
    int32_t links; /* of a node, in the mean */
    int ranks;     /* that have rows */

    /* What the cycle uses. */
    hsp_operator *matrix; /* `own`, or the solver's; NULL on a level that is inverted */
    hsp_operator own;
    hsp_operator prolongator;
    hsp_operator restrictor;
    hsp_smoother smoother;
    double *inverse;
    hsp_level_vectors vectors;

    double setup_seconds;
    double cycle_seconds;
} hsp_level;

typedef enum hsp_amg_stage {
    HSP_STAGE_SURVEY,
    HSP_STAGE_AGGREGATES,
    HSP_STAGE_PROLONGATORS,
    HSP_STAGE_GALERKIN,
    HSP_STAGE_FORMATS,
    HSP_STAGE_SMOOTHERS,
    HSP_AMG_STAGES
} hsp_amg_stage;

/* What was assumed of the finest level's unknowns, and in the report's words why. */
typedef struct hsp_unknowns {
    int node_size;
    const char *nodes_from;
    int dimensions; /* of the coordinates in use; 0 for none */
    int mode_count;
    bool has_modes; /* other than the constant on scalars */
    const char *modes_from;
    int64_t version; /* of the matrix's modes */
} hsp_unknowns;

/* All but the times and the levels' arrays is equal on all ranks. */
typedef struct hsp_hierarchy {
    hsp_operator *matrix;
    const hsp_options *options;
    hsp_level *finest; /* NULL until it is built */
    hsp_unknowns unknowns;
    bool symmetric;
    hsp_precision precision;
    bool needs_f64;       /* a solve has failed without */
    bool gets_new_values; /* it has been refreshed, now or before a build */
    bool building;        /* and not refreshing */
    bool outdated;        /* it must be built again */
    bool frozen;          /* new values change nothing in it */
    bool moved;           /* the last set-up has moved a smoother's arrays */

    int builds;
    int refreshes;     /* since the last build */
    double fresh_pace; /* iterations per digit in the first solve after it; 0 until then */
    double clock;
    double stage_seconds[HSP_AMG_STAGES]; /* of the last set-up */
    int64_t timed_cycles;
} hsp_hierarchy;

typedef struct hsp_slabs {
    int count;
    int32_t step; /* the nodes of each but the last */
    hsp_cut cuts[HSP_MOST_SLABS + 1];
    double *buffer; /* for the values of one, on the finest level */
    int buffered;   /* which that is */
} hsp_slabs;

/* What set-up knows while it is on one level. */
typedef struct hsp_visit {
    hsp_hierarchy *hierarchy;
    hsp_level *level;
    const hsp_team *team;
    hsp_pool linking; /* holds links and labels, and is released as soon as they have served */
    hsp_pool scratch; /* holds the level's values, and the arrays below */
    hsp_slabs slabs;
    hsp_level_rows rows;
    hsp_level_survey survey; /* over all ranks */
    double *modes;           /* while T gets its values */
} hsp_visit;

static inline int32_t hsp_level_nodes(const hsp_level *level) {
    return level->shard.blocks.csr.rows;
}

static inline int32_t hsp_level_local_rows(const hsp_level *level) {
    return hsp_level_nodes(level) * level->shard.blocks.height;
}

/* Whether this rank's thinned matrix has a pattern of its own. */
static inline bool hsp_is_thinned(const hsp_level *level) {
    return level->thinning && level->thinned.blocks.csr.entries < level->shard.blocks.csr.entries;
}

/* The share of a row's reference that is rounding noise. */
static inline double hsp_negligible_share(const hsp_hierarchy *hierarchy) {
    return hsp_is_single(hierarchy->matrix) ? 0x1p-26 : 0x1p-44;
}

/* Agrees on whether the visit's and the level's memory have sufficed. */
static inline hsp_status hsp_visit_agree(const hsp_visit *visit) {
    const hsp_status status = visit->scratch.status ? visit->scratch.status : visit->linking.status;
    return hsp_agree(visit->team, status ? status : hsp_store_status(&visit->level->store));
}

/* Frees an array in a level's store that only a refresh would use again, if there has been none. */
#define HSP_FORGET(visit, owner, array)                                                            \
    ((array) = (visit)->hierarchy->gets_new_values                                                 \
                   ? (array)                                                                       \
                   : (hsp_pool_drop(&(owner)->store.pool, array), NULL))

/* ---- hierarchy.c ---- */

hsp_status hsp_hierarchy_build(hsp_hierarchy *hierarchy);
/* Gives up, and sets `outdated`, if the aggregates do not suit the new values. */
hsp_status hsp_hierarchy_refresh(hsp_hierarchy *hierarchy);
/* Not collective. Frees the levels. */
void hsp_hierarchy_release(hsp_hierarchy *hierarchy);

/* ---- unknowns.c ---- */

hsp_status hsp_choose_unknowns(hsp_hierarchy *hierarchy);
hsp_status hsp_make_finest_modes(hsp_visit *visit);

/* ---- slabs.c. Only those that say so are collective. ---- */

/* Collective, and agreed. */
hsp_status hsp_plan_slabs(hsp_visit *visit);
/* Queues the reading of its values, unless the level holds them. They last until the next call. */
hsp_bsr hsp_level_slab(hsp_visit *visit, int number);
/* For a pass over the level's matrix or its transpose, in one piece if that holds its values. The
 * slab starts as zeros. */
bool hsp_next_slab(hsp_visit *visit, const hsp_shard *a, hsp_bsr *slab);
/* Collective, and agreed. Gives the level all its values at once. */
hsp_status hsp_hold_values(hsp_visit *visit);
/* Undoes that, if they can be read again. */
void hsp_let_values_go(hsp_visit *visit);
/* For another matrix with the level's rows. */
hsp_status hsp_cut_into_slabs(const hsp_visit *visit, const hsp_csr *a, hsp_cut *cuts);
double *hsp_take_slab_buffer(const hsp_visit *visit, const hsp_bsr *a, const hsp_cut *cuts,
                             hsp_pool *pool);

/* ---- survey.c ---- */

/* Sets the visit's rows and its survey. */
hsp_status hsp_survey_level(hsp_visit *visit);
hsp_status hsp_probe_symmetry(hsp_visit *visit, bool *symmetric);
/* From below, of the level's matrix over its diagonal. The matrix must be symmetric. */
hsp_status hsp_estimate_largest_eigenvalue(hsp_visit *visit, double *estimate);
/* Roughly, of the level's matrix over the factors of its smoother. */
hsp_status hsp_estimate_spectral_radius(hsp_visit *visit, double *estimate);

/* ---- smoother.c ---- */

hsp_status hsp_set_up_smoother(hsp_visit *visit);

/* ---- links.c ---- */

/* The links of the level's matrix, or of its transpose. */
hsp_status hsp_weigh_links(hsp_visit *visit, const hsp_shard *a, hsp_links *links);
/* Those that coarsening follows: of A, or if that is not symmetric of A + A^T. */
hsp_status hsp_weigh_symmetric_links(hsp_visit *visit, hsp_links *links);
/* Makes the flags of a shard's links, in the level's store. */
hsp_status hsp_flag_links(hsp_visit *visit, const hsp_shard *a, const hsp_links *links,
                          const uint8_t **flags);
/* Whether new values have cut through aggregates. */
hsp_status hsp_find_staleness(hsp_visit *visit, bool *stale);

/* ---- aggregates.c ---- */

typedef struct hsp_aggregates {
    int64_t count;
    const int64_t *starts; /* of each rank's range, in the level's store */
    const int64_t *labels; /* of the rank's own nodes, on the device */
} hsp_aggregates;

hsp_status hsp_aggregate(hsp_visit *visit, hsp_aggregates *aggregates);

/* ---- tentative.c ---- */

hsp_status hsp_tentative_pattern(hsp_visit *visit, const hsp_aggregates *aggregates);
/* Unless T has them, or needs none. It also gives the next visit its modes. */
hsp_status hsp_tentative_values(hsp_visit *visit, hsp_visit *next);

/* ---- filter.c ---- */

/* The result shares the original's arrays if all entries are kept. */
hsp_status hsp_filter_pattern(const hsp_shard *a, const uint8_t *flags, hsp_pool *pool,
                              hsp_shard *filtered);
/* A Galerkin product has many tiny entries. The next product needs them, since they may be all that
 * couples one direction. The cycle's sweeps and residuals do not, so the level's own
 * operator gets a matrix without them. */
hsp_status hsp_store_thinned(hsp_visit *visit);

/* ---- prolongator.c ---- */

/* `a` is the level's matrix, or its transpose. The prolongator must have its flags. */
hsp_status hsp_prolongator_pattern(hsp_visit *visit, const hsp_shard *a,
                                   hsp_prolongator *prolongator);
hsp_status hsp_prolongator_values(hsp_visit *visit, const hsp_shard *a,
                                  hsp_prolongator *prolongator, double *values);

/* ---- transfers.c ---- */

/* Makes P and R, and the next level's references. That is the last use of the visit's rows. */
hsp_status hsp_make_transfers(hsp_visit *visit, hsp_visit *next);
/* Turns them into operators. */
hsp_status hsp_store_transfers(hsp_visit *visit);

/* ---- galerkin.c ---- */

hsp_status hsp_make_coarser_matrix(hsp_visit *visit, hsp_visit *next);

/* ---- operators.c ---- */

/* Gives an operator of the level the pattern of a shard in a build, and always its values. */
hsp_status hsp_level_store(hsp_visit *visit, const hsp_shard *shard, hsp_operator *matrix);
/* Sets the finest level's matrix: the solver's, or a copy of that. */
hsp_status hsp_store_finest(const hsp_hierarchy *hierarchy);

/* ---- coarsest.c ---- */

hsp_status hsp_invert_level(hsp_visit *visit);

/* ---- cycle.c ---- */

/* Readies the levels for k columns, with vectors from the pool. */
hsp_status hsp_cycle_reserve(hsp_hierarchy *hierarchy, int k, hsp_pool *pool);
/* The same for the operators alone, whose blocks a refresh may have rebuilt. */
hsp_status hsp_cycle_reserve_operators(hsp_hierarchy *hierarchy, int k);
/* Not agreed. Queues z = M^-1 r. If the cycle's precision is not the matrix's, z may be r. */
void hsp_cycle_queue(hsp_hierarchy *hierarchy, int k, const void *r, void *z, const int *stop);

/* ---- report.c ---- */

/* Not collective. Waits, and adds the time since the last call to a stage and to the level. */
void hsp_charge_stage(const hsp_visit *visit, hsp_amg_stage stage);
/* Not collective. Formats and times are this rank's. */
void hsp_hierarchy_report(const hsp_hierarchy *hierarchy, cJSON *report);

#endif
