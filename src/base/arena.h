/* Host memory with one owner. A function takes several arrays, tests `status` once, and leaves the
 * clean-up to whoever releases the arena. A zeroed arena is empty. Not thread-safe. */
#ifndef HSP_BASE_ARENA_H
#define HSP_BASE_ARENA_H

#include "base/status.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct hsp_arena {
    union hsp_arena_header *newest;
    hsp_status status; /* the first failure; every request after it gives NULL too */
} hsp_arena;

/* NULL only on failure, also for a count of 0. */
void *hsp_arena_take(hsp_arena *arena, int64_t count, size_t size);
void *hsp_arena_take_zeros(hsp_arena *arena, int64_t count, size_t size);

#define HSP_ARRAY(arena, type, count) ((type *)hsp_arena_take(arena, count, sizeof(type)))
#define HSP_ZEROS(arena, type, count) ((type *)hsp_arena_take_zeros(arena, count, sizeof(type)))

void *hsp_arena_copy(hsp_arena *arena, const void *data, size_t bytes);

/* Grows or shrinks an array, or makes one from NULL. On failure the old one stays in the arena. */
void *hsp_arena_resize(hsp_arena *arena, void *array, int64_t count, size_t size);
/* Frees one array early, or hands it to another arena. Both ignore NULL. */
void hsp_arena_drop(hsp_arena *arena, const void *array);
void hsp_arena_move(hsp_arena *from, hsp_arena *to, const void *array);
/* Hands all arrays to another arena. */
void hsp_arena_merge(hsp_arena *from, hsp_arena *to);
/* Frees everything and forgets a failure. The arena may lie in one of its own arrays. */
void hsp_arena_release(hsp_arena *arena);

/* First touches dominate the set-up of a large matrix, and huge pages need 512 times fewer. */
void hsp_advise_huge_pages(void *memory, size_t bytes);

#ifdef __cplusplus
}
#endif

#endif
