/* Estimates the host memory that a subcommand will need beside the matrix's rows. Loading takes the
 * estimate, and refuses at once a matrix that would run out of memory later. Each estimate is a
 * lower bound over all formats and methods, so that no work is refused which would have fitted. */
#ifndef HSP_CLI_SESSION_ROOM_H
#define HSP_CLI_SESSION_ROOM_H

#include "cli/session/session.h"

/* For a matrix, and for k columns of x and of y in elements of `size` bytes. That is a buffer to
 * download y into, plus x and y themselves if the device works in host memory. */
hsp_room room_for_products(const session *run, int k, size_t size);

/* For a subcommand other than bench, going by its table and its flags. */
hsp_room room_for_command(const session *run);

#endif
