/* The header of one part of a matrix or a vector in hypre's IJ text format. It gives the part's
 * first and last row, and for a matrix also its first and last column:
 *   matrix                FIRST LAST FIRST LAST
 *   vector                FIRST LAST, on one line or on two
 *   several vectors       FIRST LAST, and a line of four numbers that begins with their count
 *   older ParCSR vector   the whole length, and a line with the first row and the one after the
 *                         last, or with the first rows of all parts */
#ifndef HSP_IO_FORMATS_HYPRE_HEADER_H
#define HSP_IO_FORMATS_HYPRE_HEADER_H

#include "io/text/token.h"

typedef struct hsp_hypre_header {
    int lines;
    int indices;      /* on each later line: 2 for a matrix, and 1 for vectors */
    int64_t values;   /* after them */
    int64_t first[2]; /* row and column */
    int64_t last[2];
    bool followed; /* by a line of the form that it announces */
    bool complex_values;
} hsp_hypre_header;

/* Returns whether the text, the start of part number `part`, begins with such a header. */
bool hsp_read_hypre_header(hsp_span text, int part, hsp_hypre_header *header);

#endif
