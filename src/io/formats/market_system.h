/* AmgX and Lis extend Matrix Market to a whole system. After the entries come these sections, each
 * only if the header announces it:
 *   diagonal   AmgX alone: the diagonal blocks, row by row, which are then not among the entries
 *   b          the right-hand side
 *   x          the initial guess
 * AmgX announces them in a comment, such as "%%AMGX 2 2 diagonal rhs solution" for blocks of 2 x 2,
 * and may put a vector's length before its values. Its sizes and indices count numbers, not blocks.
 * Lis adds a flag for b and one for x to the size line, and puts an index before each value. */
#ifndef HSP_IO_FORMATS_MARKET_SYSTEM_H
#define HSP_IO_FORMATS_MARKET_SYSTEM_H

#include "io/formats/table.h"

typedef enum hsp_section_kind {
    HSP_SECTION_DIAGONAL,
    HSP_SECTION_RHS,
    HSP_SECTION_GUESS,
    HSP_SECTIONS
} hsp_section_kind;

typedef struct hsp_section {
    bool present;
    hsp_mark start;
    int64_t end;
} hsp_section;

/* The state of a Matrix Market reader. */
typedef struct hsp_market_system {
    hsp_table table;
    bool from_amgx;
    bool from_lis;
    int64_t block_sizes[2]; /* 0 if none was given */
    int64_t order;          /* the matrix's rows */
    hsp_section sections[HSP_SECTIONS];
} hsp_market_system;

/* Does nothing with a line that is not AmgX's comment. */
hsp_status hsp_read_amgx_comment(hsp_span line, hsp_market_system *system);
/* The flags say whether there are b and x, and whether the data is binary. */
hsp_status hsp_read_lis_flags(const int64_t flags[3], hsp_market_system *system);

/* After the size line: finds the sections, and turns to what the reader wants. */
hsp_status hsp_open_market_system(hsp_reader *reader);

hsp_status hsp_market_system_next(hsp_reader *reader, hsp_entries *batch);
hsp_status hsp_market_system_rhs(hsp_reader *reader, bool *found);
hsp_status hsp_market_system_guess(hsp_reader *reader, bool *found);

#endif
