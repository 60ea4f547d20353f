/* What every call asks of the driver itself: launches, and the thread's current GPU as the caller
 * has set it. The runtime cannot tell a thread that chose GPU 0 from one that chose nothing. */
#include "kernels/cuda/runtime/state.h"

#include <cuda.h>
#include <pthread.h>
#include <stdio.h>

#define DRIVER(X)                                                                                  \
    X(cuCtxGetCurrent)                                                                             \
    X(cuCtxSetCurrent)                                                                             \
    X(cuLaunchKernelEx)

typedef struct driver_table {
    DRIVER(HSP_POINTER)
} driver_table;

static driver_table driver; /* empty on a machine with no driver */

/* A missing driver is no failure of the call that happens to come first. */
static void load_driver(void) {
#define SYMBOL(name) {#name, offsetof(driver_table, name)},
    static const hsp_symbol symbols[] = { DRIVER(SYMBOL){0} };
    char message[HSP_MESSAGE_SIZE];
    snprintf(message, sizeof message, "%s", hsp_last_error());
    if (hsp_open_library("libcuda.so.1", symbols, &driver) != HSP_OK) {
        driver = (driver_table){0};
        hsp_set_message("%s", message);
    }
}

void *hsp_cuda_current_context(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_driver);
    CUcontext context = NULL;
    const bool known = driver.cuCtxGetCurrent && driver.cuCtxGetCurrent(&context) == CUDA_SUCCESS;
    return known ? context : NULL;
}

void hsp_cuda_restore_context(void *context) {
    if (context != NULL && context != hsp_cuda_current_context()) {
        driver.cuCtxSetCurrent(context);
    }
}

/* A public function has looked for the current context before it launches anything. */
cudaError_t hsp_cuda_driver_launch(const CUlaunchConfig *configuration, cudaFunction_t function,
                                   void **arguments) {
    return driver.cuLaunchKernelEx
               ? (cudaError_t)driver.cuLaunchKernelEx(configuration, function, arguments, NULL)
               : cudaErrorInsufficientDriver;
}

int hsp_cuda_current_gpu(void) {
    int ordinal = -1;
    return hsp_cuda_current_context() && cudaGetDevice(&ordinal) == cudaSuccess ? ordinal : -1;
}

int hsp_gpu_count(void) {
    int count = 0;
    return cudaGetDeviceCount(&count) == cudaSuccess ? count : 0;
}
