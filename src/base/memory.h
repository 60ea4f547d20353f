/* malloc, calloc and realloc that give NULL for a large request which the machine could grant but
 * not back with memory. All are released with free. */
#ifndef HSP_BASE_MEMORY_H
#define HSP_BASE_MEMORY_H

#include <stddef.h>

enum {
    /* Less is not checked. Filling this much takes about a hundred times as long as the check. */
    HSP_LARGE_REQUEST = 32 << 20
};

void *hsp_host_malloc(size_t bytes);
void *hsp_host_calloc(size_t bytes);
/* On failure the old memory stays as it was. */
void *hsp_host_realloc(void *memory, size_t bytes);

#endif
