/* What the generators share: reading their arguments, and building a slab in two passes, of which
 * the first counts each row's entries and the second writes them. A "recipe" is a generator's own
 * parameters, which the passes hand to its function for one row. */
#ifndef HSP_IO_GENERATORS_RECIPE_H
#define HSP_IO_GENERATORS_RECIPE_H

#include "io/generators/generator.h"

/* One call of hsp_generate. */
typedef struct hsp_generator_request {
    const char *arguments; /* the text after the name and its colon */
    const hsp_client *client;
    hsp_arena *arena;
    hsp_slab *slab;
    hsp_generated_vectors *vectors; /* may be NULL */
} hsp_generator_request;

/* Reads up to `most` numbers between commas, the first `sizes` of them whole and positive. */
hsp_status hsp_read_arguments(const char *text, int most, int sizes, double *numbers, int *count);

/* Reads N, or one size per dimension. The sizes of further dimensions are 1. */
hsp_status hsp_read_grid(const char *text, int dimensions, int64_t sizes[3]);

/* Sets the slab's sizes, or refuses a matrix that the ranks cannot index or the client does not
 * admit. The counts are real so that no product overflows; the entries may be an estimate. */
hsp_status hsp_shape_slab(const hsp_generator_request *request, double rows, double columns,
                          double entries);

/* Writes a row with ascending columns, unless `columns` is NULL, and returns its length. */
typedef int64_t (*hsp_row_maker)(const void *recipe, int64_t row, int64_t *columns, double *values);

/* The first pass alone: sets the offsets, and allocates the columns and values uninitialised. */
hsp_status hsp_count_rows(const hsp_generator_request *request, hsp_row_maker make_row,
                          const void *recipe);
/* Both passes. */
hsp_status hsp_make_rows(const hsp_generator_request *request, hsp_row_maker make_row,
                         const void *recipe);

/* The chunk size for OpenMP's dynamic schedule. It gives enough chunks to balance the threads, and
 * keeps them large, so that two threads seldom write to the same page. */
static inline int64_t hsp_rows_per_turn(const hsp_slab *slab) {
    return slab->rows / 256 + 1;
}

hsp_status hsp_generate_poisson2d(const hsp_generator_request *request);
hsp_status hsp_generate_poisson3d(const hsp_generator_request *request);
hsp_status hsp_generate_diffusion7(const hsp_generator_request *request);
hsp_status hsp_generate_diffusion27(const hsp_generator_request *request);
hsp_status hsp_generate_convection7(const hsp_generator_request *request);
hsp_status hsp_generate_elasticity(const hsp_generator_request *request);
hsp_status hsp_generate_cloud(const hsp_generator_request *request);
hsp_status hsp_generate_shuffled_cloud(const hsp_generator_request *request);
hsp_status hsp_generate_rmat(const hsp_generator_request *request);
hsp_status hsp_generate_random(const hsp_generator_request *request);
hsp_status hsp_generate_two_four(const hsp_generator_request *request);
hsp_status hsp_generate_tiles(const hsp_generator_request *request);
hsp_status hsp_generate_jumps(const hsp_generator_request *request);
hsp_status hsp_generate_layers(const hsp_generator_request *request);
hsp_status hsp_generate_tets(const hsp_generator_request *request);
hsp_status hsp_generate_upwind(const hsp_generator_request *request);
hsp_status hsp_generate_solid(const hsp_generator_request *request);

#endif
