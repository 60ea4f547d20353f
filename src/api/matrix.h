/* The public matrix: an operator, and what ties it to the caller's numbering and other handles. */
#ifndef HSP_API_MATRIX_H
#define HSP_API_MATRIX_H

#include "distributed/transpose.h"
#include "operator/operator.h"
#include "rows/route.h"

struct hsp_matrix {
    hsp_arena arena; /* holds the matrix itself */
    int references;  /* the caller's, and one per solver */
    hsp_operator op;
    const int64_t *original_columns; /* the caller's numbers; NULL if they are ours */
    hsp_route *route;                /* that new values take on the host; NULL for none */

    /* The transposes that follow this matrix's values, as a list. */
    hsp_matrix *first_transpose;
    /* For a transpose. Its original is NULL once that has been destroyed. */
    bool is_transpose;
    hsp_matrix *original;
    hsp_matrix *next_transpose;
    hsp_transposition transposition;

    double setup_seconds;
    hsp_report report;
};

/* The arrays of distributed rows, as a caller would give them. */
hsp_csr_arrays hsp_arrays_of_rows(const hsp_rows *rows);

#endif
