/* The last step of every call that makes rows. */
#ifndef HSP_ROWS_INPUT_OUTCOME_H
#define HSP_ROWS_INPUT_OUTCOME_H

#include "rows/rows.h"

/* Passes an agreed status on. Unless it is HSP_OK, the rows are destroyed and *rows is NULL. */
static inline hsp_status hsp_keep_rows(hsp_status status, hsp_rows **rows) {
    if (status != HSP_OK) {
        hsp_rows_destroy(*rows);
        *rows = NULL;
    }
    return status;
}

#endif
