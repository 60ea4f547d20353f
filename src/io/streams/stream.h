/* The bytes of a file, of a compressed file, or of one member of an archive. A file is "packed" if
 * it is compressed or an archive, and "plain" if it is a regular file that is not packed. A
 * NumPy array that a zip archive stores without compression counts as plain too.
 *
 * Messages give the cause alone; the reader adds the file's name. A zeroed stream is closed. */
#ifndef HSP_IO_STREAMS_STREAM_H
#define HSP_IO_STREAMS_STREAM_H

#include "base/status.h"

#include <stdbool.h>

enum {
    HSP_MEMBER_SIZE = 512
};

typedef struct hsp_stream {
    bool open;
    int descriptor;
    bool regular;      /* not a pipe, so it can be opened again */
    bool plain;        /* regular and not packed, so it can be read at any position */
    int64_t size;      /* of a plain stream, or as an archive declares it; -1 if it is unknown */
    int64_t start;     /* where a plain member lies in its archive */
    uint32_t checksum; /* that the archive declares for it */
    bool unverified;   /* that has yet to be compared */
    int64_t identity;  /* see hsp_file_identity */
    int64_t position;  /* of the next byte */
    struct hsp_unpacker *unpacker;
    char member[HSP_MEMBER_SIZE]; /* "" outside an archive */
    bool passed_rhs;              /* a member before this one was named like a right-hand side */
} hsp_stream;

/* In an archive, opens the member named, or with "" the matrix, or else the first NumPy array. */
hsp_status hsp_stream_open(hsp_stream *stream, const char *path, const char *member);
void hsp_stream_close(hsp_stream *stream);

/* Opens an archive at its first member, for hsp_unpack_next_member to go through all. */
hsp_status hsp_stream_open_archive(hsp_stream *stream, const char *path);

bool hsp_has_extension(const char *name, const char *extension);

/* Reads fewer bytes than asked for only at the end. */
hsp_status hsp_stream_read(hsp_stream *stream, char *buffer, int64_t bytes, int64_t *count);

/* Reads all of a range of a file. Returns 0 or an error number. */
int hsp_read_range(int descriptor, char *buffer, int64_t bytes, int64_t position);

/* Moves on from an archive's member NAME.EXT to NAME_b.mtx, if there is one. */
hsp_status hsp_stream_find_rhs(hsp_stream *stream, const char *path, bool *found);

#define HSP_DAMAGED_PACKING                                                                        \
    "the packed data is damaged or cut short (%s); download or copy it again"

#define HSP_PICKLE_REFUSAL                                                                         \
    "this is a Python pickle, which is never loaded because that can run code; save a matrix "     \
    "with scipy.sparse.save_npz, and an array of numbers with numpy.save"

#endif
