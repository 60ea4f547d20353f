/* Measuring a level's matrix: its rows, its symmetry and its largest eigenvalue. */
#include "kernels/steps/driver.h"
#include "kernels/steps/sweep.h"
#include "operator/probes.h"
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

typedef struct noisy_probe {
    hsp_probe probe;
    void *vectors[2]; /* which start as noise */
} noisy_probe;

static hsp_status start_probe(const hsp_visit *visit, hsp_operator *matrix, hsp_pool *scratch,
                              noisy_probe *made) {
    made->vectors[0] = hsp_operator_take_vector(matrix, scratch);
    made->vectors[1] = hsp_operator_take_vector(matrix, scratch);
    HSP_TRY(hsp_probe_open(&made->probe, matrix, scratch));
    for (int i = 0; i < HSP_COUNT(made->vectors); i++) {
        HSP_FOR(scratch->device, fill_noise, matrix->split.local.rows, .rows = visit->rows,
                .seed = hsp_mix(i + 1) + matrix->split.first_row, .single = hsp_is_single(matrix),
                .noise = made->vectors[i]);
    }
    return HSP_OK;
}

hsp_status hsp_probe_symmetry(hsp_visit *visit, bool *symmetric) {
    HSP_SCRATCH_POOL(scratch, visit->scratch.device);
    noisy_probe p;
    HSP_TRY(start_probe(visit, visit->hierarchy->matrix, &scratch, &p));
    *symmetric = hsp_probe_skew(&p.probe, p.vectors[0], p.vectors[1]) <= 1e-4;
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
static double advance(const hsp_probe *probe, const void *inverses, lanczos_operands operands,
                      double *form) {
    operands.a_q = probe->product;
    operands.d = inverses;
    hsp_operator_queue_step(probe->matrix, (hsp_step_call){HSP_STEP_WITH(lanczos, operands), .k = 1,
                                                           .new_sums = probe->sums});
    hsp_probe_multiply(probe, operands.next, operands.next, 1);
    double sums[2];
    hsp_probe_read(probe, 2, sums);
    *form = sums[1];
    return sqrt(sums[0]);
}

/* Lanczos's method. Each vector is kept as it comes out, with its norm beside it. The finest level
 * has no matrix for the cycle yet. */
hsp_status hsp_estimate_largest_eigenvalue(hsp_visit *visit, double *estimate) {
    HSP_SCRATCH_POOL(scratch, visit->scratch.device);
    noisy_probe p;
    hsp_operator *matrix =
        visit->level->depth > 0 ? visit->level->matrix : visit->hierarchy->matrix;
    const int32_t rows = hsp_level_local_rows(visit->level);
    void *inverses = hsp_operator_take_vector(matrix, &scratch);
    HSP_TRY(start_probe(visit, matrix, &scratch, &p));
    HSP_FOR(scratch.device, invert_rows, rows, .rows = visit->rows, .single = hsp_is_single(matrix),
            .inverses = inverses);
    scratch.device->ops->clear(scratch.device, p.probe.product,
                               rows * hsp_operator_element_size(matrix));
    const double sign = visit->survey.negative ? -1 : 1;
    tridiagonal t = {0};
    double form = 0;
    double norm = advance(
        &p.probe, inverses,
        (lanczos_operands){.next = p.vectors[0], .q = p.vectors[1], .of_earlier = 1}, &form);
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
        norm = t.beside[t.size] = advance(&p.probe, inverses, operands, &form);
    }
    *estimate = largest_eigenvalue(&t, fmin(hsp_value_of(visit->survey.gershgorin), 1e9));
    return HSP_OK;
}

static void substitute(const void *ilu, const void *r, void *z) {
    hsp_ilu_queue((hsp_ilu *)ilu, (hsp_ilu_call){.k = 1, .r = r, .z = z});
}

hsp_status hsp_estimate_spectral_radius(hsp_visit *visit, double *estimate) {
    hsp_ilu *ilu = visit->level->smoother.ilu;
    HSP_SCRATCH_POOL(scratch, visit->scratch.device);
    noisy_probe p;
    HSP_TRY(start_probe(visit, visit->level->matrix, &scratch, &p));
    HSP_TRY(hsp_ilu_reserve(ilu, 1));
    *estimate =
        hsp_probe_radius(&p.probe, substitute, ilu, p.vectors[0], p.vectors[0], POWER_STEPS);
    return HSP_OK;
}
