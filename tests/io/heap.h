/* Watches and fails the allocations of a program linked with --wrap for malloc, calloc, realloc
 * and free. Those of shared libraries are not seen. Not thread-safe. */
#ifndef HSP_TESTS_IO_HEAP_H
#define HSP_TESTS_IO_HEAP_H

typedef struct heap_state {
    long countdown; /* the allocation that finds 0 here fails */
    long bytes;
    long most_bytes;
} heap_state;

extern heap_state heap;

#endif
