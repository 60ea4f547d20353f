#include "base/memory.h"

#include "base/arena.h"
#include "base/arithmetic.h"
#include "base/memory_limits.h"

#include <malloc.h>
#include <omp.h>
#include <stdbool.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    SCARCE_FRACTION = 64, /* memory is scarce for a request of more than 1/64 of what is at hand */
    MOST_STEPS = 64
};

static size_t memory_at_hand(void) {
    hsp_memory_limit limits[HSP_LIMITS];
    hsp_read_memory_limits("", limits);
    return (size_t)HSP_MIN(limits[HSP_LIMIT_NODE].bytes, limits[HSP_LIMIT_CGROUP].bytes);
}

/* Writes a zero to each page of one of `steps` slices. Over all steps a thread touches one
 * contiguous part, as a static loop would, so the pages lie near the cores that will use them. */
static void touch_slice(volatile char *memory, size_t bytes, int step, int steps) {
    const int64_t page = sysconf(_SC_PAGESIZE);
#pragma omp parallel
    {
        const int64_t slices = (int64_t)omp_get_num_threads() * steps;
        const int64_t slice = (int64_t)omp_get_thread_num() * steps + step;
        const int64_t end = hsp_even_start((int64_t)bytes, slices, slice + 1);
        for (int64_t byte = hsp_even_start((int64_t)bytes, slices, slice); byte < end;
             byte += page) {
            memory[byte] = 0;
        }
        memory[end - 1] = 0;
    }
}

/* The kernel counts only pages that have been touched, so several requests could each fit while
 * their sum does not. Where memory is scarce, the pages are therefore touched at once. That goes
 * in steps, each with a new check, because other ranks on the node may be doing the same. */
static bool claim(void *memory, size_t bytes) {
    const int steps = (int)HSP_MIN(bytes / (HSP_LARGE_REQUEST / 4), MOST_STEPS);
    for (int step = 0; step < steps; step++) {
        const size_t at_hand = memory_at_hand();
        const size_t untouched = bytes / steps * (steps - step);
        if (untouched > at_hand) {
            return false;
        }
        if (bytes < at_hand / SCARCE_FRACTION) {
            break;
        }
        touch_slice(memory, bytes, step, steps);
    }
    return true;
}

/* Takes fresh memory, or NULL. */
static void *keep_if_backed(void *memory, size_t bytes) {
    hsp_advise_huge_pages(memory, bytes);
    if (memory != NULL && bytes >= HSP_LARGE_REQUEST && !claim(memory, bytes)) {
        free(memory);
        return NULL;
    }
    return memory;
}

void *hsp_host_malloc(size_t bytes) {
    return keep_if_backed(malloc(bytes), bytes);
}

void *hsp_host_calloc(size_t bytes) {
    return keep_if_backed(calloc(1, bytes), bytes);
}

/* A growing list may never fill its spare room, so that is checked and not claimed. */
void *hsp_host_realloc(void *memory, size_t bytes) {
    if (bytes >= HSP_LARGE_REQUEST) {
        const size_t held = malloc_usable_size(memory);
        if (bytes > held && bytes - held > memory_at_hand()) {
            return NULL;
        }
    }
    void *resized = realloc(memory, bytes);
    hsp_advise_huge_pages(resized, bytes);
    return resized;
}

hsp_status hsp_alloc_host(size_t bytes, void **memory) {
    if (memory == NULL) {
        return hsp_fail(HSP_ERROR_INPUT, "hsp_alloc_host needs a place for the pointer");
    }
    *memory = bytes < (size_t)1 << 62 ? hsp_host_malloc(HSP_MAX(bytes, 1)) : NULL;
    return *memory ? HSP_OK
                   : hsp_fail(HSP_ERROR_MEMORY, "out of host memory: %zu more bytes needed", bytes);
}
