#include "cli/session/room.h"

#include "cli/output/json.h"

#include <stdlib.h>
#include <string.h>

static bool works_on_host(const session *run) {
    return strcmp(json_text(run->result, "device"), "cuda") != 0;
}

/* The pattern with local indices, which lies in the device's memory. */
static hsp_room room_for_matrix(const session *run) {
    const double index = works_on_host(run) ? sizeof(int32_t) : 0;
    return (hsp_room){.per_row = index, .per_entry = index};
}

hsp_room room_for_products(const session *run, int k, size_t size) {
    const bool on_host = works_on_host(run);
    const double block = (double)k * (double)size;
    hsp_room room = room_for_matrix(run);
    room.per_row += on_host ? 2 * block : block;
    room.per_column += on_host ? block : 0;
    return room;
}

hsp_room room_for_command(const session *run) {
    const arguments *given = run->given;
    if (strstr(given->command->scopes, "matrix") == NULL) {
        return (hsp_room){0};
    }
    if (find_flag(given->command, "output") < 0) {
        return room_for_matrix(run);
    }
    const int index = find_flag(given->command, "k");
    const int k =
        index >= 0 && given->values[index] ? (int)strtol(given->values[index], NULL, 10) : 1;
    hsp_room room = room_for_products(run, k, given->element_size);
    room.per_row += (double)k * sizeof(double); /* the command's own copies */
    room.per_column += (double)k * sizeof(double);
    return room;
}
