/* The checksum of a member that a zip archive stores without compression. libarchive verifies it
 * only by reading the whole member on one thread, and does not tell it. Here threads and ranks
 * share that. */
#ifndef HSP_IO_STREAMS_ZIP_CHECKSUM_H
#define HSP_IO_STREAMS_ZIP_CHECKSUM_H

#include "io/streams/stream.h"

/* Finds the checksum that the archive declares for the `size` bytes at `start`. */
bool hsp_find_zip_checksum(int descriptor, int64_t start, int64_t size, uint32_t *checksum);

/* Sums one of `parts` ranges of a stream that is `unverified`, and clears that mark. The stream is
 * sound if the residues of all parts cancel under exclusive or. Any other stream's residue is 0. */
hsp_status hsp_zip_residue(hsp_stream *stream, int part, int parts, uint32_t *residue);

#endif
