/* The message of the failure that ends a run. It comes from the library or from the command itself,
 * and is printed once. */
#ifndef HSP_CLI_OUTPUT_FAILURE_H
#define HSP_CLI_OUTPUT_FAILURE_H

#include <halosparse.h>

enum {
    FAILURE_SIZE = 2048
};

/* The arguments may include failure_message(). */
void failure_set(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* Keeps the library's message for a failed status, unless there is a message already. */
void failure_note(hsp_status status);
const char *failure_message(void);
/* To standard error, once. */
void failure_print(void);
/* For a caller that has dealt with the failure and goes on. */
void failure_clear(void);

#define fail(status, ...) (failure_set(__VA_ARGS__), (status))
#define out_of_memory(purpose) fail(HSP_ERROR_MEMORY, "out of host memory for %s", (purpose))

/* Returns a failed status from the calling function. Use it only on a status that is the same on
 * every rank: a rank that returned alone would leave the others waiting. */
#define TRY(call)                                                                                  \
    do {                                                                                           \
        const hsp_status tried = (call);                                                           \
        if (tried != HSP_OK) {                                                                     \
            failure_note(tried);                                                                   \
            return tried;                                                                          \
        }                                                                                          \
    } while (0)

#endif
