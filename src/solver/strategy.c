/* The rules of method=auto and precond=auto. */
#include "precond/ilu/ilu.h"
#include "solver/method.h"

enum {
    /* Below this, Jacobi solves an elliptic problem in the time that multigrid takes to set up. */
    MULTIGRID_ROWS = 20000,

    /* Patience, in iterations per digit. On trial, an attempt gets about the time that the next one
     * would need. It gets far more once no factorisation is cheap. */
    JACOBI_ON_TRIAL = 40,
    MULTIGRID_ON_TRIAL = 20,
    /* A GPU iterates on a small matrix in microseconds, but any set-up takes it milliseconds. */
    SMALL_FOR_A_GPU = 200000, /* rows */
    JACOBI_ON_A_GPU = 250,
    PATIENT_MULTIGRID = 300,
    PATIENT_ILU = 1000,
    PATIENT_JACOBI = 3000
};

typedef struct planner {
    hsp_strategy *strategy;
    const hsp_options *options;
} planner;

/* An option that the caller has set overrules the method. So can the norm. */
static void add(const planner *plan, const hsp_method *method, const hsp_precond_ops *precond,
                int32_t patience, const char *why) {
    hsp_strategy *strategy = plan->strategy;
    if (plan->options->method != HSP_AUTO) {
        method = hsp_method_at(plan->options->method);
    } else if (plan->options->norm == HSP_NORM_NATURAL && !method->symmetric) {
        method = &hsp_cg_method;
    }
    if (precond == &hsp_jacobi_precond && method->needs_definite_precond) {
        precond = &hsp_definite_jacobi_precond;
    }
    for (const hsp_attempt *a = strategy->attempts; a < strategy->attempts + strategy->count; a++) {
        if (a->method == method && a->precond == precond && a->patience == patience) {
            return;
        }
    }
    strategy->attempts[strategy->count++] =
        (hsp_attempt){method, precond, patience, why, .reason = HSP_RUNNING};
}

static const hsp_method *fitting_method(hsp_traits traits) {
    if (traits.symmetric) {
        return traits.one_sign ? &hsp_cg_method : &hsp_minres_method;
    }
    return traits.hollow ? &hsp_gmres_method : &hsp_bicgstab_method;
}

static const char *describe_matrix(hsp_traits traits) {
    if (!traits.symmetric) {
        return traits.hollow ? "the matrix is not symmetric, and has zeros on its diagonal"
                             : "the matrix is not symmetric";
    }
    if (!traits.one_sign) {
        return "the matrix is symmetric, and its diagonal shows that it is indefinite";
    }
    return traits.lone_rows_differ
               ? "apart from its boundary rows, the matrix is symmetric and may be definite"
               : "the matrix is symmetric, and may be definite";
}

/* A callback stands for any preconditioner at all, and GMRES asks the least of one. */
static void plan_methods(const planner *plan, const hsp_precond_ops *precond) {
    hsp_traits traits = plan->strategy->traits;
    const char *why = describe_matrix(traits);
    if (traits.symmetric && precond == &hsp_ilu_precond &&
        !hsp_ilu_is_definite(plan->options, traits)) {
        why = "the matrix is symmetric, but the preconditioner is not definite";
        traits.symmetric = false;
    }
    const bool unknown = precond == &hsp_callback_precond;
    const hsp_method *first = precond->direct || (unknown && !traits.symmetric)
                                  ? &hsp_gmres_method
                                  : fitting_method(traits);
    if (plan->options->method != HSP_AUTO) {
        add(plan, first, precond, 0, "the options name both");
        return;
    }
    add(plan, first, precond, 0, precond->direct ? "it refines a direct solution" : why);
    if (!traits.finite || precond->direct) {
        return;
    }
    if (traits.symmetric) {
        add(plan, &hsp_minres_method, precond, 0, "the matrix may be indefinite");
    }
    add(plan, &hsp_gmres_method, precond, 0, "it asks the least of matrix and preconditioner");
    if (!traits.symmetric) {
        add(plan, &hsp_bicgstab_method, precond, 0, "it needs no restarts");
    }
}

static void plan_preconditioners(const planner *plan, int64_t rows, bool on_gpu) {
    const hsp_traits traits = plan->strategy->traits;
    const int asked = plan->options->method;
    const hsp_method *method = asked == HSP_AUTO ? fitting_method(traits) : hsp_method_at(asked);
    const bool can_divide = !traits.hollow || method->needs_definite_precond;
    const hsp_precond_ops *simple = can_divide ? &hsp_jacobi_precond : &hsp_no_precond;
    if (!traits.finite) {
        add(plan, method, &hsp_no_precond, 0, "the matrix holds a NaN or an Inf");
        return;
    }

    const bool is_quick = on_gpu && rows < SMALL_FOR_A_GPU && method != &hsp_gmres_method;
    const int32_t simple_trial = is_quick ? JACOBI_ON_A_GPU : JACOBI_ON_TRIAL;
    if (traits.hollow && !traits.symmetric && rows < MULTIGRID_ROWS) {
        add(plan, &hsp_gmres_method, &hsp_cheap_lu_precond, 0,
            "the matrix is small and not symmetric, and has zeros on its diagonal");
    }
    if (traits.one_sign && traits.elliptic && rows >= MULTIGRID_ROWS) {
        add(plan, method, &hsp_amg_precond, MULTIGRID_ON_TRIAL,
            traits.symmetric ? "the matrix is large, symmetric and elliptic"
                             : "the matrix is large and elliptic, but not symmetric");
    } else {
        const int products = method == &hsp_bicgstab_method ? 2 : 1;
        add(plan, method, simple, simple_trial / products, describe_matrix(traits));
        if (traits.one_sign) {
            add(plan, method, &hsp_amg_precond, MULTIGRID_ON_TRIAL, "multigrid is stronger");
        }
    }
    add(plan, &hsp_gmres_method, &hsp_cheap_lu_precond, 0, "a factorisation may be cheap");

    if (traits.one_sign) {
        add(plan, method, &hsp_amg_precond, PATIENT_MULTIGRID,
            "no complete factorisation is cheap");
    }
    if (traits.one_sign || !traits.symmetric) {
        add(plan, method, &hsp_ilu_precond, PATIENT_ILU, "an incomplete factorisation is cheap");
    }
    add(plan, method, simple, PATIENT_JACOBI, "nothing stronger is cheap");
    add(plan, traits.symmetric ? &hsp_minres_method : &hsp_gmres_method, simple, PATIENT_JACOBI,
        "it asks less of the matrix");
    add(plan, &hsp_gmres_method, &hsp_lu_precond, 0, "it is the last resort");
}

void hsp_plan_strategy(hsp_strategy *strategy, const hsp_options *options, bool has_callback,
                       int64_t rows, bool on_gpu) {
    const planner plan = {strategy, options};
    if (has_callback || options->precond != HSP_AUTO) {
        plan_methods(&plan,
                     has_callback ? &hsp_callback_precond : hsp_precond_at(options->precond));
    } else {
        plan_preconditioners(&plan, rows, on_gpu);
    }
}

void hsp_describe_attempt(const hsp_attempt *attempt, cJSON *object) {
    cJSON_AddStringToObject(object, "method", attempt->method->name);
    cJSON_AddStringToObject(object, "precond", attempt->precond->name);
    cJSON_AddStringToObject(object, "why", attempt->why);
}
