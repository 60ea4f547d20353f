/* A table is lines of numbers, each with the same fields: the body of a Matrix Market or plain text
 * file. Threads parse separate ranges of it. A format whose reader->state is an hsp_table can use
 * the two functions below as its `next` and `split`. */
#ifndef HSP_IO_FORMATS_TABLE_H
#define HSP_IO_FORMATS_TABLE_H

#include "io/reader/file_format.h"

typedef struct hsp_table {
    int indices;        /* none, the row, or the row and the column */
    int64_t values;     /* after them; with none the value is 1, and each makes an entry */
    const char *remedy; /* for a line with other fields */
} hsp_table;

hsp_status hsp_table_next(hsp_reader *reader, hsp_entries *batch);
hsp_status hsp_table_split(hsp_reader *reader, int part, int parts);

#endif
