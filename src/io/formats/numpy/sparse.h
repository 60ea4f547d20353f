/* SciPy's save_npz stores a sparse matrix as several arrays: "shape", "data", "format" with a name
 * such as csr, and the indices that this format has. */
#ifndef HSP_IO_FORMATS_NUMPY_SPARSE_H
#define HSP_IO_FORMATS_NUMPY_SPARSE_H

#include "io/reader/catalog.h"

/* The details of the catalog's items are hsp_numpy_array. */
bool hsp_holds_scipy_matrix(const hsp_catalog *catalog);

/* The reader's state begins with an hsp_stored_matrix. The choice may name the format. */
hsp_status hsp_begin_scipy_matrix(hsp_reader *reader, const hsp_catalog *catalog);

#endif
