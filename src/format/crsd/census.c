/* The census: which offsets are well filled in probes all over the matrix. */
#include "format/crsd/analysis.h"

#include <stdlib.h>

enum {
    MOST_PROBES = 256,
    PROBE_BITS = 8 /* a probe has 2^bits rows */
};

static int by_offset(const void *left, const void *right) {
    const int32_t a = ((const hsp_seen_offset *)left)->offset;
    const int32_t b = ((const hsp_seen_offset *)right)->offset;
    return (a > b) - (a < b);
}

/* The most frequent first. */
static int by_count(const void *left, const void *right) {
    const int more =
        ((const hsp_seen_offset *)right)->count - ((const hsp_seen_offset *)left)->count;
    return more != 0 ? more : by_offset(left, right);
}

/* Leaves each offset once, with the number of probes that found it, if that is over a tenth of
 * them. Returns how many are left, in ascending order. */
static int keep_common(hsp_seen_offset *seen, int count, int probes) {
    qsort(seen, count, sizeof *seen, by_offset);
    int kept = 0;
    for (int first = 0, end = 0; first < count; first = end) {
        hsp_seen_offset merged = seen[first];
        for (; end < count && seen[end].offset == merged.offset; end++) {
            merged.varies |= seen[end].varies || seen[end].bits != merged.bits;
        }
        merged.count = (int16_t)(end - first);
        seen[kept] = merged;
        kept += 10 * merged.count > probes;
    }
    qsort(seen, kept, sizeof *seen, by_count);
    kept = HSP_MIN(kept, HSP_CRSD_DIAGONALS);
    qsort(seen, kept, sizeof *seen, by_offset);
    return kept;
}

static void summarize(const hsp_probe *probes, int count, hsp_seen_offset *seen,
                      hsp_census *census) {
    int listed = 0;
    int64_t entries = 0;
    int64_t covered = 0;
    int64_t gaps = 0;
    for (const hsp_probe *probe = probes; probe < probes + count; probe++) {
        const bool whole = probe + 1 < probes + count; /* the last may have fewer rows */
        entries += probe->entries;
        for (int i = 0; i < probe->count; i++) {
            covered += probe->well_filled[i].count;
            gaps += whole ? (1 << PROBE_BITS) - probe->well_filled[i].count : 0;
            seen[listed++] = probe->well_filled[i];
        }
    }
    *census = (hsp_census){.coverage = entries > 0 ? (double)covered / (double)entries : 1};
    census->gaps = (double)gaps / (double)HSP_MAX(entries, 1);
    hsp_common_offsets *common = &census->common;
    common->count = keep_common(seen, listed, count);
    for (int i = 0; i < common->count; i++) {
        const bool universal = 8 * seen[i].count >= 7 * count;
        common->offsets[i] = seen[i].offset;
        common->bits[i] = seen[i].bits;
        common->universal[i / 64] |= universal ? bit_of(i) : 0;
        common->varying[i / 64] |= seen[i].varies ? bit_of(i) : 0;
        census->diagonals += universal;
        census->varying += universal && seen[i].varies;
    }
}

hsp_status hsp_take_census(const hsp_source *source, hsp_plan *plan, hsp_census *census) {
    const hsp_csr *csr = &source->csr;
    const int count = (int)HSP_MIN(hsp_divide_up(csr->rows, 1 << PROBE_BITS), MOST_PROBES);
    const hsp_row_ranges ranges = {count, PROBE_BITS};
    hsp_tally *tallies = HSP_TAKE(&plan->scratch, hsp_tally, count);
    hsp_probe *on_device = HSP_TAKE(&plan->scratch, hsp_probe, count);
    HSP_TRY(plan->scratch.status);
    HSP_FOR_WARPS(source->builder, propose_offsets, count, .a = *csr, .ranges = ranges,
                  .tallies = tallies);
    HSP_FOR(source->builder, count_offsets, count << PROBE_BITS, .a = *csr, .ranges = ranges,
            .tallies = tallies);
    HSP_FOR_LARGE(source->builder, read_probes, count, .a = *csr, .ranges = ranges,
                  .tallies = tallies, .probes = on_device);
    hsp_seen_offset *seen =
        HSP_ARRAY(&plan->arena, hsp_seen_offset, (int64_t)count * HSP_CRSD_DIAGONALS);
    const hsp_probe *probes;
    HSP_TRY(HSP_FETCH(source->builder, &plan->arena, on_device, count, &probes));
    summarize(probes, count, seen, census);
    return HSP_OK;
}
