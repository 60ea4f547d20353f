/* Matrices made from a description such as "poisson3d:64". Each rank makes only its own rows, and
 * the matrix does not depend on the number of ranks or threads. */
#ifndef HSP_IO_GENERATORS_GENERATOR_H
#define HSP_IO_GENERATORS_GENERATOR_H

#include "base/csr.h"

/* Who asks for a matrix, and what a generator needs of it. */
typedef struct hsp_client {
    int rank;
    int ranks;
    void *user; /* for the two functions */
    /* Gives this rank the whole of a file, for generators that repeat one. */
    hsp_status (*read_file)(void *user, const char *path, hsp_arena *arena, hsp_slab *slab);
    /* May refuse a matrix of these sizes before any of it is made. May be NULL. */
    hsp_status (*admit)(void *user, double rows, double columns, double entries);
} hsp_client;

/* What some generators give beside the matrix, with one number for each of the slab's rows. */
typedef struct hsp_generated_vectors {
    double *rhs;         /* or NULL */
    int dimensions;      /* 0 without coordinates; else also the number of unknowns of a node */
    double *coordinates; /* row-major, by node */
} hsp_generated_vectors;

/* Whether source begins with a generator's name and a colon. */
bool hsp_is_generator(const char *source);

/* Walks the generators from 0. NULL past the end. */
const char *hsp_generator_name(int index);

/* The file that a source reads: itself, the one behind a generator, or NULL. */
const char *hsp_source_file(const char *source);

/* Fills slab, from arena, with the rows that hsp_even_start deals to one rank; where there are
 * coordinates, it deals whole nodes. `vectors` comes zeroed, or is NULL if none are wanted.
 * Collective only if the client's functions are. */
hsp_status hsp_generate(const char *source, const hsp_client *client, hsp_arena *arena,
                        hsp_slab *slab, hsp_generated_vectors *vectors);

#endif
