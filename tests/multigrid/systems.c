#include "multigrid/systems.h"

#include <cjson/cJSON.h>
#include <stdlib.h>

static double cell(conductivity *of_cell, const int at[3]) {
    return of_cell ? of_cell(at[0], at[1], at[2]) : 1;
}

sample diffusion(int n, boundary edge, conductivity *of_cell) {
    sample a = {.name = "diffusion", .rows = n * n * n, .width = n * n * n};
    const int strides[3] = {1, n, n * n};
    for (int point = 0; point < a.rows; point++) {
        const int at[3] = {point % n, point / n % n, point / n / n};
        const double own = cell(of_cell, at);
        double diagonal = 0;
        for (int face = 0; face < 6; face++) {
            const int axis = face / 2;
            const int step = face % 2 ? 1 : -1;
            int next[3] = {at[0], at[1], at[2]};
            next[axis] += step;
            if (next[axis] < 0 || next[axis] == n) {
                diagonal += edge == ELIMINATED ? own : 0;
                continue;
            }
            const double weight = 2 / (1 / own + 1 / cell(of_cell, next));
            add_entry(&a, point, point + step * strides[axis], -weight);
            diagonal += weight;
        }
        add_entry(&a, point, point, diagonal);
    }
    return a;
}

bool is_outermost(int n, int point) {
    const int at[3] = {point % n, point / n % n, point / n / n};
    return at[0] % (n - 1) == 0 || at[1] % (n - 1) == 0 || at[2] % (n - 1) == 0;
}

typedef struct line_entry {
    double stiffness;
    double mass;
} line_entry;

/* Between two points of a line of unit elements. */
static line_entry along_line(int order, int i, int j) {
    static const double stiffness[2][3][3] = {{{3, -3}, {-3, 3}},
                                              {{7, -8, 1}, {-8, 16, -8}, {1, -8, 7}}};
    static const double mass[2][3][3] = {{{10, 5}, {5, 10}}, {{4, 2, -1}, {2, 16, 2}, {-1, 2, 4}}};
    line_entry sum = {0, 0};
    for (int first = (i - 1) / order * order; first <= i; first += order) {
        if (j >= first && j <= first + order) {
            sum.stiffness += stiffness[order - 1][i - first][j - first] / 3;
            sum.mass += mass[order - 1][i - first][j - first] / 30;
        }
    }
    return sum;
}

sample bricks(int n, int order, double height) {
    const int side = n * order - 1;
    const int reach = 2 * order + 1;
    sample a = {.name = "bricks", .rows = side * side * side, .width = side * side * side};
    for (int row = 0; row < a.rows; row++) {
        const int at[3] = {row % side, row / side % side, row / side / side};
        for (int offset = 0; offset < reach * reach * reach; offset++) {
            const int to[3] = {at[0] + offset % reach - order,
                               at[1] + offset / reach % reach - order,
                               at[2] + offset / reach / reach - order};
            line_entry along[3];
            bool linked = true;
            for (int axis = 0; axis < 3; axis++) {
                along[axis] = along_line(order, at[axis] + 1, to[axis] + 1);
                linked = linked && to[axis] >= 0 && to[axis] < side && along[axis].mass != 0;
            }
            const double flat =
                along[0].stiffness * along[1].mass + along[0].mass * along[1].stiffness;
            const double upright = along[0].mass * along[1].mass * along[2].stiffness;
            if (linked) {
                add_entry(&a, row, to[0] + side * (to[1] + side * to[2]),
                          height * flat * along[2].mass + upright / height);
            }
        }
    }
    return a;
}

void append_sample(sample *a, sample more) {
    for (int i = 0; i < more.count; i++) {
        add_entry(a, a->rows + more.row[i], a->rows + more.column[i], more.value[i]);
    }
    a->rows = a->width = a->rows + more.rows;
    free_sample(&more);
}

sample rearranged(const sample *a, const int *places) {
    sample made = {.name = a->name};
    int *sources = checked_array(a->rows, sizeof *sources);
    int *firsts = checked_array(a->rows + 1, sizeof *firsts);
    for (int row = 0; row < a->rows; row++) {
        if (places[row] >= 0) {
            sources[places[row]] = row;
            made.width = ++made.rows;
        }
    }
    for (int i = 0; i < a->count; i++) {
        firsts[a->row[i] + 1] = i + 1;
    }
    for (int row = 0; row < made.rows; row++) {
        for (int i = firsts[sources[row]]; i < firsts[sources[row] + 1]; i++) {
            if (places[a->column[i]] >= 0) {
                add_entry(&made, row, places[a->column[i]], a->value[i]);
            }
        }
    }
    free(sources);
    free(firsts);
    return made;
}

int solve_again(problem *p) {
    assert_ok(solve(p));
    return (int)hsp_solver_iterations(p->solver);
}

double *solve_multiples(const problem *p, int k) {
    const subject *s = &p->subject;
    double *b = checked_array((size_t)k * s->rows, sizeof *b);
    double *x = checked_array((size_t)k * s->rows, sizeof *x);
    for (int i = 0; i < k * s->rows; i++) {
        b[i] = (i % k + 1) * p->b[s->first_row + i / k];
    }
    assert_ok(hsp_solve_many(p->solver, HSP_ROW_MAJOR, k, b, k, x, k));
    free(b);
    return x;
}

int open_and_solve(problem *p, sample a, const char *options) {
    open_problem(p, a, NULL, text("precond=amg %s", options));
    return solve_again(p);
}

int count_iterations(sample a, const char *options) {
    problem p;
    const int count = open_and_solve(&p, a, options);
    close_problem(&p);
    return count;
}

void change_values(problem *p, sample a) {
    assert_int_equal(a.count, p->sample.count);
    free_sample(&p->sample);
    p->sample = a;
    assert_ok(hsp_matrix_set_values(p->subject.matrix, a.value + p->subject.first_entry));
}

double *precondition(const problem *p, const double *r) {
    const subject *s = &p->subject;
    void *given = to_device(s, r + s->first_row, s->rows);
    void *z = to_device(s, NULL, s->rows);
    assert_ok(hsp_solver_precondition(p->solver, given, z));
    double *whole = checked_array(p->sample.rows, sizeof *whole);
    gather_rows(s, from_device(s, z, s->rows), 1, whole);
    hsp_free(world.context, given);
    hsp_free(world.context, z);
    return whole;
}

static cJSON *parse_amg(hsp_solver *solver) {
    const char *json;
    assert_ok(hsp_solver_report(solver, &json));
    cJSON *report = cJSON_Parse(json);
    cJSON *amg = cJSON_DetachItemFromObject(report, "amg");
    cJSON_Delete(report);
    assert_non_null(amg);
    return amg;
}

static double take_number(cJSON *amg, const cJSON *item) {
    assert_true(cJSON_IsNumber(item) || cJSON_IsBool(item));
    const double number = cJSON_IsBool(item) ? cJSON_IsTrue(item) : cJSON_GetNumberValue(item);
    cJSON_Delete(amg);
    return number;
}

double amg_number(hsp_solver *solver, const char *key) {
    cJSON *amg = parse_amg(solver);
    return take_number(amg, cJSON_GetObjectItem(amg, key));
}

const char *amg_text(hsp_solver *solver, const char *key) {
    cJSON *amg = parse_amg(solver);
    const char *value = cJSON_GetStringValue(cJSON_GetObjectItem(amg, key));
    const char *copy = text("%s", value ? value : "(missing)");
    cJSON_Delete(amg);
    return copy;
}

int level_count(hsp_solver *solver) {
    cJSON *amg = parse_amg(solver);
    const int count = cJSON_GetArraySize(cJSON_GetObjectItem(amg, "levels"));
    cJSON_Delete(amg);
    return count;
}

double level_number(hsp_solver *solver, int level, const char *key) {
    cJSON *amg = parse_amg(solver);
    const cJSON *object = cJSON_GetArrayItem(cJSON_GetObjectItem(amg, "levels"), level);
    return take_number(amg, cJSON_GetObjectItem(object, key));
}
