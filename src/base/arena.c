#include "base/arena.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

typedef union hsp_arena_header {
    union hsp_arena_header *older;
    max_align_t alignment;
} header;

void hsp_advise_huge_pages(void *memory, size_t bytes) {
    if (memory != NULL && bytes >= (size_t)4 << 20) {
        /* From the start of the page, so that the mapping stays one piece and can be remapped. */
        const size_t lead = (uintptr_t)memory % (size_t)sysconf(_SC_PAGESIZE);
        madvise((char *)memory - lead, bytes + lead, MADV_HUGEPAGE);
    }
}

/* The bytes to ask for, or 0 if the arena has failed or the size is impossible. */
static size_t request_size(const hsp_arena *arena, int64_t count, size_t size) {
    if (arena->status != HSP_OK || count < 0 || (double)count * (double)size > 0x1p62) {
        return 0;
    }
    return sizeof(header) + (size_t)count * size;
}

static void *link_array(hsp_arena *arena, header *array, int64_t count, size_t size) {
    if (array == NULL) {
        if (arena->status == HSP_OK) {
            arena->status = hsp_fail(HSP_ERROR_MEMORY, "out of host memory: %.0f more bytes needed",
                                     (double)count * (double)size);
        }
        return NULL;
    }
    array->older = arena->newest;
    arena->newest = array;
    return array + 1;
}

static header *unlink_array(hsp_arena *arena, const void *array) {
    header **link = &arena->newest;
    while (*link != NULL && *link + 1 != array) {
        link = &(*link)->older;
    }
    header *found = *link;
    if (found != NULL) {
        *link = found->older;
    }
    return found;
}

static void relink_array(hsp_arena *arena, header *array) {
    if (array != NULL) {
        array->older = arena->newest;
        arena->newest = array;
    }
}

void *hsp_arena_take(hsp_arena *arena, int64_t count, size_t size) {
    const size_t bytes = request_size(arena, count, size);
    return link_array(arena, bytes > 0 ? hsp_host_malloc(bytes) : NULL, count, size);
}

void *hsp_arena_take_zeros(hsp_arena *arena, int64_t count, size_t size) {
    const size_t bytes = request_size(arena, count, size);
    return link_array(arena, bytes > 0 ? hsp_host_calloc(bytes) : NULL, count, size);
}

void *hsp_arena_copy(hsp_arena *arena, const void *data, size_t bytes) {
    void *copy = hsp_arena_take(arena, 1, bytes);
    return copy ? memcpy(copy, data, bytes) : NULL;
}

void *hsp_arena_resize(hsp_arena *arena, void *array, int64_t count, size_t size) {
    const size_t bytes = request_size(arena, count, size);
    header *old = unlink_array(arena, array);
    header *resized = bytes > 0 ? hsp_host_realloc(old, bytes) : NULL;
    if (resized == NULL) {
        relink_array(arena, old);
    }
    return link_array(arena, resized, count, size);
}

void hsp_arena_drop(hsp_arena *arena, const void *array) {
    free(unlink_array(arena, array));
}

void hsp_arena_move(hsp_arena *from, hsp_arena *to, const void *array) {
    relink_array(to, unlink_array(from, array));
}

void hsp_arena_merge(hsp_arena *from, hsp_arena *to) {
    while (from->newest != NULL) {
        hsp_arena_move(from, to, from->newest + 1);
    }
}

void hsp_arena_release(hsp_arena *arena) {
    header *array = arena->newest;
    *arena = (hsp_arena){0};
    while (array != NULL) {
        header *older = array->older;
        free(array);
        array = older;
    }
}
