#include "io/entries.h"

#include "base/arithmetic.h"

hsp_status hsp_entries_resize(hsp_entries *entries, int64_t capacity) {
    hsp_entry *items = hsp_arena_resize(&entries->arena, entries->items, capacity, sizeof *items);
    if (items == NULL) {
        return HSP_ERROR_MEMORY;
    }
    entries->items = items;
    entries->capacity = capacity;
    return HSP_OK;
}

hsp_status hsp_entries_reserve(hsp_entries *entries, int64_t more) {
    if (entries->items != NULL && entries->count + more <= entries->capacity) {
        return HSP_OK;
    }
    return hsp_entries_resize(entries, HSP_MAX(entries->count + more, entries->capacity / 2 * 3));
}

void hsp_entries_release(hsp_entries *entries) {
    hsp_arena_release(&entries->arena);
    *entries = (hsp_entries){0};
}

void hsp_entries_transpose(hsp_entries *entries) {
    for (int64_t i = 0; i < entries->count; i++) {
        const hsp_entry entry = entries->items[i];
        entries->items[i] = (hsp_entry){entry.column, entry.row, entry.value};
    }
}
