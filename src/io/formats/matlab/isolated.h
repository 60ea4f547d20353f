/* A file of version 7.3 is one of HDF5, and a damaged one can make that library overwrite memory or
 * loop for ever. So such a file is opened only in another process: the program of helper.c, which
 * is started once to list the variables, and once for each that is read.
 *
 * It takes the file on its standard input and, to read a variable, its index as an argument. On its
 * standard output it writes a reply, and then the list or the variable's three arrays. */
#ifndef HSP_IO_FORMATS_MATLAB_ISOLATED_H
#define HSP_IO_FORMATS_MATLAB_ISOLATED_H

#include "io/formats/matlab/variables.h"

typedef struct hsp_matlab_reply {
    int64_t status;
    char message[HSP_MESSAGE_SIZE]; /* of a failure, or else the listing's error */
    int64_t count;                  /* of the variables */
    hsp_matlab_contents contents;   /* its pointers mean nothing */
} hsp_matlab_reply;

/* Like hsp_matlab_open and hsp_matlab_read. The arrays are taken from the arena. */
hsp_status hsp_matlab_open_isolated(const char *path, hsp_matlab_file *file);
hsp_status hsp_matlab_read_isolated(const char *path, int64_t index, hsp_arena *arena,
                                    hsp_matlab_contents *contents);

#endif
