#include "io/streams/writer.h"

#include "base/arithmetic.h"

#include <omp.h>

enum {
    PIECE_ITEMS = 1 << 14,
    PIECE_BYTES = PIECE_ITEMS * HSP_ITEM_BYTES
};

hsp_status hsp_funnel_open(hsp_funnel *funnel, const hsp_team *team, const char *path) {
    *funnel = (hsp_funnel){.team = team, .pieces = omp_get_max_threads()};
    funnel->buffer = hsp_arena_take(&funnel->arena, funnel->pieces, PIECE_BYTES);
    funnel->lengths = HSP_ARRAY(&funnel->arena, int, funnel->pieces);
    hsp_status status = hsp_agree(team, funnel->arena.status);
    if (status == HSP_OK) {
        status = hsp_agree(team, team->rank == 0 ? hsp_output_open(&funnel->output, path) : HSP_OK);
    }
    if (status != HSP_OK) {
        hsp_arena_release(&funnel->arena);
    }
    return status;
}

hsp_status hsp_funnel_close(hsp_funnel *funnel) {
    hsp_arena_release(&funnel->arena);
    const hsp_team *team = funnel->team;
    const hsp_status whole = hsp_team_check(team, 0);
    return hsp_agree(team, team->rank == 0
                               ? HSP_LONG_WORK(team, hsp_output_close(&funnel->output, whole))
                               : whole);
}

void hsp_funnel_header(hsp_funnel *funnel, const char *bytes, size_t count) {
    if (funnel->team->rank == 0) {
        hsp_output_write(&funnel->output, bytes, count);
    }
}

/* Every rank hears the length of each piece, so those that wait for their turn see progress and
 * their time limit starts afresh. An empty piece is a sender's last. */
static hsp_status pass_piece(hsp_funnel *funnel, int sender, char *bytes, int *count) {
    const hsp_team *team = funnel->team;
    HSP_TRY(hsp_team_broadcast(team, count, sizeof *count, sender));
    if (sender > 0 && (team->rank == sender || team->rank == 0)) {
        HSP_TRY(hsp_team_pass(team, bytes, (size_t)*count, sender, 0));
    }
    if (team->rank == 0) {
        hsp_output_write(&funnel->output, bytes, (size_t)*count);
    }
    return HSP_OK;
}

static hsp_status send_items(hsp_funnel *funnel, hsp_encoder encode, const void *data,
                             int64_t count) {
    const int sender = funnel->team->rank;
    for (int64_t done = 0; done < count; done += (int64_t)funnel->pieces * PIECE_ITEMS) {
        const int64_t pieces = HSP_MIN(funnel->pieces, hsp_divide_up(count - done, PIECE_ITEMS));
#pragma omp parallel for if (pieces > 1)
        for (int64_t piece = 0; piece < pieces; piece++) {
            const int64_t first = done + piece * PIECE_ITEMS;
            char *bytes = funnel->buffer + piece * PIECE_BYTES;
            const char *end = encode(data, first, HSP_MIN(first + PIECE_ITEMS, count), bytes);
            funnel->lengths[piece] = (int)(end - bytes);
        }
        for (int64_t piece = 0; piece < pieces; piece++) {
            HSP_TRY(pass_piece(funnel, sender, funnel->buffer + piece * PIECE_BYTES,
                               &funnel->lengths[piece]));
        }
    }
    return pass_piece(funnel, sender, funnel->buffer, &(int){0});
}

static hsp_status follow_sender(hsp_funnel *funnel, int sender) {
    for (int count = 1; count > 0;) {
        HSP_TRY(pass_piece(funnel, sender, funnel->buffer, &count));
    }
    return HSP_OK;
}

/* If the team is lost on the way, closing the funnel says so. */
void hsp_funnel_items(hsp_funnel *funnel, hsp_encoder encode, const void *data, int64_t count) {
    hsp_status status = HSP_OK;
    for (int sender = 0; sender < funnel->team->size && status == HSP_OK; sender++) {
        status = sender == funnel->team->rank ? send_items(funnel, encode, data, count)
                                              : follow_sender(funnel, sender);
    }
}
