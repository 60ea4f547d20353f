/* A property test: on seeded random systems that are badly scaled, nearly singular or singular,
 * every verdict agrees with exact arithmetic on the caller's unrounded inputs. */
#include "support/exact.h"
#include "support/problem.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    SEEDS = 400,
    MOST_ROWS = 24
};

typedef struct dice {
    uint64_t seed;
    uint64_t throws;
} dice;

static double uniform(dice *d) {
    return noise(d->seed, d->throws++);
}

static int one_of(dice *d, int count) {
    return (int)(uniform(d) * count);
}

static double within_decades(dice *d, double decades) {
    return pow(10, decades * (2 * uniform(d) - 1));
}

/* A weighted graph's Laplacian, which is singular, in one piece or several. */
static void add_links(dice *d, int n, bool symmetric, double *values) {
    const double contrast = 2 * one_of(d, 3);
    const int cut = one_of(d, 4) == 0 ? n / 2 : 0;
    for (int link = 0; link < 2 * n; link++) {
        const int i = link < n ? link : one_of(d, n);
        const int j = link < n ? link + 1 : one_of(d, n);
        if (j < n && i != j && (i < cut) == (j < cut)) {
            const double forth = within_decades(d, contrast);
            const double back = symmetric ? forth : forth * within_decades(d, 0.5);
            values[i * n + i] += forth;
            values[i * n + j] -= forth;
            values[j * n + j] += back;
            values[j * n + i] -= back;
        }
    }
}

static sample random_system(dice *d, bool symmetric, double decades) {
    double values[MOST_ROWS * MOST_ROWS] = {0};
    const int n = 4 + one_of(d, MOST_ROWS - 3);
    add_links(d, n, symmetric, values);
    /* Two rows are tied down: not at all, barely, firmly, or by a penalty. */
    const double tie =
        (const double[]){0, pow(10, -17 * uniform(d)), 1, pow(10, decades)}[one_of(d, 4)];
    values[0] *= 1 + tie;
    values[n * n - 1] *= 1 + tie;
    const double spread = one_of(d, 2) ? 0 : decades * uniform(d) / 4;
    for (int i = 0; i < n; i++) {
        const double row_scale = within_decades(d, spread);
        const double column_scale = symmetric ? row_scale : within_decades(d, spread / 2);
        for (int j = 0; j < n; j++) {
            values[i * n + j] *= row_scale;
            values[j * n + i] *= column_scale;
        }
    }
    return dense_sample(n, values);
}

/* b is noise, or A times noise and so consistent up to rounding. */
static void set_rhs(dice *d, problem *p, double decades) {
    const sample *a = &p->sample;
    const bool consistent = one_of(d, 2);
    const double size = within_decades(d, decades / 4);
    for (int row = 0; row < a->rows; row++) {
        p->b[row] = consistent ? 0 : size * (uniform(d) - 0.5);
    }
    for (int i = 0; consistent && i < a->count; i++) {
        p->b[a->row[i]] += a->value[i] * noise(d->seed + 1, a->column[i]);
    }
}

/* Returns whether it converged. solve() has compared the reported residual with the exact one. */
static bool check_seed(uint64_t seed, bool automatic) {
    dice d = {seed, 0};
    const bool single = one_of(&d, 3) == 0;
    const double decades = single ? 12 : 40;
    const char *method = solver_choice("method", one_of(&d, 6));
    const bool symmetric = one_of(&d, 2) || !(strstr(method, "gmres") || strstr(method, "stab"));
    const bool strict = one_of(&d, 2);
    const double rtol = strict   ? pow(10, -2 - (single ? 6 : 14) * uniform(&d))
                        : single ? 1e-5
                                 : 1e-8;
    problem p;
    open_problem(&p, random_system(&d, symmetric, decades), single ? "precision=f32" : NULL,
                 text("method=%s precond=%s rtol=%s %s", method, one_of(&d, 3) ? "jacobi" : "none",
                      strict ? text("%.17g", rtol) : "auto",
                      automatic ? "method=auto precond=auto" : ""));
    set_rhs(&d, &p, decades);
    const hsp_status status = solve(&p);
    const exact_residuals exact = exact_residual(&p.sample, p.b, p.x, 1, 0);
    const char *json;
    assert_ok(hsp_solver_report(p.solver, &json));
    const double allowed = status != HSP_OK                       ? INFINITY
                           : !strict && strstr(json, "\"floor\"") ? 100 * rtol
                                                                  : 3 * rtol;
    const bool sound = (status == HSP_OK || status == HSP_NOT_CONVERGED) &&
                       exact.plain <= 1 + 1e-6 && exact.plain <= allowed &&
                       exact.scaled <= allowed &&
                       strcmp(hsp_solver_reason(p.solver), "iteration-limit") != 0;
    if (!sound) {
        fprintf(stderr, "seed %d: %g and %g with %s\n", (int)seed, exact.plain, exact.scaled, json);
    }
    assert_true(sound);
    assert_false(strstr(json, "\"floor\"") &&
                 strcmp(hsp_solver_reason(p.solver), "not-finite") == 0);
    close_problem(&p);
    return status == HSP_OK;
}

TEST(verdicts_agree_with_exact_arithmetic) {
    const char *asked = getenv("HSP_TEST_SEEDS");
    const long seeds = asked ? strtol(asked, NULL, 10) : SEEDS / world.ranks;
    int tried = 0;
    int converged = 0;
    int converged_with_auto = 0;
    for (int seed = 0; seed < seeds; seed++) {
        if (!passed_over()) {
            tried++;
            converged += check_seed(2 * (uint64_t)seed, false);
            converged_with_auto += check_seed(2 * (uint64_t)seed, true);
        }
    }
    /* Neither never nor always converging may pass. */
    assert_in_range(converged, tried / 3, tried - tried / 10);
    assert_in_range(converged_with_auto, converged - tried / 50, tried - 1);
}

/* Here BiCGStab overflows after it has reached the floor. */
TEST(sound_inputs_are_not_blamed_for_a_method_s_nan) {
    check_seed(6880, true);
}

TEST_MAIN(cmocka_unit_test(verdicts_agree_with_exact_arithmetic),
          cmocka_unit_test(sound_inputs_are_not_blamed_for_a_method_s_nan))
