/* Tries every grid that the diagonals allow, simplest first. On the wrong grid, entries wrap
 * around an edge or join distant nodes. */
#include "partition/grid.h"

#include "base/arithmetic.h"

#include <stdlib.h>

enum {
    MOST_UNKNOWNS = 8,
    SHORTEST_LINE = 3 /* two nodes in a line are two unknowns of one node */
};

typedef struct search {
    const hsp_sample *sample;
    int reach;         /* the most steps along an axis between joined nodes */
    int64_t allowance; /* the misfits that a grid must stay under to become the best */
    int64_t misfits;   /* of the best */
    hsp_grid best;
} search;

static bool fits(const hsp_grid *grid, const hsp_position *entry, int reach) {
    int64_t from[3];
    int64_t to[3];
    hsp_grid_place(grid, entry->row, from);
    hsp_grid_place(grid, entry->column, to);
    return llabs(from[0] - to[0]) <= reach && llabs(from[1] - to[1]) <= reach &&
           llabs(from[2] - to[2]) <= reach;
}

/* The strides are in rows, from one line to the next and from one plane to the next. */
static void try_grid(search *state, int unknowns, int64_t line, int64_t plane) {
    const hsp_grid grid = {
        unknowns, {line / unknowns, plane / line, hsp_divide_up(state->sample->rows, plane)}};
    /* On a grid no larger than the stencil, any matrix would fit. */
    if (HSP_MAX(grid.sizes[0], HSP_MAX(grid.sizes[1], grid.sizes[2])) <=
        INT64_C(2) * state->reach) {
        return;
    }
    int64_t misfits = 0;
    for (int64_t i = 0; i < state->sample->count && misfits < state->allowance; i++) {
        misfits += !fits(&grid, &state->sample->entries[i], state->reach);
    }
    if (misfits < state->allowance) {
        state->best = grid;
        state->misfits = misfits;
        state->allowance = misfits;
    }
}

static void try_strides(search *state, int unknowns) {
    const int64_t *strides = state->sample->strides;
    const int64_t count = state->sample->stride_count;
    try_grid(state, unknowns, unknowns, unknowns);
    for (int64_t i = 0; i < count; i++) {
        const int64_t line = strides[i];
        if (line % unknowns != 0 || line / unknowns < SHORTEST_LINE) {
            continue;
        }
        for (int64_t j = i; j < count; j++) {
            if (strides[j] % line == 0) {
                try_grid(state, unknowns, line, strides[j]);
            }
        }
    }
}

hsp_grid hsp_fit_grid(const hsp_sample *sample, int longest_reach) {
    /* Periodic boundaries, missing nodes and a few extra equations leave some misfits. */
    search state = {.sample = sample, .allowance = sample->count / 10 + 1};
    for (state.reach = 1; state.reach <= longest_reach; state.reach++) {
        for (int unknowns = 1; unknowns <= MOST_UNKNOWNS && state.allowance > 0; unknowns++) {
            try_strides(&state, unknowns);
            if (state.best.unknowns > 0) {
                /* Wider stencils and larger nodes fit more easily, so must do clearly better. */
                state.allowance = state.misfits - sample->count / 50;
            }
        }
    }
    return state.best;
}
