/* What a solver tries. An attempt is a method with a preconditioner, and a strategy is a list of
 * them, from the one that should be fastest to the strongest. It follows from the options and the
 * matrix's traits, never from a clock, so it is the same in every run and on every rank. */
#ifndef HSP_SOLVER_STRATEGY_H
#define HSP_SOLVER_STRATEGY_H

#include "operator/traits.h"
#include "precond/precond.h"

enum {
    HSP_MOST_ATTEMPTS = 8
};

typedef struct hsp_attempt {
    const struct hsp_method *method;
    const hsp_precond_ops *precond;
    int32_t patience; /* the iterations that it may take per digit; 0 for any number */
    const char *why;

    /* What came of it. */
    char refusal[200]; /* empty unless it could not be set up */
    hsp_reason reason; /* HSP_RUNNING until it has run */
    int32_t iterations;
    double residual;
} hsp_attempt;

typedef struct hsp_strategy {
    hsp_traits traits; /* measured only if an option is auto */
    int64_t version;   /* of the matrix that has those */
    bool stale;        /* the options have changed since it was planned */
    int count;         /* 0 until then */
    int current;
    int first_reported;
    bool has_solved; /* so the next solve reports only its own attempts */
    hsp_attempt attempts[HSP_MOST_ATTEMPTS];
} hsp_strategy;

/* ---- strategy.c ---- */

/* Fills the list of a strategy that has its traits. */
void hsp_plan_strategy(hsp_strategy *strategy, const hsp_options *options, bool has_callback,
                       int64_t rows, bool on_gpu);

/* Adds an attempt's method and preconditioner, and why they were chosen. */
void hsp_describe_attempt(const hsp_attempt *attempt, cJSON *object);

/* ---- attempts.c: all but the last are collective ---- */

/* Agreed. Readies the solver for at most k columns, with its current attempt, or with the first one
 * after that which can be set up. */
hsp_status hsp_solver_prepare(hsp_solver *solver, int k);

void hsp_begin_attempts(hsp_solver *solver);

/* Agreed. Notes what the current attempt has made of the batch in so many iterations. If a stronger
 * one is wanted and can be had, it becomes the current one, and `again` is set. */
hsp_status hsp_review_attempt(hsp_solver *solver, int32_t iterations, bool *again);

void hsp_report_attempts(const hsp_strategy *strategy, cJSON *report);

static inline bool hsp_was_tried(const hsp_attempt *attempt) {
    return attempt->reason != HSP_RUNNING || attempt->refusal[0] != '\0';
}

#endif
