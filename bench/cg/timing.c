#include "timing.h"

#include <stdio.h>
#include <stdlib.h>

/* Both end a chunk of our solver's queued iterations, so that no idle iteration counts. */
enum {
    SHORT_SOLVE = 16,
    LONG_SOLVE = 48
};

/* Either kind of solve waits for its device, so the wall clock sees all of it. */
static double time_solve(const contestant *who, int iterations) {
    if (who->solver) {
        char options[48];
        snprintf(options, sizeof options, "keep=last max-iterations=%d", iterations);
        require(hsp_solver_set_options(who->solver, options));
    }
    const double start = start_clock();
    if (who->solver) {
        const hsp_status status = hsp_solve(who->solver, who->b, who->x);
        require(status == HSP_NOT_CONVERGED ? HSP_OK : status);
    } else {
        baseline_solve(who->baseline, iterations);
    }
    return seconds_since(start);
}

static double residual_after(const contestant *who, int iterations) {
    time_solve(who, iterations);
    return who->solver ? hsp_solver_residual(who->solver) : baseline_residual(who->baseline);
}

outcome time_iteration(const contestant *who, int pairs) {
    /* These two solves are also the warm-up. */
    outcome found;
    found.short_residual = residual_after(who, SHORT_SOLVE);
    found.long_residual = residual_after(who, LONG_SOLVE);
    found.stopped_early = who->solver && hsp_solver_iterations(who->solver) != LONG_SOLVE;

    double *differences = allocate(pairs, sizeof *differences);
    for (int pair = 0; pair < pairs; pair++) {
        const double short_seconds = time_solve(who, SHORT_SOLVE);
        differences[pair] = time_solve(who, LONG_SOLVE) - short_seconds;
    }
    found.seconds = median(differences, pairs) / (LONG_SOLVE - SHORT_SOLVE);
    free(differences);
    return found;
}
