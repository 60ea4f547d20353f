/* Failures: a status to return, and a message kept for the calling thread. */
#ifndef HSP_BASE_STATUS_H
#define HSP_BASE_STATUS_H

#include <halosparse.h>

#ifdef __cplusplus
extern "C" {
#endif

enum {
    HSP_MESSAGE_SIZE = 1024
};

/* The arguments may include hsp_last_error(). Not for OpenMP workers: each has its own message. */
void hsp_set_message(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Sets the message and yields the status. A macro, so that analysers see which status. */
#define hsp_fail(status, ...) (hsp_set_message(__VA_ARGS__), (status))

/* Between two collectives, use this only on a status that the ranks have agreed on. */
#define HSP_TRY(call)                                                                              \
    do {                                                                                           \
        const hsp_status tried = (call);                                                           \
        if (tried != HSP_OK) {                                                                     \
            return tried;                                                                          \
        }                                                                                          \
    } while (0)

#ifdef __cplusplus
}
#endif

#endif
