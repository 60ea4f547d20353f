/* What bench is to measure. The whole plan is checked before any work starts. */
#ifndef HSP_CLI_COMMANDS_BENCH_PLAN_H
#define HSP_CLI_COMMANDS_BENCH_PLAN_H

#include "cli/commands/bench/syntax.h"

/* The flags of bench. */
enum {
    BENCH_OP,
    BENCH_K,
    BENCH_LAYOUT,
    BENCH_FORMATS,
    BENCH_FORMAT,
    BENCH_PRECISION,
    BENCH_SECONDS
};

/* In the order in which they run on one matrix: an update changes it, so it comes last. */
typedef enum operation {
    OP_SPMV,
    OP_SPMM,
    OP_CG,
    OP_SETUP,
    OP_UPDATE,
    OP_SOLVE, /* makes matrices of its own */
    OP_COUNT
} operation;

extern const char *const operation_names[OP_COUNT];
extern const char *const layout_names[2];

/* The operations with the same columns and layout, which share a matrix and its vectors. */
typedef struct operation_group {
    int k;
    hsp_layout layout;
    bool runs[OP_COUNT];
} operation_group;

/* Whether any of them runs on the group's matrix. */
bool shares_matrix(const operation_group *operations);

typedef struct plan {
    double seconds; /* to spend on each timing */
    bool updates;
    list precisions;
    list formats;
    contender contenders[MOST_ITEMS]; /* one for each of the formats */
    int group_count;
    operation_group groups[2 * MOST_ITEMS + 2];
} plan;

/* Not collective. Release the plan after a failure too. */
hsp_status plan_create(const arguments *given, plan *made);
void plan_release(plan *made);

#endif
