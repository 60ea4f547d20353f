#include "support/heap.h"

#include "base/arithmetic.h"

#include <malloc.h>
#include <stdbool.h>

heap_state heap = {.countdown = -1};

void *__real_malloc(size_t size);
void *__real_calloc(size_t count, size_t size);
void *__real_realloc(void *memory, size_t size);
void __real_free(void *memory);

static void *account(void *memory, size_t released) {
    const long size = (long)malloc_usable_size(memory);
#pragma omp critical(heap)
    {
        heap.bytes += size - (long)released;
        heap.most_bytes = HSP_MAX(heap.most_bytes, heap.bytes);
        heap.largest_block = HSP_MAX(heap.largest_block, size);
    }
    return memory;
}

void *__wrap_realloc(void *memory, size_t size) {
    const size_t released = malloc_usable_size(memory);
    const bool fails = size > released && heap.countdown-- == 0; /* shrinking takes no memory */
    return fails ? NULL : account(__real_realloc(memory, size), released);
}

void *__wrap_malloc(size_t size) {
    return heap.countdown-- == 0 ? NULL : account(__real_malloc(size), 0);
}

void *__wrap_calloc(size_t count, size_t size) {
    return heap.countdown-- == 0 ? NULL : account(__real_calloc(count, size), 0);
}

void __wrap_free(void *memory) {
    account(NULL, malloc_usable_size(memory));
    __real_free(memory);
}
