/* Which offsets each segment keeps as diagonals. The rest are scatter points. */
#include "base/arithmetic.h"
#include "base/number.h"
#include "format/crsd/analysis.h"

enum {
    PROBE_ROWS = 256,
    MOST_PROBES = 256
};

/* A scatter point costs its column and a second visit to y: about three slots. */
static bool is_well_filled(int32_t count, int32_t rows) {
    return 10 * count >= 3 * rows;
}

static int place_of(const hsp_tally *tally, int32_t offset) {
    int place = (int)((uint32_t)offset * 0x9e3779b1U / (UINT32_MAX / HSP_TALLY_SIZE + 1));
    while (tally->places[place].count > 0 && tally->places[place].offset != offset) {
        place = (place + 1) % HSP_TALLY_SIZE;
    }
    return place;
}

static inline void add(hsp_tally *tally, hsp_offset_count more) {
    const int place = place_of(tally, more.offset);
    hsp_offset_count *known = &tally->places[place];
    if (known->count > 0) {
        known->count += more.count;
        known->varies |= more.varies | (known->bits != more.bits);
    } else if (tally->used < HSP_TALLY_SIZE / 2) {
        tally->order[tally->used++] = (int16_t)place;
        *known = more;
    }
}

static void count_offsets(const hsp_csr *csr, int32_t first, int32_t end, hsp_tally *tally) {
    while (tally->used > 0) {
        tally->places[tally->order[--tally->used]].count = 0;
    }
    for (int32_t row = first; row < end; row++) {
        for (int32_t entry = csr->offsets[row]; entry < csr->offsets[row + 1]; entry++) {
            add(tally, (hsp_offset_count){csr->columns[entry] - row, 1,
                                          hsp_bits(csr->values[entry]), false});
        }
    }
}

/* A common offset is kept wherever it occurs, and a universal one even where it does not. Such
 * gaps are short, and filling them lets the segments share a pattern. */
static bool is_common(const hsp_census *census, const hsp_offset_count *known) {
    return 10 * known->count > census->probes;
}

static bool is_universal(const hsp_census *census, const hsp_offset_count *known) {
    return 8 * known->count >= 7 * census->probes;
}

void hsp_take_census(const hsp_csr *csr, hsp_census *census) {
    const int64_t places = hsp_divide_up(csr->rows, PROBE_ROWS);
    census->probes = (int)HSP_MIN(places, MOST_PROBES);
    hsp_tally tally = {0};
    int64_t seen = 0;
    int64_t covered = 0;
    for (int probe = 0; probe < census->probes; probe++) {
        /* Anywhere in its stretch of the rows, so as not to fall in step with a grid. */
        const int64_t start = hsp_even_start(places, census->probes, probe);
        const uint64_t stretch = hsp_even_start(places, census->probes, probe + 1) - start;
        const int32_t first = (int32_t)(start + hsp_mix(probe + 1) % stretch) * PROBE_ROWS;
        const int32_t end = HSP_MIN(first + PROBE_ROWS, csr->rows);
        count_offsets(csr, first, end, &tally);
        seen += csr->offsets[end] - csr->offsets[first];
        for (int i = 0, kept = 0; i < tally.used && kept < HSP_CRSD_DIAGONALS; i++) {
            hsp_offset_count found = tally.places[tally.order[i]];
            if (is_well_filled(found.count, end - first)) {
                covered += found.count;
                kept++;
                found.count = 1;
                add(&census->common, found);
            }
        }
    }
    census->coverage = seen > 0 ? (double)covered / (double)seen : 1;
    for (int i = 0; i < census->common.used; i++) {
        const hsp_offset_count *known = &census->common.places[census->common.order[i]];
        census->diagonals += is_universal(census, known);
        census->varying += is_universal(census, known) && known->varies;
    }
}

/* Keeps the offsets in order. Returns whether there was room. */
static bool insert_offset(hsp_segment_plan *plan, int32_t offset) {
    if (plan->count == HSP_CRSD_DIAGONALS) {
        return false;
    }
    int i = plan->count++;
    for (; i > 0 && plan->offsets[i - 1] > offset; i--) {
        plan->offsets[i] = plan->offsets[i - 1];
    }
    plan->offsets[i] = offset;
    return true;
}

static int32_t count_scatter_rows(const hsp_csr *csr, int32_t first, int32_t end,
                                  const hsp_segment_plan *plan) {
    int32_t rows = 0;
    for (int32_t row = first; row < end; row++) {
        int32_t entry = csr->offsets[row];
        for (int i = 0; i < plan->count && entry < csr->offsets[row + 1]; i++) {
            entry += csr->columns[entry] - row == plan->offsets[i];
        }
        rows += entry < csr->offsets[row + 1];
    }
    return rows;
}

/* Marks in `varies`, by place in the census, the offsets found to have another value here. */
static void plan_segment(const hsp_csr *csr, const hsp_census *census, int32_t first, int32_t end,
                         hsp_tally *tally, hsp_segment_plan *plan, bool *varies) {
    const hsp_tally *common = &census->common;
    count_offsets(csr, first, end, tally);
    plan->count = 0;
    plan->scatter_entries = csr->offsets[end] - csr->offsets[first];
    for (int i = 0; i < tally->used; i++) {
        const hsp_offset_count *found = &tally->places[tally->order[i]];
        const int place = place_of(common, found->offset);
        if ((is_well_filled(found->count, end - first) ||
             is_common(census, &common->places[place])) &&
            insert_offset(plan, found->offset)) {
            plan->scatter_entries -= found->count;
            varies[place] |= found->varies || found->bits != common->places[place].bits;
        }
    }
    /* Unless the tally overflowed, and an offset that it lacks may have entries after all. */
    for (int i = 0; i < common->used && tally->used < HSP_TALLY_SIZE / 2; i++) {
        const hsp_offset_count *known = &common->places[common->order[i]];
        if (is_universal(census, known) &&
            tally->places[place_of(tally, known->offset)].count == 0) {
            insert_offset(plan, known->offset);
        }
    }
    plan->scatter_rows = plan->scatter_entries > 0 ? count_scatter_rows(csr, first, end, plan) : 0;
}

void hsp_find_diagonals(const hsp_source *source, const hsp_census *census,
                        hsp_crsd_analysis *analysis) {
    const hsp_csr *csr = &source->csr;
    const int bits = analysis->layout.segment_bits;
    bool varies[HSP_TALLY_SIZE] = {false};
#pragma omp parallel reduction(|| : varies[:HSP_TALLY_SIZE])
    {
        hsp_tally tally = {0};
#pragma omp for schedule(dynamic, 16)
        for (int32_t segment = 0; segment < analysis->segment_count; segment++) {
            plan_segment(csr, census, segment << bits, HSP_MIN((segment + 1) << bits, csr->rows),
                         &tally, &analysis->plans[segment], varies);
        }
    }
    for (hsp_segment_plan *plan = analysis->plans; plan < analysis->plans + analysis->segment_count;
         plan++) {
        const int32_t rows = plan->scatter_rows;
        const int32_t entries = plan->scatter_entries;
        plan->scatter_rows = analysis->scatter_rows;
        plan->scatter_entries = analysis->scatter_entries;
        analysis->scatter_rows += rows;
        analysis->scatter_entries += entries;
    }
    for (int i = 0; i < census->common.used && (source->encodings & HSP_REPEATED); i++) {
        const int place = census->common.order[i];
        const hsp_offset_count *known = &census->common.places[place];
        if (is_common(census, known) && !varies[place] &&
            analysis->constant_count < HSP_CRSD_CONSTANTS) {
            analysis->constant_offsets[analysis->constant_count++] = known->offset;
        }
    }
}
