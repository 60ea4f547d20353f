/* Each rank keeps a whole copy of a small matrix, and checks partitions against it naively. */
#ifndef HSP_TESTS_PARTITION_ORACLE_H
#define HSP_TESTS_PARTITION_ORACLE_H

#include "base/arithmetic.h"
#include "partition/quality.h"
#include "rows/renumber/renumber.h"
#include "support/harness.h"

#include <string.h>

/* Whether this build has the partitioner. */
bool is_built(const char *partitioner);

hsp_rows *load(const char *source);
/* All of the matrix, on a context of this rank alone. */
hsp_rows *load_whole(const char *source);

/* The rows are the whole matrix under their original indices, bit for bit. */
void check_permuted(const hsp_rows *rows, const hsp_rows *whole);

typedef struct plan {
    char partitioner[16];
    char reason[HSP_PARTITION_REASON_SIZE];
    int64_t edge_cut;
    int64_t halo;
    double imbalance;
} plan;

plan plan_rows(hsp_rows *rows, int parts, const char *options, const char *path);
plan plan_source(const char *source, int parts, const char *options);

/* Collective. Rank 0 writes a file in the scratch folder. Returns its path. */
const char *save(const char *name, const char *content);
/* The numbers in a file that must have `count` lines. */
int *read_numbers(const char *path, int64_t count, hsp_arena *arena);

#endif
