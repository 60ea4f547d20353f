#include "comm/node.h"

#include "base/arithmetic.h"

hsp_status hsp_node_open(hsp_node *node, const hsp_team *team, MPI_Comm comm, hsp_device *device) {
    *node = (hsp_node){.team = team, .device = device};
    node->member_of = HSP_ARRAY(&node->arena, int, team->size);
    HSP_TRY(hsp_agree(team, node->arena.status));
    MPI_Comm_size(comm, &node->members);
    MPI_Comm_rank(comm, &node->self);
    MPI_Group everyone;
    MPI_Group members;
    MPI_Comm_group(team->comm, &everyone);
    MPI_Comm_group(comm, &members);
    for (int rank = 0; rank < team->size; rank++) {
        int member = MPI_UNDEFINED;
        MPI_Group_translate_ranks(everyone, 1, &rank, members, &member);
        node->member_of[rank] = member == MPI_UNDEFINED ? -1 : member;
    }
    MPI_Group_free(&everyone);
    MPI_Group_free(&members);
    return HSP_OK;
}

static hsp_status map_pieces(const hsp_node *node, const hsp_shared_name *names, void **pieces) {
    hsp_device *device = node->device;
    for (int rank = 0; rank < node->team->size; rank++) {
        const int member = node->member_of[rank];
        if (member >= 0 && member != node->self &&
            device->ops->sharing->map(device, &names[rank], &pieces[member]) != HSP_OK) {
            return hsp_fail(HSP_ERROR_UNAVAILABLE, "rank %d cannot reach the memory of rank %d: %s",
                            node->team->rank, rank, hsp_last_error());
        }
    }
    return HSP_OK;
}

static hsp_status fill_segment(hsp_node *node, hsp_segment *segment, hsp_shared_name *names) {
    hsp_device *device = node->device;
    hsp_shared_name mine = {{0}};
    HSP_TRY(
        hsp_agree(node->team, device->ops->sharing->create(device, segment->bytes,
                                                           &segment->pieces[node->self], &mine)));
    HSP_TRY(hsp_team_gather(node->team, &mine, sizeof mine, names));
    return hsp_agree(node->team, map_pieces(node, names, segment->pieces));
}

static void unmap_others(const hsp_node *node, const hsp_segment *segment) {
    for (int member = 0; member < node->members; member++) {
        if (member != node->self && segment->pieces[member] != NULL) {
            node->device->ops->sharing->unmap(node->device, segment->pieces[member]);
        }
    }
}

/* Releases a list of segments. CUDA forbids freeing what another process still has mapped, so on a
 * GPU the ranks meet in between. */
static void release_segments(const hsp_node *node, const hsp_segment *newest, bool abandon) {
    hsp_device *device = node->device;
    for (const hsp_segment *segment = newest; segment != NULL; segment = segment->older) {
        unmap_others(node, segment);
    }
    if (newest != NULL && device->ops->gpu != NULL) {
        hsp_team_all(node->team, true);
        abandon |= hsp_team_is_lost(node->team);
    }
    for (const hsp_segment *segment = newest; segment != NULL; segment = segment->older) {
        if (!abandon && segment->pieces[node->self] != NULL) {
            device->ops->sharing->destroy(device, segment->pieces[node->self]);
        }
        hsp_device_count_bytes(device, -segment->bytes);
    }
}

static hsp_status add_segment(hsp_node *node, int64_t bytes, hsp_arena *scratch) {
    hsp_shared_name *names = HSP_ARRAY(scratch, hsp_shared_name, node->team->size);
    hsp_segment *segment = HSP_ARRAY(scratch, hsp_segment, 1);
    void **pieces = HSP_ZEROS(scratch, void *, node->members);
    HSP_TRY(hsp_agree(node->team, scratch->status));
    *segment =
        (hsp_segment){hsp_round_up(bytes, node->device->ops->sharing->granule), pieces, NULL};
    hsp_device_count_bytes(node->device, segment->bytes);
    const hsp_status status = fill_segment(node, segment, names);
    if (status != HSP_OK) {
        release_segments(node, segment, false);
        return status;
    }
    segment->older = node->newest;
    node->newest = segment;
    hsp_arena_drop(scratch, names);
    hsp_arena_merge(scratch, &node->arena);
    return HSP_OK;
}

hsp_status hsp_node_add_segment(hsp_node *node, int64_t bytes) {
    hsp_arena scratch = {0};
    const hsp_status status = add_segment(node, bytes, &scratch);
    hsp_arena_release(&scratch);
    return status;
}

void hsp_node_close(hsp_node *node, bool abandon) {
    release_segments(node, node->newest, abandon);
    hsp_arena_release(&node->arena);
    *node = (hsp_node){0};
}
