#include "generators/whole.h"

hsp_status read_generated(void *user, const char *path, hsp_arena *arena, hsp_slab *slab) {
    (void)user;
    const bool ones = strncmp(path, "ones:", 5) == 0;
    HSP_TRY(hsp_generate(path + (ones ? 5 : 0), &(hsp_client){.ranks = 1}, arena, slab, NULL));
    for (int64_t entry = 0; ones && entry < count_entries(slab); entry++) {
        slab->values[entry] = 1;
    }
    return HSP_OK;
}

hsp_slab generate_whole(const char *source, hsp_arena *arena) {
    hsp_slab slab;
    assert_true(hsp_is_generator(source));
    const hsp_client client = {.ranks = 1, .read_file = read_generated};
    assert_ok(hsp_generate(source, &client, arena, &slab, NULL));
    return slab;
}

double value_at(const hsp_slab *slab, int64_t row, int64_t column) {
    for (int64_t entry = slab->offsets[row]; entry < slab->offsets[row + 1]; entry++) {
        if (slab->columns[entry] == column) {
            return slab->values[entry];
        }
    }
    return 0;
}
