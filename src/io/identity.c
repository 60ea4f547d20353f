#include "io/identity.h"

#include "base/arithmetic.h"
#include "base/number.h"

static int64_t absorb(int64_t digest, uint64_t word) {
    return (int64_t)hsp_mix((uint64_t)digest + 1 + word);
}

/* The device's number is left out, because each node has its own for a network file system. */
int64_t hsp_file_identity(const struct stat *about) {
    const int64_t facts[] = {(int64_t)about->st_ino, about->st_size,        about->st_mtim.tv_sec,
                             about->st_mtim.tv_nsec, about->st_ctim.tv_sec, about->st_ctim.tv_nsec};
    int64_t digest = 0;
    for (int i = 0; i < HSP_COUNT(facts); i++) {
        digest = absorb(digest, (uint64_t)facts[i]);
    }
    return digest;
}

int64_t hsp_text_digest(const char *text) {
    int64_t digest = 0;
    for (; *text != '\0'; text++) {
        digest = absorb(digest, (unsigned char)*text);
    }
    return digest;
}

int64_t hsp_slab_digest(const hsp_slab *slab) {
    int64_t digest = absorb(0, (uint64_t)slab->global_columns);
    for (int64_t row = 0; row < slab->rows; row++) {
        digest = absorb(digest, (uint64_t)slab->offsets[row + 1]);
    }
    for (int64_t entry = 0; entry < slab->offsets[slab->rows]; entry++) {
        digest = absorb(digest, (uint64_t)slab->columns[entry]);
        digest = absorb(digest, hsp_bits(slab->values[entry]));
    }
    return digest;
}
