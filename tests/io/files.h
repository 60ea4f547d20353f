/* Making files, and checking what is read from them. Every function is collective. */
#ifndef HSP_TESTS_IO_FILES_H
#define HSP_TESTS_IO_FILES_H

#include "support/harness.h"

#define GENERAL "%%MatrixMarket matrix coordinate real general\n"
#define SYMMETRIC "%%MatrixMarket matrix coordinate real symmetric\n"
#define SKEW "%%MatrixMarket matrix coordinate real skew-symmetric\n"
#define ARRAY "%%MatrixMarket matrix array real general\n"

/* A path in the scratch folder, valid until the eighth call after this one. */
const char *scratch_path(const char *name);

/* Write a file in the scratch folder, and return its scratch_path. */
const char *put_bytes(const char *name, const void *bytes, size_t count);
const char *put_text(const char *name, const char *content);

/* A whole file, with a NUL after it. The caller frees it. */
char *get_bytes(const char *path, size_t *count);

hsp_rows *load(const char *path);

/* An empty matrix with this many rows and columns, dealt evenly. */
hsp_rows *empty_rows(int64_t size);

/* These compare bits, with dense row-major arrays. An entry that is not stored counts as 0. */
void check_dense(const hsp_rows *rows, int64_t height, int64_t width, const double *expected);
void check_same_rows(const hsp_rows *rows, const hsp_rows *expected);
void check_matrix(const char *path, int64_t height, int64_t width, int64_t entries,
                  const double *expected);
void check_vectors(const char *path, int64_t length, int k, const double *expected);
void check_stored_rhs(const char *path, int k, const double *expected);

/* The message must begin with the path, hold the phrase, and offer a remedy after a semicolon. */
void check_refused(const char *path, const char *phrase);
void check_vectors_refused(const char *path, int64_t length, const char *phrase);

#endif
