/* Compressed multi-row storage, after Koza, Matyka, Szkoda and Mirosław (2014).
 *
 * A strip is `height` consecutive rows with one pointer. Each entry keeps its row within the strip
 * in the low 4 bits of its column word. A warp takes a strip, and lane l adds into slot
 * (row, l mod `slots`) of a buffer. With fewer than 32 slots per row, strips are whole batches of
 * 32 entries, arranged so that no two entries of a batch share a slot. */
#ifndef HSP_LAYOUT_CMRS_H
#define HSP_LAYOUT_CMRS_H

#include <stdint.h>

enum {
    HSP_CMRS_ROW_BITS = 4,
    HSP_CMRS_TALLEST = 1 << HSP_CMRS_ROW_BITS,
    HSP_CMRS_FULL = 32, /* slots per row */
    HSP_CMRS_REDUCED = 8,
    HSP_CMRS_STRIPS = 4 /* per item */
};

#define HSP_CMRS_PADDING UINT32_MAX

typedef struct hsp_cmrs {
    int32_t rows;
    int32_t strips;
    int32_t height;
    int32_t slots;
    const int32_t *starts; /* strips + 1 */
    const uint32_t *words;
    const void *values;
} hsp_cmrs;

#endif
