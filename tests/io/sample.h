/* Seeded random matrices, and writers for each format that share no code with the library. */
#ifndef HSP_TESTS_IO_SAMPLE_H
#define HSP_TESTS_IO_SAMPLE_H

#include "io/files.h"

#include <stdio.h>

enum {
    LARGEST_SAMPLE = 24
};

typedef struct sample {
    uint64_t chance; /* the generator's state, which also picks a writer's quirks */
    int rows;
    int columns;
    int mirror; /* 0, 1 for symmetric, or -1 for skew-symmetric */
    int entries;
    bool stored[LARGEST_SAMPLE * LARGEST_SAMPLE];
    double values[LARGEST_SAMPLE * LARGEST_SAMPLE]; /* row-major */
} sample;

/* A number from 0 to count - 1. */
int draw(sample *matrix, int count);

/* With `single`, every value fits a float. A graph is symmetric, with no diagonal. */
void make_sample(uint64_t seed, bool single, bool graph, sample *matrix);

typedef void (*sample_writer)(sample *matrix, FILE *file);

void write_market(sample *matrix, FILE *file);
void write_boeing(sample *matrix, FILE *file);
void write_graph(sample *matrix, FILE *file);
void write_petsc(sample *matrix, FILE *file); /* needs single values */
void write_plain(sample *matrix, FILE *file); /* as vectors */

/* Collective. Writes the sample in the scratch folder, and returns its path. */
const char *put_sample(const char *name, sample *matrix, sample_writer writer);

#endif
