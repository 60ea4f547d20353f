/* What the strict device offers a transport that runs in its queues, as NCCL does in a GPU's. */
#ifndef HSP_DEVICE_STRICT_H
#define HSP_DEVICE_STRICT_H

#include "device/device.h"

/* Work that may take several tries, like a kernel that waits for another rank. */
typedef struct hsp_strict_call {
    bool (*attempt)(const struct hsp_strict_call *call,
                    bool first); /* returns whether it is done */
    void *owner;
    const void *plan;
    void *from;
    void *to;
    size_t size;
    const void *registered; /* device memory that must outlive any graph that holds the call */
} hsp_strict_call;

void hsp_strict_queue_call(hsp_device *device, hsp_queue queue, hsp_strict_call call);

/* Runs all queued work that can run, as a GPU would while its host waits for something else. */
void hsp_strict_advance(void *device);

#endif
