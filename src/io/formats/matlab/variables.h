/* The arrays of numbers in a .mat file of version 5 or later, as matio gives them. This part knows
 * nothing of readers, so that the program of isolated.h can be built from it too. */
#ifndef HSP_IO_FORMATS_MATLAB_VARIABLES_H
#define HSP_IO_FORMATS_MATLAB_VARIABLES_H

#include "io/arrays/stored.h"
#include "io/reader/catalog.h"

/* What is known of an array before it is read. The flags are 0 or 1. */
typedef struct hsp_matlab_variable {
    char name[HSP_ITEM_NAME_SIZE]; /* a structure's field is named like Problem.A */
    int64_t rows;
    int64_t columns;
    int64_t dimensions;
    int32_t sparse;
    int32_t is_complex;
} hsp_matlab_variable;

/* A dense array has only values. A sparse one is stored by columns, with 32-bit indices. */
typedef struct hsp_matlab_contents {
    int32_t kind; /* of the values, as in hsp_number_type */
    int32_t width;
    int64_t bytes[HSP_STORED_ARRAYS];
    const void *arrays[HSP_STORED_ARRAYS];
} hsp_matlab_contents;

/* A zeroed one is closed. */
typedef struct hsp_matlab_file {
    int64_t count;
    hsp_matlab_variable *variables;
    char listing_error[160]; /* why matio stopped before the last variable, or "" */
    struct hsp_matio_file *handles;
} hsp_matlab_file;

/* Lists the variables. The file needs closing even after a failure. */
hsp_status hsp_matlab_open(const char *path, hsp_matlab_file *file);
/* The arrays last until the file is closed. */
hsp_status hsp_matlab_read(const hsp_matlab_file *file, int64_t index,
                           hsp_matlab_contents *contents);
void hsp_matlab_close(hsp_matlab_file *file);

#define HSP_MATLAB_MEMORY_REFUSAL                                                                  \
    "out of host memory for a MATLAB variable, which one rank must hold whole; use more memory, "  \
    "or save it as .npz"

#endif
