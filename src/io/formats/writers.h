/* The file formats that can be written. Every function is collective. */
#ifndef HSP_IO_FORMATS_WRITERS_H
#define HSP_IO_FORMATS_WRITERS_H

#include "base/csr.h"
#include "io/formats/extension.h"
#include "io/streams/writer.h"

/* This rank's rows of k vectors, row-major. */
typedef struct hsp_vector_slab {
    int64_t global_rows;
    int64_t first_row;
    int64_t rows;
    int k;
    const double *values;
} hsp_vector_slab;

void hsp_write_market_matrix(hsp_writer *writer, const hsp_slab *slab, int64_t global_entries);
/* What precedes the values of k vectors. */
void hsp_write_market_array_header(hsp_writer *writer, int64_t global_rows, int k);
void hsp_write_market_vectors(hsp_writer *writer, const hsp_vector_slab *vectors);

/* A row a line. */
void hsp_write_plain_vectors(hsp_writer *writer, const hsp_vector_slab *vectors);

void hsp_write_petsc_matrix(hsp_writer *writer, hsp_petsc_widths widths, const hsp_slab *slab,
                            int64_t global_entries);
/* One Vec after another. */
void hsp_write_petsc_vectors(hsp_writer *writer, hsp_petsc_widths widths,
                             const hsp_vector_slab *vectors);

#endif
