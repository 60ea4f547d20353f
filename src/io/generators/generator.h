/* Matrices made from a description such as "poisson3d:64". Each rank makes only its own rows, and
 * the matrix does not depend on the number of ranks or threads. */
#ifndef HSP_IO_GENERATORS_GENERATOR_H
#define HSP_IO_GENERATORS_GENERATOR_H

#include "base/csr.h"

/* Reads a whole file on this rank alone, for generators that repeat one. */
typedef hsp_status (*hsp_file_reader)(const char *path, hsp_arena *arena, hsp_slab *slab);

/* Whether source begins with a generator's name and a colon. */
bool hsp_is_generator(const char *source);

/* Walks the generators from 0. NULL past the end. */
const char *hsp_generator_name(int index);

/* Fills slab, from arena, with the rows that hsp_even_start deals to one rank. Not collective. */
hsp_status hsp_generate(const char *source, int rank, int ranks, hsp_file_reader read_file,
                        hsp_arena *arena, hsp_slab *slab);

#endif
