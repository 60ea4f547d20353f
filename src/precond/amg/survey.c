/* Measuring a level's matrix: its rows, its symmetry and its largest eigenvalue. */
#include "kernels/steps/driver.h"
#include "kernels/steps/sweep.h"
#include "precond/amg/hierarchy.h"

enum {
    HUB_FACTOR = 8, /* a hub has so many times the mean number of links */
    SHORTEST_HUB = 64,
    LANCZOS_STEPS = 10,
    POWER_STEPS = 10
};

static void count_level(hsp_level *level, const hsp_team *team) {
    const hsp_shard *a = &level->shard;
    level->rows = a->row_starts[team->size] * a->blocks.height;
    level->entries = level->cycled_entries = hsp_team_sum(team, hsp_bsr_values(&a->blocks));
    level->links = (int32_t)(level->entries / HSP_MAX(level->rows, 1) / a->blocks.height);
    level->ranks = 0;
    for (int rank = 0; rank < team->size; rank++) {
        level->ranks += a->row_starts[rank + 1] > a->row_starts[rank];
    }
}

/* On a level that only has to move onto one rank, every node stays by itself. */
static int32_t longest_ordinary_node(const hsp_level *level) {
    if (level->rows <= HSP_INVERTED_ROWS) {
        return 0;
    }
    return (int32_t)HSP_MAX(HUB_FACTOR * ((int64_t)level->links + 1), SHORTEST_HUB);
}

hsp_status hsp_survey_level(hsp_visit *visit) {
    hsp_level *level = visit->level;
    hsp_pool *scratch = &visit->scratch;
    hsp_level_rows *rows = &visit->rows;
    const int32_t count = hsp_level_local_rows(level);
    if (visit->hierarchy->building) {
        count_level(level, visit->team);
    }
    rows->diagonal = HSP_TAKE(scratch, double, count);
    rows->sums = HSP_TAKE(scratch, double, count);
    rows->references = level->depth == 0 ? HSP_TAKE(scratch, double, count) : rows->references;
    rows->roles = HSP_TAKE(scratch, int32_t, hsp_level_nodes(level));
    hsp_level_survey *survey = HSP_TAKE_ZEROS(scratch, hsp_level_survey, 1);
    HSP_TRY(hsp_visit_agree(visit));
    for (hsp_bsr slab = {0}; hsp_next_slab(visit, &level->shard, &slab);) {
        HSP_FOR_LANES(scratch->device, survey_nodes, slab.csr.rows, level->links, .a = slab,
                      .first_own = level->shard.columns.numbering.lower,
                      .longest = longest_ordinary_node(level),
                      .negligible = hsp_negligible_share(visit->hierarchy),
                      .finest = level->depth == 0, .rows = *rows, .survey = survey);
    }
    HSP_TRY(hsp_agree(visit->team, HSP_READ(scratch->device, &visit->survey, survey)));
    hsp_team_max_unsigned(visit->team, &visit->survey, sizeof *survey / sizeof(uint64_t));
    return HSP_OK;
}

/* A few vectors for products with an operator, which start as noise. */
typedef struct probe {
    hsp_operator *matrix;
    void *vectors[3];
    void *inverses; /* of its diagonal, for Lanczos's method */
    double *sums;
} probe;

static hsp_status start_probe(const hsp_visit *visit, hsp_operator *matrix, hsp_pool *scratch,
                              probe *made) {
    const int32_t rows = hsp_level_local_rows(visit->level);
    const hsp_product vector = {.k = 1, .x_stride = 1, .y_stride = 1};
    *made = (probe){matrix, .sums = HSP_TAKE_ZEROS(scratch, double, HSP_STEP_SUMS)};
    for (int i = 0; i < HSP_COUNT(made->vectors); i++) {
        made->vectors[i] = hsp_pool_take(scratch, rows, hsp_operator_element_size(matrix));
    }
    HSP_TRY(hsp_agree(visit->team, scratch->status));
    HSP_TRY(hsp_agree(visit->team, hsp_operator_reserve(matrix, &vector)));
    for (int i = 0; i < HSP_COUNT(made->vectors); i++) {
        HSP_FOR(scratch->device, fill_noise, rows, .rows = visit->rows,
                .seed = hsp_mix(i + 1) + matrix->split.first_row, .single = hsp_is_single(matrix),
                .noise = made->vectors[i]);
    }
    return HSP_OK;
}

/* Over all ranks. */
static void read_sums(const probe *p, double sums[2]) {
    hsp_context *context = p->matrix->context;
    sums[0] = sums[1] = 0;
    hsp_device_read(context->device, sums, p->sums, 2 * sizeof *sums);
    hsp_team_reduce(&context->team, sums, 2, MPI_DOUBLE, MPI_SUM);
}

/* Queues w . A x as one of the two sums, and leaves A x in the last vector. */
static void queue_form(const probe *p, const void *w, const void *x, int sum) {
    hsp_operator_apply(p->matrix, (hsp_product){.alpha = 1,
                                                .x = x,
                                                .y = p->vectors[2],
                                                .w = w,
                                                .dot.sums = p->sums + sum,
                                                .k = 1,
                                                .x_stride = 1,
                                                .y_stride = 1});
}

/* For noise u and v, u . A v - v . A u is about the root of the rows times the relative size of A's
 * skew part. */
hsp_status hsp_probe_symmetry(hsp_visit *visit, bool *symmetric) {
    HSP_SCRATCH_POOL(scratch, visit->scratch.device);
    probe p;
    HSP_TRY(start_probe(visit, visit->hierarchy->matrix, &scratch, &p));
    double forms[2];
    queue_form(&p, p.vectors[0], p.vectors[1], 0);
    queue_form(&p, p.vectors[1], p.vectors[0], 1);
    read_sums(&p, forms);
    *symmetric = fabs(forms[0] - forms[1]) <= 1e-4 * sqrt((double)visit->level->rows);
    return HSP_OK;
}

typedef struct tridiagonal {
    int size;
    double diagonal[LANCZOS_STEPS];
    double beside[LANCZOS_STEPS + 1]; /* to the left of each diagonal entry */
} tridiagonal;

/* By bisection: a shift lies above all eigenvalues if every pivot of T - shift I is negative. */
static double largest_eigenvalue(const tridiagonal *t, double high) {
    double low = 0;
    for (int step = 0; step < 60; step++) {
        const double shift = (low + high) / 2;
        double pivot = -1;
        for (int i = 0; i < t->size && pivot < 0; i++) {
            pivot = t->diagonal[i] - shift - t->beside[i] * t->beside[i] / pivot;
        }
        *(pivot < 0 ? &high : &low) = shift;
    }
    return high;
}

/* Makes the next vector q. Returns its norm, and sets the form q . A q. */
static double advance(const probe *p, lanczos_operands operands, double *form) {
    operands.a_q = p->vectors[2];
    operands.d = p->inverses;
    hsp_operator_queue_step(
        p->matrix, (hsp_step_call){HSP_STEP_WITH(lanczos, operands), .k = 1, .new_sums = p->sums});
    queue_form(p, operands.next, operands.next, 1);
    double sums[2];
    read_sums(p, sums);
    *form = sums[1];
    return sqrt(sums[0]);
}

/* Lanczos's method. Each vector is kept as it comes out, with its norm beside it. The finest level
 * has no matrix for the cycle yet. */
hsp_status hsp_estimate_largest_eigenvalue(hsp_visit *visit, double *estimate) {
    HSP_SCRATCH_POOL(scratch, visit->scratch.device);
    probe p;
    hsp_operator *matrix =
        visit->level->depth > 0 ? visit->level->matrix : visit->hierarchy->matrix;
    const int32_t rows = hsp_level_local_rows(visit->level);
    void *inverses = hsp_pool_take(&scratch, rows, hsp_operator_element_size(matrix));
    HSP_TRY(start_probe(visit, matrix, &scratch, &p));
    HSP_FOR(scratch.device, invert_rows, rows, .rows = visit->rows, .single = hsp_is_single(matrix),
            .inverses = inverses);
    p.inverses = inverses;
    const double sign = visit->survey.negative ? -1 : 1;
    tridiagonal t = {0};
    double form = 0;
    double norm = advance(
        &p, (lanczos_operands){.next = p.vectors[0], .q = p.vectors[1], .of_earlier = 1}, &form);
    for (double earlier_norm = 1; norm > 1e-5;) {
        const int step = t.size++;
        t.diagonal[step] = sign * form / (norm * norm);
        if (t.size == LANCZOS_STEPS) {
            break;
        }
        void *next = p.vectors[t.size % 2];
        const lanczos_operands operands = {.next = next,
                                           .q = p.vectors[step % 2],
                                           .of_product = 1 / norm,
                                           .of_q = -t.diagonal[step] / norm,
                                           .of_earlier = -t.beside[step] / earlier_norm};
        earlier_norm = norm;
        norm = t.beside[t.size] = advance(&p, operands, &form);
    }
    *estimate = largest_eigenvalue(&t, fmin(hsp_value_of(visit->survey.gershgorin), 1e9));
    return HSP_OK;
}

/* The power method. */
hsp_status hsp_estimate_spectral_radius(hsp_visit *visit, double *estimate) {
    hsp_ilu *ilu = visit->level->smoother.ilu;
    HSP_SCRATCH_POOL(scratch, visit->scratch.device);
    probe p;
    HSP_TRY(start_probe(visit, visit->level->matrix, &scratch, &p));
    HSP_TRY(hsp_ilu_reserve(ilu, 1));
    void *v = p.vectors[0];
    double length = 1;
    for (int step = 0; step < POWER_STEPS && length > 0; step++) {
        hsp_operator_apply(p.matrix, (hsp_product){.alpha = 1 / length,
                                                   .x = v,
                                                   .y = p.vectors[1],
                                                   .k = 1,
                                                   .x_stride = 1,
                                                   .y_stride = 1});
        hsp_ilu_queue(ilu, (hsp_ilu_call){.k = 1, .r = p.vectors[1], .z = v});
        hsp_operator_queue_step(
            p.matrix, (hsp_step_call){HSP_STEP_ON(square, .x = v), .k = 1, .new_sums = p.sums});
        double sums[2];
        read_sums(&p, sums);
        length = sqrt(sums[0]);
    }
    *estimate = length;
    return HSP_OK;
}
