/* What a GPU offers beyond the device interface. Each library is opened on first use, so a missing
 * one disables one feature, with HSP_ERROR_UNAVAILABLE. */
#ifndef HSP_DEVICE_GPU_H
#define HSP_DEVICE_GPU_H

#include "device/pool.h"

typedef struct hsp_vendor_matrix hsp_vendor_matrix;

typedef struct hsp_nccl_id {
    char bytes[128];
} hsp_nccl_id;

/* Items [starts[i], starts[i + 1]) of the data go to ranks[i], or come from it. A negative
 * rank is nobody. */
typedef struct hsp_nccl_messages {
    int count;
    const int *ranks;
    const int64_t *starts;
    char *data;
} hsp_nccl_messages;

/* NCCL connects ranks in the first operation of each kind, which then blocks until they come. */
typedef struct hsp_nccl_exchange {
    hsp_nccl_messages sends;
    hsp_nccl_messages receives;
    size_t item_size;
    bool connects;
} hsp_nccl_exchange;

typedef struct hsp_nccl_sum {
    hsp_queue queue;
    int count;
    const double *local;
    double *total;
    bool connects;
} hsp_nccl_sum;

/* Whatever blocks does so under the device's watch. */
typedef struct hsp_nccl_ops {
    hsp_status (*load)(hsp_device *device);
    hsp_status (*make_id)(hsp_device *device, hsp_nccl_id *id);
    hsp_status (*connect)(hsp_device *device, const hsp_nccl_id *id, int rank, int ranks,
                          double timeout);
    /* Aborts if the device has failed, which releases kernels that wait for a lost rank. */
    void (*disconnect)(hsp_device *device);
    void (*poll)(hsp_device *device); /* fails the device on an asynchronous error */
    void (*exchange)(hsp_device *device, const hsp_nccl_exchange *exchange); /* on the side queue */
    void (*sum)(hsp_device *device, const hsp_nccl_sum *sum);
} hsp_nccl_ops;

typedef enum hsp_vendor_format {
    HSP_VENDOR_CSR,
    HSP_VENDOR_COO,
    HSP_VENDOR_CSC,
    HSP_VENDOR_SELL,
    HSP_VENDOR_BSR
} hsp_vendor_format;

/* A matrix's device arrays, as cuSPARSE defines them for the format. */
typedef struct hsp_vendor_arrays {
    hsp_vendor_format format;
    hsp_precision precision;
    int32_t rows;
    int32_t width;
    int32_t entries;
    int32_t slots;
    int32_t group; /* the rows in a slice or a block */
    void *offsets; /* for COO, the row of each entry */
    void *indices;
    void *values;
} hsp_vendor_arrays;

typedef struct hsp_cusparse_ops {
    hsp_status (*load)(hsp_device *device);
    /* The result is the layout of HSP_KERNEL_vendor. */
    hsp_status (*create)(hsp_device *device, const hsp_vendor_arrays *arrays,
                         hsp_vendor_matrix **matrix);
    /* Times the algorithms that can do this product, keeps the fastest, and names it. */
    hsp_status (*prepare)(hsp_vendor_matrix *matrix, int k, bool column_major,
                          const char **algorithm);
    void (*destroy)(hsp_vendor_matrix *matrix);
} hsp_cusparse_ops;

typedef struct hsp_tensor_matrix hsp_tensor_matrix;

enum {
    HSP_TENSOR_TILE = 128,   /* cuSPARSELt reads past the end of a matrix that is not whole tiles */
    HSP_TENSOR_COLUMNS = 32, /* k is padded to a multiple of this */
    HSP_RANGES = 8
};

/* A dense row-major f16 matrix with a 2:4 pattern, after `lead` columns of zeros. */
typedef struct hsp_dense_arrays {
    int32_t rows;
    int32_t width;
    int32_t lead;
    int32_t padded_rows;
    int32_t padded_width;
    const void *values;
} hsp_dense_arrays;

typedef struct hsp_tensor_ops {
    hsp_status (*load)(hsp_device *device);
    /* The result is the layout of HSP_KERNEL_tensor. */
    hsp_status (*create)(hsp_device *device, const hsp_dense_arrays *arrays,
                         hsp_tensor_matrix **matrix);
    /* Compresses the matrix, and searches for the fastest algorithm for this product. */
    hsp_status (*prepare)(hsp_tensor_matrix *matrix, int k, bool column_major);
    hsp_status (*refresh)(hsp_tensor_matrix *matrix); /* compresses new values */
    void (*destroy)(hsp_tensor_matrix *matrix);
} hsp_tensor_ops;

typedef struct hsp_compiled hsp_compiled;

/* While a kernel is neither ready nor has failed, it is on its way. */
typedef struct hsp_compile_outcome {
    bool ready;
    const char *failure; /* the reason, or NULL */
    double seconds;      /* that the compiler took */
} hsp_compile_outcome;

typedef struct hsp_compiler_ops {
    /* Asks for CUDA source with one extern "C" kernel to be compiled, and does not wait. */
    hsp_status (*request)(hsp_device *device, const char *source, const char *name,
                          hsp_compiled **compiled);
    /* Moves the request on, or with `wait` to its end. Fails only if the device does. */
    hsp_status (*poll)(hsp_compiled *compiled, bool wait, hsp_compile_outcome *outcome);
    void (*release)(hsp_compiled *compiled);
} hsp_compiler_ops;

typedef struct hsp_gpu_libraries {
    void (*set_stream)(hsp_device *device, void *stream);
    void *(*get_stream)(hsp_device *device);
    void (*synchronize)(hsp_device *device); /* waits for every stream, out of the watch's reach */
    /* A launch can block behind a kernel that waits for another rank. If it does so for this long,
     * *abort is set and the device fails. 0 seconds lifts the limit. */
    hsp_status (*limit_launches)(hsp_device *device, double seconds, uint64_t *abort);
    /* Opens one of HSP_RANGES ranges for a profiler under a name, or closes it with NULL. */
    void (*mark_range)(hsp_device *device, int range, const char *name);
    void (*list_versions)(hsp_device *device, cJSON *versions); /* of those opened so far */
    const hsp_nccl_ops *nccl;
    const hsp_cusparse_ops *cusparse;
    const hsp_tensor_ops *tensor;
    const hsp_compiler_ops *compiler;
} hsp_gpu_libraries;

#endif
