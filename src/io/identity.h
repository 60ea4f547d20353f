/* Hashes of a file, a text or a matrix. Ranks compare them to find out whether they were given the
 * same one. */
#ifndef HSP_IO_IDENTITY_H
#define HSP_IO_IDENTITY_H

#include "base/csr.h"

#include <sys/stat.h>

/* Equal wherever one file is seen, also over a network, and different for a copy of it. */
int64_t hsp_file_identity(const struct stat *about);

int64_t hsp_text_digest(const char *text);
int64_t hsp_slab_digest(const hsp_slab *slab);

#endif
