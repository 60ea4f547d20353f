/* The context: ranks, their devices, and the transport between them. */
#ifndef HSP_COMM_CONTEXT_H
#define HSP_COMM_CONTEXT_H

#include "base/arena.h"
#include "base/report.h"
#include "comm/launch.h"

struct hsp_context {
    hsp_arena arena; /* holds the context itself */
    int references;  /* the caller's, and one per handle made from it */
    hsp_team team;
    hsp_options options;
    struct hsp_device *device;
    struct hsp_transport *transport;
    char device_reason[HSP_MESSAGE_SIZE];
    const char *transport_reason;
    bool timing;
    hsp_launch_facts launch;
    hsp_status pending; /* a failure that the other ranks have yet to hear of */
    char pending_message[HSP_MESSAGE_SIZE];
    hsp_report report;
};

/* Collective. Does the work of hsp_context_create. */
hsp_status hsp_context_open(MPI_Comm comm, const struct hsp_option_table *table,
                            const char *options, hsp_context **context);

/* hsp_context_destroy gives a reference back. */
static inline hsp_context *hsp_context_retain(hsp_context *context) {
    context->references++;
    return context;
}

bool hsp_mpi_is_running(void);

/* Keeps this thread's failure for the next hsp_context_wait, unless one is kept already. */
void hsp_context_postpone(hsp_context *context, hsp_status status);

#endif
