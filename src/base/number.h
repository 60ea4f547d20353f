/* Numbers, whatever locale the host program has set. */
#ifndef HSP_BASE_NUMBER_H
#define HSP_BASE_NUMBER_H

#include <stdint.h>
#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Reads a number at the start of [first, last). Returns its end, or NULL if there is none. */
const char *hsp_parse_real(const char *first, const char *last, double *value);

static inline uint64_t hsp_bits(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

#ifdef __cplusplus
}
#endif

#endif
