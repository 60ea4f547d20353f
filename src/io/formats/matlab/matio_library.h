/* matio is opened on first use. It brings HDF5 and some thirty other libraries, which no other run
 * should have to load, and which a program may have in other versions. */
#ifndef HSP_IO_FORMATS_MATLAB_MATIO_LIBRARY_H
#define HSP_IO_FORMATS_MATLAB_MATIO_LIBRARY_H

#include "base/status.h"

#include <matio.h>

#define HSP_MATIO_FUNCTIONS(EACH)                                                                  \
    EACH(Mat_Open)                                                                                 \
    EACH(Mat_Close)                                                                                \
    EACH(Mat_LogInitFunc)                                                                          \
    EACH(Mat_VarReadNextInfo)                                                                      \
    EACH(Mat_VarReadDataAll)                                                                       \
    EACH(Mat_VarFree)                                                                              \
    EACH(Mat_VarGetNumberOfFields)                                                                 \
    EACH(Mat_VarGetStructFieldnames) EACH(Mat_VarGetStructFieldByIndex)

#define HSP_MATIO_POINTER(name) __typeof__(name) *(name);

typedef struct hsp_matio {
    HSP_MATIO_FUNCTIONS(HSP_MATIO_POINTER)
} hsp_matio;

hsp_status hsp_open_matio(const hsp_matio **matio);

/* The first error that matio has logged on this thread since the last call, or NULL. */
const char *hsp_take_matio_error(void);

#endif
