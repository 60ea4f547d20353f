#include "io/streams/writer.h"

#include "base/arithmetic.h"

#include <omp.h>

enum {
    PIECE_ITEMS = 1 << 14,
    PIECE_BYTES = PIECE_ITEMS * HSP_ITEM_BYTES
};

static hsp_status close_file(hsp_writer *writer, hsp_status status) {
    status = hsp_pack_close(&writer->packer, writer->output.path, status);
    return hsp_output_close(&writer->output, status);
}

static hsp_status open_file(hsp_writer *writer, const char *path, hsp_packing packing) {
    HSP_TRY(hsp_output_open(&writer->output, path));
    const hsp_status status =
        packing == HSP_UNPACKED ? HSP_OK : hsp_pack_open(&writer->packer, packing, &writer->output);
    return status == HSP_OK ? HSP_OK : close_file(writer, status);
}

hsp_status hsp_writer_open(hsp_writer *writer, const hsp_team *team, const char *path,
                           hsp_packing packing) {
    *writer = (hsp_writer){.team = team, .pieces = omp_get_max_threads()};
    writer->buffer = hsp_arena_take(&writer->arena, writer->pieces, PIECE_BYTES);
    writer->lengths = HSP_ARRAY(&writer->arena, int, writer->pieces);
    hsp_status status = hsp_agree(team, writer->arena.status);
    if (status == HSP_OK) {
        status = hsp_agree(team, team->rank == 0 ? open_file(writer, path, packing) : HSP_OK);
    }
    if (status != HSP_OK) {
        hsp_arena_release(&writer->arena);
    }
    return status;
}

hsp_status hsp_writer_close(hsp_writer *writer) {
    hsp_arena_release(&writer->arena);
    const hsp_team *team = writer->team;
    const hsp_status whole = hsp_team_check(team, 0);
    return hsp_agree(team,
                     team->rank == 0 ? HSP_LONG_WORK(team, close_file(writer, whole)) : whole);
}

void hsp_begin_member(hsp_writer *writer, const char *name, int64_t bytes) {
    if (writer->team->rank == 0) {
        hsp_pack_begin_member(&writer->packer, name, bytes);
    }
}

void hsp_write_once(hsp_writer *writer, const char *bytes, size_t count) {
    if (writer->packer.archive != NULL) {
        hsp_pack_write(&writer->packer, bytes, count);
    } else if (writer->team->rank == 0) {
        hsp_output_write(&writer->output, bytes, count);
    }
}

/* Collective. Sends one piece to rank 0, which writes it. Its length is broadcast, so that ranks
 * which wait for their turn see progress and do not time out. An empty piece ends a sender's
 * turn. */
static hsp_status pass_piece(hsp_writer *writer, int sender, char *bytes, int *count) {
    const hsp_team *team = writer->team;
    HSP_TRY(hsp_team_broadcast(team, count, sizeof *count, sender));
    if (sender > 0 && (team->rank == sender || team->rank == 0)) {
        HSP_TRY(hsp_team_pass(team, bytes, (size_t)*count, sender, 0));
    }
    hsp_write_once(writer, bytes, (size_t)*count);
    return HSP_OK;
}

static hsp_status send_items(hsp_writer *writer, hsp_encoder encode, const void *data,
                             int64_t count) {
    const int sender = writer->team->rank;
    for (int64_t done = 0; done < count; done += (int64_t)writer->pieces * PIECE_ITEMS) {
        const int64_t pieces = HSP_MIN(writer->pieces, hsp_divide_up(count - done, PIECE_ITEMS));
#pragma omp parallel for if (pieces > 1)
        for (int64_t piece = 0; piece < pieces; piece++) {
            const int64_t first = done + piece * PIECE_ITEMS;
            char *bytes = writer->buffer + piece * PIECE_BYTES;
            const char *end = encode(data, first, HSP_MIN(first + PIECE_ITEMS, count), bytes);
            writer->lengths[piece] = (int)(end - bytes);
        }
        for (int64_t piece = 0; piece < pieces; piece++) {
            HSP_TRY(pass_piece(writer, sender, writer->buffer + piece * PIECE_BYTES,
                               &writer->lengths[piece]));
        }
    }
    return pass_piece(writer, sender, writer->buffer, &(int){0});
}

static hsp_status follow_sender(hsp_writer *writer, int sender) {
    for (int count = 1; count > 0;) {
        HSP_TRY(pass_piece(writer, sender, writer->buffer, &count));
    }
    return HSP_OK;
}

/* If the team is lost on the way, closing the writer says so. */
void hsp_write_items(hsp_writer *writer, hsp_encoder encode, const void *data, int64_t count) {
    hsp_status status = HSP_OK;
    for (int sender = 0; sender < writer->team->size && status == HSP_OK; sender++) {
        status = sender == writer->team->rank ? send_items(writer, encode, data, count)
                                              : follow_sender(writer, sender);
    }
}
