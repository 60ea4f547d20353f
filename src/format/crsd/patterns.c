/* Runs of segments with the same offsets, their patterns, and the places of their values. */
#include "base/arithmetic.h"
#include "format/crsd/analysis.h"

#include <string.h>

typedef struct catalogue {
    hsp_crsd_analysis *analysis;
    hsp_pattern *patterns;
    hsp_diagonal *diagonals;
    int32_t *table; /* hashed; a pattern's number plus 1 */
    int64_t table_size;
} catalogue;

static int find_offset(const int32_t *offsets, int count, int32_t offset) {
    for (int i = 0; i < count; i++) {
        if (offsets[i] == offset) {
            return i;
        }
    }
    return -1;
}

/* Writes a run's diagonals, of which those up to `reach` below the main one may be mirrored.
 * Returns how far the farthest mirror lies. */
static int32_t classify(const hsp_crsd_analysis *analysis, const hsp_offset_list *run,
                        int64_t reach, hsp_pattern *pattern, hsp_diagonal *diagonals) {
    int32_t farthest = 0;
    pattern->count = (int16_t)run->count;
    pattern->stored = 0;
    for (int i = run->count - 1; i >= 0; i--) { /* downwards: a mirror comes after its source */
        const int32_t offset = run->offsets[i];
        const int constant =
            find_offset(analysis->constant_offsets, analysis->constant_count, offset);
        const int twin =
            offset < 0 && -offset <= reach ? find_offset(run->offsets, run->count, -offset) : -1;
        if (constant >= 0) {
            diagonals[i] = (hsp_diagonal){offset, HSP_DIAGONAL_CONSTANT, (int16_t)constant};
        } else if (twin >= 0 && diagonals[twin].kind == HSP_DIAGONAL_STORED) {
            diagonals[i] = (hsp_diagonal){offset, HSP_DIAGONAL_MIRRORED, diagonals[twin].place};
            farthest = -offset;
        } else {
            diagonals[i] = (hsp_diagonal){offset, HSP_DIAGONAL_STORED, pattern->stored++};
        }
    }
    return farthest;
}

/* The number of the pattern just written at the catalogue's end, which stays there if it is new. */
static int32_t intern(catalogue *c) {
    hsp_crsd_analysis *analysis = c->analysis;
    const hsp_pattern *fresh = &c->patterns[analysis->pattern_count];
    const hsp_diagonal *diagonals = c->diagonals + fresh->first;
    uint64_t hash = 0;
    for (int i = 0; i < fresh->count; i++) {
        hash = hsp_mix(hash + 4 * (uint64_t)diagonals[i].offset + diagonals[i].kind);
    }
    int64_t place = (int64_t)(hash % c->table_size);
    for (; c->table[place] != 0; place = (place + 1) % c->table_size) {
        const hsp_pattern *known = &c->patterns[c->table[place] - 1];
        if (known->count == fresh->count &&
            memcmp(c->diagonals + known->first, diagonals, fresh->count * sizeof *diagonals) == 0) {
            return c->table[place] - 1;
        }
    }
    analysis->diagonal_count += fresh->count;
    c->table[place] = ++analysis->pattern_count;
    return analysis->pattern_count - 1;
}

static void place_run(catalogue *c, int32_t run, bool symmetric, hsp_segment *segments) {
    hsp_crsd_analysis *analysis = c->analysis;
    const int32_t first = analysis->run_starts[run];
    const int32_t end = analysis->run_starts[run + 1];
    const int bits = analysis->layout.segment_bits;
    hsp_pattern *pattern = &c->patterns[analysis->pattern_count];
    pattern->first = analysis->diagonal_count;
    /* The lead-in of a mirror must cost less than the mirror saves. */
    const int64_t reach = symmetric ? (int64_t)((end - first) / 3) << bits : 0;
    const int32_t farthest = classify(analysis, &analysis->run_offsets[run], reach, pattern,
                                      c->diagonals + pattern->first);
    const int64_t stride = (int64_t)pattern->stored << bits;
    analysis->mirrors |= farthest > 0;
    analysis->slots += hsp_divide_up(farthest, 1 << bits) * stride;

    const int32_t number = intern(c);
    analysis->pattern_uses[number] += end - first;
    for (int32_t segment = first; segment < end; segment++) {
        segments[segment] = (hsp_segment){number, (int32_t)analysis->slots};
        analysis->slots += stride;
    }
}

hsp_status hsp_find_patterns(const hsp_source *source, hsp_arena *arena,
                             hsp_crsd_analysis *analysis) {
    int64_t diagonals = 0;
    bool any_below = false;
    for (int32_t number = 0; number < analysis->runs; number++) {
        const hsp_offset_list *run = &analysis->run_offsets[number];
        diagonals += run->count;
        for (int i = 0; i < run->count && run->offsets[i] < 0; i++) {
            any_below |= find_offset(analysis->constant_offsets, analysis->constant_count,
                                     run->offsets[i]) < 0;
        }
    }
    catalogue c = {
        .analysis = analysis,
        .patterns = HSP_ARRAY(arena, hsp_pattern, analysis->runs),
        .diagonals = HSP_ARRAY(arena, hsp_diagonal, diagonals),
        .table = HSP_ZEROS(arena, int32_t, 2 * (int64_t)analysis->runs),
        .table_size = 2 * (int64_t)analysis->runs,
    };
    hsp_segment *segments = HSP_ARRAY(arena, hsp_segment, analysis->segment_count);
    analysis->pattern_uses = HSP_ZEROS(arena, int32_t, analysis->runs);
    HSP_TRY(arena->status);

    bool symmetric = false;
    if (any_below && (source->encodings & HSP_MIRRORED)) {
        HSP_TRY(hsp_check_symmetry(source->builder, &source->csr, &symmetric));
    }
    analysis->slots = HSP_CRSD_CONSTANTS;
    for (int32_t run = 0; run < analysis->runs; run++) {
        place_run(&c, run, symmetric, segments);
    }
    analysis->layout.stores = analysis->slots > HSP_CRSD_CONSTANTS;
    analysis->layout.segments = segments;
    analysis->layout.patterns = c.patterns;
    analysis->layout.diagonals = c.diagonals;
    return HSP_OK;
}
