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
void hsp_write_plain_vectors(hsp_writer *writer, char separator, const hsp_vector_slab *vectors);
/* Lines of a row, a column and a value, counted from 1. The second ends them with "ROWS COLUMNS 0"
 * if the last entry does not show the sizes, as MATLAB's spconvert expects. */
void hsp_write_entries(hsp_writer *writer, char separator, const hsp_slab *slab);
void hsp_write_triplets(hsp_writer *writer, char separator, const hsp_slab *slab);

/* An array, of one dimension for one vector. Outside a zip archive, the member is NULL. */
void hsp_write_numpy_vectors(hsp_writer *writer, const char *member,
                             const hsp_vector_slab *vectors);
/* The members that SciPy's save_npz gives a CSR matrix. */
void hsp_write_scipy_matrix(hsp_writer *writer, const hsp_slab *slab, int64_t global_entries);

void hsp_write_petsc_matrix(hsp_writer *writer, hsp_petsc_widths widths, const hsp_slab *slab,
                            int64_t global_entries);
/* One Vec after another. */
void hsp_write_petsc_vectors(hsp_writer *writer, hsp_petsc_widths widths,
                             const hsp_vector_slab *vectors);

#endif
