/* What every public function does first, and undoes as it returns. */
#ifndef HSP_COMM_ENTRY_H
#define HSP_COMM_ENTRY_H

#include "base/status.h"

/* The calling thread's state that the library changes while it works. */
typedef struct hsp_caller {
    int traps; /* the floating-point exceptions that raise a signal */
    void *gpu; /* the current CUDA context, or NULL */
} hsp_caller;

/* The library meets division by zero and overflow on purpose, and tests for the result. So it
 * turns the caller's traps off, on OpenMP's threads too. */
hsp_caller hsp_enter(void);
void hsp_leave(const hsp_caller *caller);

/* Gives the caller its state back at the end of the enclosing block. */
#define HSP_BORROW_THREAD()                                                                        \
    __attribute__((cleanup(hsp_leave), unused)) const hsp_caller caller = hsp_enter()

/* Sets the message for a NULL argument. A NULL handle mostly comes from a create that failed, so
 * the message of that failure is kept. */
void hsp_blame_null(const char *function, const char *argument);

#define HSP_REQUIRE(pointer)                                                                       \
    do {                                                                                           \
        if ((pointer) == NULL) {                                                                   \
            hsp_blame_null(__func__, #pointer);                                                    \
            return HSP_ERROR_INPUT;                                                                \
        }                                                                                          \
    } while (0)

/* Begins a public function that takes a handle and returns a status. */
#define HSP_ENTER(handle)                                                                          \
    HSP_REQUIRE(handle);                                                                           \
    HSP_BORROW_THREAD()

#endif
