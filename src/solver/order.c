/* Whether a solver works on the caller's matrix, or on its ordered copy. */
#include "operator/ordered.h"
#include "solver/solver.h"

/* A callback sees the vectors, and the order decides what an incomplete factorisation is. */
static bool needs_given_order(const hsp_solver *solver) {
    const hsp_options *options = &solver->options;
    const hsp_precond_ops *named =
        options->precond == HSP_AUTO ? NULL : hsp_precond_at(options->precond);
    const bool factorises = named == &hsp_ilu_precond || (named != NULL && named->direct) ||
                            options->amg_smoother == HSP_SMOOTHER_ILU;
    return options->order == HSP_ROWS_GIVEN || solver->callback.apply != NULL ||
           options->ilu_order == HSP_ORDER_GIVEN || (options->order == HSP_AUTO && factorises);
}

/* The size that the caller has named, or 0. Both that are named must stay whole. */
static int named_node_size(const hsp_solver *solver) {
    const hsp_modes *modes = &solver->given->modes;
    const int of_points = modes->dimensions > 0 ? modes->node_size : 0;
    const int of_blocks = solver->options.block_size;
    if (of_blocks == HSP_AUTO) {
        return of_points;
    }
    int both = of_blocks;
    while (of_points > 0 && both % of_points != 0) {
        both += of_blocks;
    }
    return both;
}

static hsp_status make_copy(hsp_solver *solver, int node_size) {
    hsp_operator *given = solver->given;
    const bool wanted =
        solver->options.order == HSP_AUTO ? hsp_ordering_pays(given) : !given->has_locality;
    if (!wanted) {
        return HSP_OK;
    }
    HSP_TRY(node_size > 0 ? HSP_OK : hsp_operator_find_node_size(given, &node_size));
    const bool possible =
        node_size <= HSP_MOST_MODES && hsp_ranks_hold_whole_nodes(&given->split, node_size);
    const hsp_status status = possible ? hsp_operator_order(given, node_size) : HSP_OK;
    const bool can_do_without = status == HSP_ERROR_MEMORY && solver->options.order == HSP_AUTO;
    return can_do_without ? hsp_operator_check_blocks(given) : status;
}

static hsp_status choose(hsp_solver *solver, hsp_operator **chosen) {
    hsp_operator *given = solver->given;
    const int node_size = named_node_size(solver);
    const bool free_to_order = !needs_given_order(solver);
    HSP_TRY(free_to_order && given->ordered == NULL ? make_copy(solver, node_size) : HSP_OK);
    hsp_ordered *copy = given->ordered;
    if (free_to_order && copy != NULL && copy->node_size % HSP_MAX(node_size, 1) == 0) {
        *chosen = &copy->op;
        return HSP_OK;
    }
    *chosen = given;
    return copy ? hsp_agree(&given->context->team, hsp_operator_wake(given))
                : hsp_operator_wake(given);
}

hsp_status hsp_solver_choose_order(hsp_solver *solver) {
    const bool settled = !solver->strategy.stale && solver->strategy.count > 0 &&
                         solver->modes_version == solver->given->modes.version;
    if (settled) {
        return HSP_OK;
    }
    hsp_operator *chosen = NULL;
    HSP_TRY(choose(solver, &chosen));
    solver->modes_version = solver->given->modes.version;
    if (chosen != solver->matrix) {
        hsp_solver_release_workspace(solver);
        hsp_precond_release(&solver->precond);
        solver->matrix = chosen;
        solver->version = -1;
        solver->strategy.stale = true;
    }
    return HSP_OK;
}
