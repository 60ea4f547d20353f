#include "ilu/textbook.h"

#include <stdlib.h>

enum {
    MOST_ROWS = 400
};

typedef struct dense_system {
    bool linked[MOST_ROWS][MOST_ROWS]; /* nodes */
    long double a[MOST_ROWS][MOST_ROWS];
    int colours[MOST_ROWS]; /* of the nodes; -1 outside the subdomain */
    int order[MOST_ROWS];   /* the subdomain's rows */
    int count;
} dense_system;

static void find_subdomain(dense_system *d, const subject *s, ilu_kind kind) {
    const int size = kind.node_size;
    for (int node = 0; node < s->sample->rows / size; node++) {
        d->colours[node] = -1;
        for (int own = s->first_row / size; own < (s->first_row + s->rows) / size; own++) {
            if (own == node || (kind.overlaps && d->linked[own][node])) {
                d->colours[node] = 0;
            }
        }
    }
}

static bool clashes(const dense_system *d, int node) {
    bool clash = false;
    for (int other = 0; other < node; other++) {
        clash |= d->colours[other] == d->colours[node] &&
                 (d->linked[node][other] || d->linked[other][node]);
    }
    return clash;
}

static void order_rows(dense_system *d, int rows, ilu_kind kind) {
    for (int node = 0; kind.by_colours && node < rows / kind.node_size; node++) {
        while (d->colours[node] >= 0 && clashes(d, node)) {
            d->colours[node]++;
        }
    }
    for (int colour = 0; colour < rows; colour++) {
        for (int row = 0; row < rows; row++) {
            if (d->colours[row / kind.node_size] == colour) {
                d->order[d->count++] = row;
            }
        }
    }
}

static void factorise(dense_system *d, int size) {
    for (int i = 0; i < d->count; i++) {
        long double *row = d->a[d->order[i]];
        const bool *linked = d->linked[d->order[i] / size];
        for (int k = 0; k < i; k++) {
            const int pivot = d->order[k];
            row[pivot] /= d->a[pivot][pivot];
            for (int j = k + 1; row[pivot] != 0 && j < d->count; j++) {
                const int column = d->order[j];
                row[column] -= linked[column / size] ? row[pivot] * d->a[pivot][column] : 0;
            }
        }
    }
}

static void substitute(const dense_system *d, const double *r, double *z) {
    long double y[MOST_ROWS];
    for (int i = 0; i < d->count; i++) {
        y[i] = r[d->order[i]];
        for (int j = 0; j < i; j++) {
            y[i] -= d->a[d->order[i]][d->order[j]] * y[j];
        }
    }
    for (int i = d->count; i-- > 0;) {
        for (int j = i + 1; j < d->count; j++) {
            y[i] -= d->a[d->order[i]][d->order[j]] * y[j];
        }
        y[i] /= d->a[d->order[i]][d->order[i]];
        z[d->order[i]] = (double)y[i];
    }
}

double *apply_textbook_ilu(const subject *s, ilu_kind kind, const double *r) {
    const sample *a = s->sample;
    const int size = kind.node_size;
    assert_in_range(a->rows, 1, MOST_ROWS);
    dense_system *d = checked_array(1, sizeof *d);
    for (int node = 0; node < a->rows / size; node++) {
        d->linked[node][node] = true;
    }
    for (int i = 0; i < a->count; i++) {
        d->linked[a->row[i] / size][a->column[i] / size] = true;
        d->a[a->row[i]][a->column[i]] += a->value[i];
    }
    find_subdomain(d, s, kind);
    order_rows(d, a->rows, kind);
    factorise(d, size);
    double *z = checked_array(a->rows, sizeof *z);
    substitute(d, r, z);
    free(d);
    return z;
}
