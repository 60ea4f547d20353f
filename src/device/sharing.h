/* A device's memory that other processes of the node can map, and then read and write. */
#ifndef HSP_DEVICE_SHARING_H
#define HSP_DEVICE_SHARING_H

#include "device/device.h"

/* What another process needs to find such memory. It travels as bytes. */
typedef struct hsp_shared_name {
    char bytes[96];
} hsp_shared_name;

/* A failure leaves the device sound, and the address NULL. */
typedef struct hsp_sharing_ops {
    int64_t granule; /* sizes are multiples of this */
    /* The memory holds zeros by the time that this returns. */
    hsp_status (*create)(hsp_device *device, int64_t bytes, void **memory, hsp_shared_name *name);
    void (*destroy)(hsp_device *device, void *memory);
    /* HSP_ERROR_UNAVAILABLE if this device cannot reach that memory. */
    hsp_status (*map)(hsp_device *device, const hsp_shared_name *name, void **memory);
    void (*unmap)(hsp_device *device, void *memory);
} hsp_sharing_ops;

extern const hsp_sharing_ops hsp_host_sharing;

#endif
