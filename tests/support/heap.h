/* Watches and fails the allocations of a program that links hsp_test_heap. Those of shared
 * libraries are not seen. */
#ifndef HSP_TESTS_SUPPORT_HEAP_H
#define HSP_TESTS_SUPPORT_HEAP_H

typedef struct heap_state {
    _Atomic long countdown; /* the allocation that finds 0 here fails */
    long bytes;
    long most_bytes;
    long largest_block;
} heap_state;

extern heap_state heap;

#endif
