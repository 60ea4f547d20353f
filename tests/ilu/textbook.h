/* ILU(0) on a dense array in long double, one unknown at a time. It shares no code with the
 * library. */
#ifndef HSP_TESTS_ILU_TEXTBOOK_H
#define HSP_TESTS_ILU_TEXTBOOK_H

#include "support/oracle.h"

typedef struct ilu_kind {
    int node_size;
    bool by_colours;
    bool overlaps;
} ilu_kind;

/* M^-1 r for a whole vector. Only this rank's rows of the result count. Free it. */
double *apply_textbook_ilu(const subject *s, ilu_kind kind, const double *r);

#endif
