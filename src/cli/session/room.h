/* The host memory that a subcommand needs beside the rows, so that loading can refuse at once what
 * would fail later. It is the least that any format and method take: work that fits must pass. */
#ifndef HSP_CLI_SESSION_ROOM_H
#define HSP_CLI_SESSION_ROOM_H

#include "cli/session/session.h"

/* For a matrix, or a survey of one. */
hsp_room room_for_matrix(void);

/* For that, and k columns of x and of y in elements of `size` bytes: on the device, if its memory
 * is the host's, and on their way back from it. */
hsp_room room_for_products(const session *run, int k, size_t size);

/* For a subcommand other than bench, going by its table and its flags. */
hsp_room room_for_command(const session *run);

#endif
