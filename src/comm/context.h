/* The context: ranks, their devices, and the transport between them. */
#ifndef HSP_COMM_CONTEXT_H
#define HSP_COMM_CONTEXT_H

#include "base/arena.h"
#include "base/report.h"
#include "comm/team.h"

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
    char pending[HSP_MESSAGE_SIZE]; /* a product's bad argument that the other ranks must hear of */
    hsp_report report;
};

/* hsp_context_destroy gives a reference back. */
static inline hsp_context *hsp_context_retain(hsp_context *context) {
    context->references++;
    return context;
}

#endif
