/* Generated matrices on one rank, for tests to look at. */
#ifndef HSP_TESTS_GENERATORS_WHOLE_H
#define HSP_TESTS_GENERATORS_WHOLE_H

#include "base/arithmetic.h"
#include "base/number.h"
#include "io/generators/generator.h"
#include "support/harness.h"

/* Stands in for the file readers: the "file" is a generator's matrix. After "ones:", all its
 * values are 1, as in a pattern file. */
hsp_status read_generated(void *user, const char *path, hsp_arena *arena, hsp_slab *slab);

hsp_slab generate_whole(const char *source, hsp_arena *arena);

static inline int64_t count_entries(const hsp_slab *slab) {
    return slab->offsets[slab->rows];
}

/* 0 where there is no entry. */
double value_at(const hsp_slab *slab, int64_t row, int64_t column);

#endif
