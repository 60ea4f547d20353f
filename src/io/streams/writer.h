/* Gathers the contents of one file from all ranks. An item is whatever a format writes one by one,
 * such as an entry or a row's length. Each rank encodes its own items as bytes, in pieces of
 * bounded size, and rank 0 writes the pieces in rank order. So only rank 0 needs access to the
 * path, and no rank holds the whole file. */
#ifndef HSP_IO_STREAMS_WRITER_H
#define HSP_IO_STREAMS_WRITER_H

#include "base/arena.h"
#include "comm/team.h"
#include "io/streams/pack.h"
#include "io/text/print.h"

enum {
    HSP_ITEM_BYTES = 3 * HSP_PRINTED_BYTES
};

typedef struct hsp_writer {
    const hsp_team *team;
    hsp_arena arena;
    int pieces; /* one per thread */
    char *buffer;
    int *lengths;
    hsp_output output; /* on rank 0 */
    hsp_packer packer; /* likewise, and open only if the file is packed */
} hsp_writer;

/* Writes the items [first, last), in up to HSP_ITEM_BYTES each, and returns the end. Several
 * threads call it at once. */
typedef char *(*hsp_encoder)(const void *data, int64_t first, int64_t last, char *bytes);

/* Collective, and agreed. After a success, the writer needs closing, which reports any failure. */
hsp_status hsp_writer_open(hsp_writer *writer, const hsp_team *team, const char *path,
                           hsp_packing packing);
hsp_status hsp_writer_close(hsp_writer *writer);

/* In a zip archive, the next `bytes` bytes from all ranks are a member of this name. */
void hsp_begin_member(hsp_writer *writer, const char *name, int64_t bytes);

/* Writes the bytes that rank 0 gives. */
void hsp_write_once(hsp_writer *writer, const char *bytes, size_t count);

/* Collective. Writes every rank's items. */
void hsp_write_items(hsp_writer *writer, hsp_encoder encode, const void *data, int64_t count);

#endif
