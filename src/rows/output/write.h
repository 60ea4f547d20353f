/* The checks that precede the writing of a file. */
#ifndef HSP_ROWS_OUTPUT_WRITE_H
#define HSP_ROWS_OUTPUT_WRITE_H

#include "io/formats/writers.h"

/* Collective, and agreed. The format that rank 0's path asks for. `largest` is the largest integer
 * to store. */
hsp_status hsp_agree_on_format(const hsp_team *team, const char *path, hsp_file_use use,
                               int64_t largest, hsp_output_format *format);

/* Not collective. Refuse a value that would overflow or underflow in the format, and name it. */
hsp_status hsp_check_entries_fit(const char *path, hsp_output_format format, const hsp_slab *slab);
hsp_status hsp_check_vectors_fit(const char *path, hsp_output_format format,
                                 const hsp_vector_slab *vectors);

#endif
