/* Moving a block's entries into their value slots, and back. */
#include "base/arithmetic.h"
#include "format/block.h"
#include "kernels/cpu/cpu.h"

static void note_rounding(hsp_block *block, const int *flags) {
    block->rounded = flags[HSP_REFILL_ROUNDED];
    block->out_of_range = flags[HSP_REFILL_OUT_OF_RANGE];
}

enum {
    PIECES = 4, /* with no padding: more save little memory, and cost passes over the map */
    LEAST_PIECE = 1 << 14, /* elements that are worth a transfer */
    RUNS = 256             /* of entries, which a piece takes or skips whole */
};

/* The range of elements that a run of entries is stored in. */
typedef struct reach {
    int64_t lowest;
    int64_t highest;
} reach;

static reach find_reach(const hsp_block *block, int run) {
    const int64_t first = hsp_even_start(block->entries, RUNS, run);
    const int64_t end = hsp_even_start(block->entries, RUNS, run + 1);
    if (block->slots == NULL) {
        return (reach){first, end - 1};
    }
    int32_t lowest = INT32_MAX;
    int32_t highest = -1;
    for (int64_t entry = first; entry < end; entry++) {
        const int32_t element = hsp_slot_element(block->slots[entry]);
        lowest = HSP_MIN(lowest, element);
        highest = HSP_MAX(highest, element);
    }
    return (reach){lowest, highest};
}

/* Writes `count` elements, from `first` on, to the refill's values. Slots mostly rise with the
 * entries, so most runs have nothing for a piece. */
static void fill_piece(const hsp_block *block, const hsp_refill *refill, const reach *reaches,
                       int64_t first, int64_t count) {
    int first_run = RUNS;
    int end_run = 0;
    for (int run = 0; run < RUNS; run++) {
        if (reaches[run].highest >= first && reaches[run].lowest < first + count) {
            first_run = HSP_MIN(first_run, run);
            end_run = run + 1;
        }
    }
    if (block->slots != NULL && block->format->vendor) {
        hsp_cpu_device.clear(NULL, refill->values, count * hsp_element_size(block->precision));
    } else if (block->slots != NULL) {
        hsp_cpu_fill_gaps(block->precision, refill->values, count);
    }
    const hsp_value_piece piece = {hsp_even_start(block->entries, RUNS, first_run),
                                   hsp_even_start(block->entries, RUNS, end_run), first, count};
    hsp_cpu_refill_piece(block->precision, refill, piece);
}

/* The slots are filled on the host, so that the map stays off the device, and in pieces, so that
 * the host's memory does not grow with the padding. */
hsp_status hsp_block_fill(hsp_block *block, const double *entries, int64_t slots) {
    hsp_device *device = block->pool.device;
    const bool in_place = device->ops->immediate;
    const size_t size = hsp_element_size(block->precision);
    const int64_t piece =
        in_place ? slots : HSP_MIN(slots, HSP_MAX(block->entries / PIECES, LEAST_PIECE));
    reach reaches[RUNS];
#pragma omp parallel for if (piece < slots)
    for (int run = 0; run < RUNS; run++) {
        reaches[run] = piece < slots ? find_reach(block, run) : (reach){0, slots};
    }
    hsp_arena arena = {0};
    int flags[HSP_REFILL_FLAGS] = {0};
    const hsp_refill refill = {
        .count = block->entries,
        .entries = (double *)entries,
        .slots = block->slots,
        .values = in_place ? block->values : hsp_arena_take(&arena, piece, size),
        .shared = block->encodings != 0,
        .flags = flags,
    };
    hsp_status status = arena.status;
    for (int64_t first = 0; first < slots && status == HSP_OK; first += piece) {
        const int64_t count = HSP_MIN(piece, slots - first);
        fill_piece(block, &refill, reaches, first, count);
        if (!in_place) {
            status = hsp_device_transfer(device, (char *)block->values + first * size,
                                         refill.values, count * size);
        }
    }
    hsp_arena_release(&arena);
    note_rounding(block, flags);
    return status;
}

hsp_status hsp_block_upload_slots(hsp_block *block) {
    if (block->slots == NULL || block->device_slots != NULL) {
        return HSP_OK;
    }
    block->pool.status = HSP_OK; /* an earlier try may have run out of memory */
    block->device_slots = HSP_UPLOAD(&block->pool, block->slots, block->entries);
    return block->pool.status;
}

/* Whichever entry won a shared slot, the encoding holds if all of them then find their value. */
hsp_status hsp_block_refill(hsp_block *block, const double *entries, const int32_t *sources,
                            bool *holds) {
    hsp_device *device = block->pool.device;
    HSP_TRY(hsp_block_upload_slots(block));
    int flags[HSP_REFILL_FLAGS];
    hsp_task task = {HSP_KERNEL_refill, block->precision,
                     .refill = {.count = block->entries,
                                .entries = (double *)entries,
                                .sources = sources,
                                .slots = block->device_slots,
                                .values = block->values,
                                .shared = block->encodings != 0,
                                .flags = block->flags}};
    device->ops->clear(device, block->flags, sizeof flags);
    hsp_launch(device, &task);
    if (task.refill.shared) {
        task.refill.verify = true;
        hsp_launch(device, &task);
    }
    HSP_TRY(hsp_device_transfer(device, flags, block->flags, sizeof flags));
    *holds = !flags[HSP_REFILL_MISMATCH];
    note_rounding(block, flags);
    return block->format->refresh ? block->format->refresh(block) : HSP_OK;
}

hsp_status hsp_block_recall(const hsp_block *block, double *values) {
    const int32_t count = block->entries;
    hsp_pool pool = {.device = block->pool.device};
    const hsp_task task = {
        HSP_KERNEL_recall, block->precision,
        .refill = {.count = count,
                   .entries = hsp_pool_take(&pool, count, sizeof(double)),
                   .slots = block->slots ? HSP_UPLOAD(&pool, block->slots, count) : NULL,
                   .values = block->values}};
    hsp_status status = pool.status;
    if (status == HSP_OK) {
        hsp_launch(pool.device, &task);
        status =
            hsp_device_transfer(pool.device, values, task.refill.entries, count * sizeof(double));
    }
    hsp_pool_release(&pool);
    return status;
}
