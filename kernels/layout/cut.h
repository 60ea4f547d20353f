/* A place in a CSR matrix, at which one piece of work ends and the next begins. */
#ifndef HSP_LAYOUT_CUT_H
#define HSP_LAYOUT_CUT_H

#include <stdint.h>

typedef struct hsp_cut {
    int32_t row;
    int32_t entry;
} hsp_cut;

#endif
