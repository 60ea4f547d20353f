#include "cli/commands/outcome.h"

#include "cli/output/display.h"
#include "cli/output/progress.h"

#include <string.h>

static void monitor(void *user, int column, int64_t iteration, double norm) {
    (void)user;
    (void)column;
    progress_iteration(iteration, norm);
}

/* On a GPU, a monitor would make every iteration wait for the host. */
hsp_status follow_progress(session *run) {
    const bool wanted = progress_is_shown() && strcmp(json_text(run->result, "device"), "cpu") == 0;
    return hsp_solver_set_monitor(run->solver, wanted ? monitor : NULL, NULL);
}

void add_history(session *run) {
    int index = 0;
    cJSON *column;
    cJSON_ArrayForEach(column, json_item(run->result, "columns")) {
        int64_t count;
        const double *norms;
        if (hsp_solver_history(run->solver, index++, &count, &norms) == HSP_OK && count > 0) {
            cJSON_AddItemToObject(column, "history", cJSON_CreateDoubleArray(norms, (int)count));
        }
    }
}

static void show_outcome(FILE *out, const char *label, const cJSON *outcome) {
    const double iterations = json_number(outcome, "iterations");
    const bool converged = cJSON_IsTrue(json_item(outcome, "converged"));
    show(out, label, "%s%s%s after %s iteration%s, relative residual %.2e",
         converged ? "" : "NOT CONVERGED (", json_text(outcome, "reason"), converged ? "" : ")",
         as_count(iterations).text, plural(iterations), json_number(outcome, "residual"));
    if (json_item(outcome, "scaled_residual") != NULL) {
        show(out, "", "%.2e with the rows scaled to one size",
             json_number(outcome, "scaled_residual"));
    }
    if (json_item(outcome, "floor") != NULL) {
        show(out, "", "at the rounding floor, which is %.2e", json_number(outcome, "floor"));
    }
    if (!converged && json_number(outcome, "stray") > json_number(outcome, "residual") / 2) {
        show(out, "", "%.2e of b lies outside the matrix's range", json_number(outcome, "stray"));
    }
}

/* The first norm, the last, and a few at even steps between them. */
static void show_history(FILE *out, const cJSON *history) {
    const int last = cJSON_GetArraySize(history) - 1;
    const int step = last / 10 + 1;
    int iteration = 0;
    const cJSON *norm;
    cJSON_ArrayForEach(norm, history) {
        if (iteration % step == 0 || iteration == last) {
            show(out, iteration == 0 ? "history" : "", "%-7s %.2e", as_count(iteration).text,
                 norm->valuedouble);
        }
        iteration++;
    }
}

static void show_level(FILE *out, const cJSON *level, int depth) {
    char smoother[32] = "";
    if (json_item(level, "smoother") != NULL) {
        snprintf(smoother, sizeof smoother, "%s %g", json_text(level, "smoother"),
                 json_number(level, "degree"));
    }
    const cJSON *cycle = json_item(level, "cycle_seconds");
    show(out, "", "%5d %13s %14s %5g  %-12s  %-11s %9s %9s", depth,
         as_count(json_number(level, "rows")).text, as_count(json_number(level, "entries")).text,
         json_number(level, "ranks"), json_text(level, "format"), smoother,
         as_duration(json_number(level, "setup_seconds")).text,
         cycle ? as_duration(cycle->valuedouble).text : "-");
}

static void show_hierarchy(FILE *out, const cJSON *amg) {
    const double node_size = json_number(amg, "node_size");
    const double modes = json_number(amg, "modes");
    show(out, "multigrid", "%s, cycled in %s, with %.2f times the matrix's entries",
         cJSON_IsTrue(json_item(amg, "symmetric")) ? "symmetric" : "not symmetric",
         json_text(amg, "precision"), json_number(amg, "operator_complexity"));
    show(out, "", "nodes of %g row%s, from %s; %g mode%s, from %s", node_size, plural(node_size),
         json_text(amg, "nodes_from"), modes, plural(modes), json_text(amg, "modes_from"));
    show(out, "", "%5s %13s %14s %5s  %-12s  %-11s %9s %9s", "level", "rows", "entries", "ranks",
         "format", "smoother", "set-up", "cycle");
    int depth = 0;
    const cJSON *item;
    cJSON_ArrayForEach(item, json_item(amg, "levels")) {
        show_level(out, item, depth++);
    }
    const char *label = "stages";
    cJSON_ArrayForEach(item, json_item(amg, "setup_seconds")) {
        show(out, label, "%-13s %9s", item->string, as_duration(item->valuedouble).text);
        label = "";
    }
}

/* Why auto chose as it did, and before that whatever it gave up. */
static void show_solver(FILE *out, const cJSON *result) {
    const char *why = "";
    const cJSON *attempts = json_item(result, "attempts");
    const cJSON *attempt;
    cJSON_ArrayForEach(attempt, attempts) {
        const char *method = json_text(attempt, "method");
        const char *precond = json_text(attempt, "precond");
        const double iterations = json_number(attempt, "iterations");
        if (json_item(attempt, "refusal") != NULL) {
            show(out, "passed over", "%s with %s: %s", method, precond,
                 json_text(attempt, "refusal"));
            continue;
        }
        why = json_text(attempt, "why");
        if (cJSON_GetArraySize(attempts) > 1) {
            show(out, "tried", "%s with %s: %s after %s iteration%s", method, precond,
                 json_text(attempt, "reason"), as_count(iterations).text, plural(iterations));
        }
    }
    show(out, "solver", "%s, preconditioner %s, rtol %g", json_text(result, "method"),
         json_text(result, "precond"), json_number(result, "rtol"));
    show_reason(out, why);
}

void print_solve(const cJSON *result, FILE *out) {
    const char *origin = json_text(result, "rhs");
    const int k = (int)json_number(result, "k");
    show_setup(out, result);
    show_solver(out, result);
    if (json_item(result, "amg") != NULL) {
        show_hierarchy(out, json_item(result, "amg"));
    }
    if (strcmp(origin, "row-sums") == 0) {
        show(out, "b", "A times a vector of ones");
    } else {
        show(out, "b", "%d right-hand side%s %s", k, plural(k),
             strcmp(origin, "file") == 0 ? "from --rhs" : "that came with the matrix");
    }
    if (strcmp(json_text(result, "guess"), "source") == 0) {
        show(out, "guess", "the one that came with the matrix");
    }
    int number = 0;
    const cJSON *column;
    cJSON_ArrayForEach(column, json_item(result, "columns")) {
        show_history(out, json_item(column, "history"));
        if (k > 1) {
            char label[24];
            snprintf(label, sizeof label, "column %d", ++number);
            show_outcome(out, label, column);
        }
    }
    show_outcome(out, "result", result);
    if (json_item(result, "solution_error") != NULL) {
        show(out, "error", "%.2e relative to the known solution",
             json_number(result, "solution_error"));
    }
    show_ending(out, result, "solve");
}
