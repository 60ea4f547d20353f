#include "format/cmrs.h"

#include "base/arithmetic.h"
#include "format/format.h"

#include <stdio.h>

enum {
    OCTETS = HSP_WARP / HSP_CMRS_REDUCED, /* the lanes of a batch that share a slot number */
    WIDEST = (1 << (32 - HSP_CMRS_ROW_BITS)) - 1
};

typedef struct strip {
    const int32_t *offsets;
    int rows;
} strip;

static strip strip_of(const hsp_csr *csr, const hsp_cmrs *shape, int32_t number) {
    const int32_t first = number * shape->height;
    return (strip){csr->offsets + first, HSP_MIN(shape->height, csr->rows - first)};
}

/* The reduced buffer deals a strip's entries, in order, to four tracks of this length: the four
 * octets of each batch. No row is longer than a track, so none meets itself at one slot. */
static int64_t track_length(strip s) {
    int64_t length = hsp_divide_up(s.offsets[s.rows] - s.offsets[0], OCTETS);
    for (int i = 0; i < s.rows; i++) {
        length = HSP_MAX(length, s.offsets[i + 1] - s.offsets[i]);
    }
    return hsp_round_up(length, HSP_CMRS_REDUCED);
}

static int64_t strip_size(const hsp_cmrs *shape, strip s) {
    return shape->slots == HSP_CMRS_FULL ? s.offsets[s.rows] - s.offsets[0]
                                         : OCTETS * track_length(s);
}

static int64_t count_slots(const hsp_csr *csr, const hsp_cmrs *shape, int32_t *sizes) {
    int64_t slots = 0;
#pragma omp parallel for reduction(+ : slots)
    for (int32_t number = 0; number < shape->strips; number++) {
        const int64_t size = strip_size(shape, strip_of(csr, shape, number));
        sizes[number] = (int32_t)size;
        slots += size;
    }
    return slots;
}

/* A strip should fill the kernel's eight batches in flight, without spilling far into a ninth. */
static int choose_height(const hsp_csr *csr) {
    const double mean = (double)csr->entries / HSP_MAX(csr->rows, 1);
    const double height = 250 / HSP_MAX(mean, 1);
    return (int)HSP_MAX(HSP_MIN(height, HSP_CMRS_TALLEST), 1);
}

static hsp_status plan_cmrs(const hsp_source *source, hsp_plan *plan) {
    const hsp_csr *csr = &source->csr;
    const hsp_options *options = source->options;
    if (csr->width > WIDEST) {
        return hsp_fail(
            HSP_ERROR_DECLINED,
            "cmrs indexes %d columns per rank, and this block has %d; csr-adaptive has room",
            WIDEST, csr->width);
    }
    const int height = options->cmrs_height == HSP_AUTO ? choose_height(csr) : options->cmrs_height;
    const int32_t strips = (int32_t)hsp_divide_up(csr->rows, height);
    hsp_cmrs *shape = plan->analysis = HSP_ARRAY(&plan->arena, hsp_cmrs, 1);
    int32_t *starts = HSP_ARRAY(&plan->arena, int32_t, strips + 1);
    HSP_TRY(plan->arena.status);
    *shape =
        (hsp_cmrs){csr->rows, strips, height,
                   options->cmrs_buffer == 0 ? HSP_CMRS_FULL : HSP_CMRS_REDUCED, .starts = starts};
    plan->slots = count_slots(csr, shape, starts);
    if (options->cmrs_buffer == HSP_AUTO &&
        (options->cmrs_sort || (double)plan->slots > 1.08 * csr->entries)) {
        shape->slots =
            HSP_CMRS_FULL; /* the reduced buffer would lose more by padding than it gains */
        plan->slots = count_slots(csr, shape, starts);
    }
    hsp_sizes_to_starts(starts, strips);
    plan->padding = plan->slots - csr->entries;
    plan->bytes =
        plan->slots * (4 + (int64_t)hsp_element_size(source->precision)) + 4 * (int64_t)strips;
    snprintf(plan->variant, sizeof plan->variant, "height %d, %s", height,
             shape->slots == HSP_CMRS_REDUCED ? "reduced buffer"
             : options->cmrs_sort             ? "full buffer, sorted"
                                              : "full buffer");
    return hsp_check_padding(source, plan, 8);
}

/* The slot of a strip's entry number `done`. The full buffer has one track, which is the strip. */
static int32_t slot_on_track(const hsp_cmrs *shape, int32_t number, int32_t done) {
    const int32_t *range = shape->starts + number;
    if (shape->slots == HSP_CMRS_FULL) {
        return range[0] + done;
    }
    const int32_t track = (range[1] - range[0]) / OCTETS;
    const int32_t time = done % track;
    return range[0] + time / HSP_CMRS_REDUCED * HSP_WARP + done / track * HSP_CMRS_REDUCED +
           time % HSP_CMRS_REDUCED;
}

/* The row of the strip whose next entry has the lowest column. */
static int lowest_row(const int32_t *columns, strip s, const int32_t *next) {
    int lowest = -1;
    for (int i = 0; i < s.rows; i++) {
        if (next[i] < s.offsets[i + 1] &&
            (lowest < 0 || columns[next[i]] < columns[next[lowest]])) {
            lowest = i;
        }
    }
    return lowest;
}

static void arrange_strip(const hsp_csr *csr, const hsp_cmrs *shape, int32_t number, bool sorted,
                          uint32_t *words, int32_t *slots) {
    const strip s = strip_of(csr, shape, number);
    int32_t next[HSP_CMRS_TALLEST] = {0};
    for (int i = 0; i < s.rows; i++) {
        next[i] = s.offsets[i];
    }
    for (int32_t slot = shape->starts[number]; slot < shape->starts[number + 1]; slot++) {
        words[slot] = HSP_CMRS_PADDING;
    }
    for (int32_t done = 0, row = 0; done < s.offsets[s.rows] - s.offsets[0]; done++) {
        row = sorted ? lowest_row(csr->columns, s, next) : row;
        while (next[row] == s.offsets[row + 1]) {
            row++;
        }
        const int32_t slot = slot_on_track(shape, number, done);
        words[slot] = (uint32_t)csr->columns[next[row]] << HSP_CMRS_ROW_BITS | row;
        slots[next[row]++] = slot;
    }
}

static hsp_status build_cmrs(const hsp_source *source, hsp_plan *plan, hsp_block *block) {
    const hsp_cmrs *shape = plan->analysis;
    const bool sorted = source->options->cmrs_sort && shape->slots == HSP_CMRS_FULL;
    uint32_t *words = HSP_ARRAY(&plan->arena, uint32_t, plan->slots);
    hsp_cmrs *layout = hsp_arena_copy(&block->arena, shape, sizeof *shape);
    plan->host_slots = HSP_ARRAY(&plan->arena, int32_t, block->entries);
    HSP_TRY(hsp_build_status(plan, block));
#pragma omp parallel for schedule(dynamic, 1024)
    for (int32_t number = 0; number < shape->strips; number++) {
        arrange_strip(&source->csr, shape, number, sorted, words, plan->host_slots);
    }
    layout->starts = HSP_UPLOAD(&block->pool, shape->starts, shape->strips + 1);
    layout->words = HSP_UPLOAD(&block->pool, words, plan->slots);
    layout->values = block->values;
    hsp_block_add_pass(block, HSP_KERNEL_cmrs, layout,
                       hsp_divide_up(shape->strips, HSP_CMRS_STRIPS));
    return block->pool.status;
}

/* Either arrangement keeps each row's entries in order along the tracks. */
void hsp_cmrs_to_csr(const hsp_cmrs *cmrs, int32_t *offsets, int32_t *columns, int32_t *slots) {
    int32_t count = 0;
    for (int32_t row = 0; row < cmrs->rows; row++) {
        const int32_t *range = cmrs->starts + row / cmrs->height;
        offsets[row] = count;
        for (int32_t done = 0; done < range[1] - range[0]; done++) {
            const int32_t slot = slot_on_track(cmrs, row / cmrs->height, done);
            const uint32_t word = cmrs->words[slot];
            if (word != HSP_CMRS_PADDING &&
                (int32_t)(word % HSP_CMRS_TALLEST) == row % cmrs->height) {
                columns[count] = (int32_t)(word >> HSP_CMRS_ROW_BITS);
                slots[count++] = slot;
            }
        }
    }
    offsets[cmrs->rows] = count;
}

const hsp_format hsp_cmrs_format = {
    .name = "cmrs", .builds_on_host = true, .fuses = true, .plan = plan_cmrs, .build = build_cmrs};
