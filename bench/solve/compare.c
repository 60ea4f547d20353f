/* Times set-up and a solve of hypre in each of its configurations, and of ours with each format.
 *
 * After a run that warms the process, a first round runs every entrant once. Then ours, and those
 * of hypre's configurations that came near its best, take turns in the timed rounds, so that a
 * change in the machine's load falls on all alike. Every x is checked. */
#include "contestants.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

const int default_repeats = 9;

/* How far behind hypre's best a configuration may be in the first round, and still be timed. */
static const double near_best = 1.25;

enum {
    OURS = -1 /* in place of a configuration */
};

typedef struct entrant {
    const char *name;
    int configuration;
    cJSON *result;
    bool sound; /* it has reached the tolerance each time so far */
    bool finalist;
    double residual;
    attempt first;
    attempt *timed; /* one for each round */
} entrant;

typedef struct contest {
    comparison *self;
    linear_system system;
    rival *hypre;
    int count;
    entrant *entrants;
} contest;

static void enter(contest *all, const char *source, const char *name, int configuration) {
    cJSON *result = add_result(all->self, source, "solve", name);
    const hsp_rows *rows = all->system.rows;
    cJSON_AddNumberToObject(result, "rows", (double)hsp_rows_global_size(rows, HSP_AXIS_ROWS));
    cJSON_AddNumberToObject(result, "nnz", (double)hsp_rows_global_entries(rows));
    if (configuration != OURS) {
        cJSON_AddStringToObject(result, "method", all->system.symmetric ? "cg" : "bicgstab");
    }
    all->entrants[all->count++] = (entrant){.name = name,
                                            .configuration = configuration,
                                            .result = result,
                                            .sound = true,
                                            .timed = allocate(all->self->repeats, sizeof(attempt))};
}

static void enter_all(contest *all, const char *source) {
    int configurations = 0;
    while (rival_configuration(configurations) != NULL) {
        configurations++;
    }
    all->entrants = allocate(configurations + all->self->format_count, sizeof(entrant));
    for (int i = 0; i < configurations; i++) {
        if (rival_suits(all->hypre, i)) {
            enter(all, source, rival_configuration(i), i);
        }
    }
    for (int i = 0; i < all->self->format_count; i++) {
        enter(all, source, all->self->formats[i], OURS);
    }
}

/* That one of hypre's configurations does not converge is no fault of the run, but ours must. */
static void run(contest *all, entrant *who, bool timed, attempt *made) {
    const bool ours = who->configuration == OURS;
    system_clear_x(&all->system);
    if (!ours) {
        *made = run_rival(all->hypre, who->configuration, timed);
    } else if (!run_ours(&all->system, who->name, timed, made, timed ? NULL : who->result)) {
        cJSON_AddStringToObject(who->result, "declined", hsp_last_error());
        who->sound = false;
        return;
    }
    who->residual = system_residual(&all->system);
    who->sound = who->residual <= TOLERANCE;
    if (!who->sound) {
        char text[96];
        snprintf(text, sizeof text, "the residual is %.3g after %ld iterations", who->residual,
                 (long)made->iterations);
        cJSON_AddStringToObject(who->result, ours ? "failed" : "declined", text);
    }
}

/* A configuration may be the best with its set-up, or for a solve alone. */
static void choose_finalists(contest *all) {
    double best_total = INFINITY;
    double best_solve = INFINITY;
    for (const entrant *who = all->entrants; who < all->entrants + all->count; who++) {
        if (who->sound && who->configuration != OURS) {
            best_total = fmin(best_total, who->first.setup + who->first.solve);
            best_solve = fmin(best_solve, who->first.solve);
        }
    }
    for (entrant *who = all->entrants; who < all->entrants + all->count; who++) {
        who->finalist = who->configuration == OURS ||
                        who->first.setup + who->first.solve <= near_best * best_total ||
                        who->first.solve <= near_best * best_solve;
    }
}

static attempt median_attempt(const attempt *timed, int rounds) {
    double *setups = allocate(5 * (int64_t)rounds, sizeof *setups);
    double *solves = setups + rounds;
    double *seconds_again = solves + rounds;
    double *first_updates = seconds_again + rounds;
    double *updates = first_updates + rounds;
    for (int round = 0; round < rounds; round++) {
        setups[round] = timed[round].setup;
        solves[round] = timed[round].solve;
        seconds_again[round] = timed[round].again;
        first_updates[round] = timed[round].first_update;
        updates[round] = timed[round].update;
    }
    const attempt middle = {median(setups, rounds),        median(solves, rounds),
                            median(seconds_again, rounds), median(first_updates, rounds),
                            median(updates, rounds),       timed[0].iterations};
    free(setups);
    return middle;
}

static void add_figures(const entrant *who, int rounds) {
    const attempt found = who->finalist ? median_attempt(who->timed, rounds) : who->first;
    cJSON_AddNumberToObject(who->result, "rounds", who->finalist ? rounds : 0);
    cJSON_AddNumberToObject(who->result, "iterations", (double)found.iterations);
    cJSON_AddNumberToObject(who->result, "residual", who->residual);
    cJSON_AddNumberToObject(who->result, "setup_ms", 1e3 * found.setup);
    cJSON_AddNumberToObject(who->result, "solve_ms", 1e3 * found.solve);
    if (who->finalist) {
        cJSON_AddNumberToObject(who->result, "again_ms", 1e3 * found.again);
    }
    if (who->configuration == OURS) {
        cJSON_AddNumberToObject(who->result, "first_update_ms", 1e3 * found.first_update);
        cJSON_AddNumberToObject(who->result, "update_ms", 1e3 * found.update);
    }
    cJSON_AddNumberToObject(who->result, "time_us", 1e6 * (found.setup + found.solve));
}

void compare_on_source(comparison *self, const char *source) {
    contest all = {.self = self, .system = system_create(self, source)};
    all.hypre = rival_create(&all.system);
    enter_all(&all, source);
    entrant *const end = all.entrants + all.count;
    run_rival(all.hypre, 0, false);
    for (entrant *who = all.entrants; who < end; who++) {
        run(&all, who, false, &who->first);
    }
    choose_finalists(&all);
    for (int round = 0; round < self->repeats; round++) {
        for (entrant *who = all.entrants; who < end; who++) {
            if (who->sound && who->finalist) {
                run(&all, who, true, &who->timed[round]);
            }
        }
    }
    for (entrant *who = all.entrants; who < end; who++) {
        if (who->sound) {
            add_figures(who, self->repeats);
        }
        free(who->timed);
    }
    free(all.entrants);
    rival_destroy(all.hypre);
    system_destroy(&all.system);
}
