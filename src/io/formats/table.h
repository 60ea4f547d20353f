/* A table is lines of numbers, each with the same fields: the body of most text formats. Threads
 * parse separate ranges of it. A format whose reader->state begins with an hsp_table can use the
 * two functions below as its `next` and `split`. */
#ifndef HSP_IO_FORMATS_TABLE_H
#define HSP_IO_FORMATS_TABLE_H

#include "io/reader/file_format.h"

enum {
    HSP_ANY_COUNT = -1
};

typedef struct hsp_table {
    int indices; /* none, the row, or the row and the column */
    /* After them. With none the value is 1, and each makes an entry, in the next column. A table
     * without indices may have HSP_ANY_COUNT. */
    int64_t values;
    const char *remedy;       /* for a line with other fields */
    int64_t shifts[2];        /* added to a row and to a column, to make them count from 1 */
    const char *range_remedy; /* for an index out of range; NULL if the header gave the sizes */
    int64_t end;              /* the position at which the table ends; 0 for the end of the file */
    int64_t block;  /* unless 0, the values fill diagonal blocks of this size, row by row */
    int64_t placed; /* how many values have gone into those */
} hsp_table;

hsp_status hsp_table_next(hsp_reader *reader, hsp_entries *batch);
hsp_status hsp_table_split(hsp_reader *reader, int part, int parts);

#endif
