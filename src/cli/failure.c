#include "cli/failure.h"

#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static char message[2048];

void failure_set(const char *format, ...) {
    char text[sizeof message] = "";
    va_list values;
    va_start(values, format);
    vsnprintf(text, sizeof text, format, values);
    va_end(values);
    memcpy(message, text, sizeof message);
}

void failure_note(hsp_status status) {
    if (status != HSP_OK && message[0] == '\0') {
        failure_set("%s", hsp_last_error());
    }
}

const char *failure_message(void) {
    return message;
}

void failure_clear(void) {
    message[0] = '\0';
}

hsp_status agree(hsp_status status) {
    failure_note(status);
    int rank;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    int first[2] = {status == HSP_OK ? INT_MAX : rank, (int)status};
    MPI_Allreduce(MPI_IN_PLACE, first, 1, MPI_2INT, MPI_MINLOC, MPI_COMM_WORLD);
    if (first[1] != HSP_OK) {
        MPI_Bcast(message, sizeof message, MPI_CHAR, first[0], MPI_COMM_WORLD);
    }
    return (hsp_status)first[1];
}
