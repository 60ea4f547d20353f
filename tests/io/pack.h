/* Compressed files and archives in the scratch folder. Both functions are collective. */
#ifndef HSP_TESTS_IO_PACK_H
#define HSP_TESTS_IO_PACK_H

#include "io/files.h"

typedef struct member {
    const char *name; /* NULL after the last */
    const char *bytes;
    size_t count; /* 0 for text */
} member;

/* The format is one of libarchive's names, and so is the filter unless it is NULL. */
const char *pack(const char *name, const char *format, const char *filter, const member *members);
const char *compress_file(const char *path, const char *name, const char *filter);

#endif
