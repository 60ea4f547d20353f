#include "vectors.h"

#include <stdio.h>
#include <stdlib.h>

const char *const context_options = "device=cuda";

constexpr int blocks = 256;
constexpr int threads = 256;

static __device__ double total;

static void check(cudaError_t error) {
    if (error != cudaSuccess) {
        fprintf(stderr, "%s\n", cudaGetErrorString(error));
        abort();
    }
}

static __global__ void combine_kernel(int64_t count, double a, const double *x, double b,
                                      double *y) {
    for (int64_t i = blockIdx.x * threads + threadIdx.x; i < count; i += blocks * threads) {
        y[i] = a * x[i] + b * y[i];
    }
}

static __global__ void dot_kernel(int64_t count, const double *x, const double *y) {
    double sum = 0;
    for (int64_t i = blockIdx.x * threads + threadIdx.x; i < count; i += blocks * threads) {
        sum += x[i] * y[i];
    }
    atomicAdd(&total, sum);
}

void *stream_create(void) {
    cudaStream_t stream;
    check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    return stream;
}

void stream_destroy(void *stream) {
    check(cudaStreamDestroy(static_cast<cudaStream_t>(stream)));
}

void combine(void *stream, int64_t count, double a, const double *x, double b, double *y) {
    combine_kernel<<<blocks, threads, 0, static_cast<cudaStream_t>(stream)>>>(count, a, x, b, y);
    check(cudaGetLastError());
}

double dot(void *handle, int64_t count, const double *x, const double *y) {
    const auto stream = static_cast<cudaStream_t>(handle);
    double sum = 0;
    check(cudaMemcpyToSymbolAsync(total, &sum, sizeof sum, 0, cudaMemcpyHostToDevice, stream));
    dot_kernel<<<blocks, threads, 0, stream>>>(count, x, y);
    check(cudaMemcpyFromSymbolAsync(&sum, total, sizeof sum, 0, cudaMemcpyDeviceToHost, stream));
    check(cudaStreamSynchronize(stream));
    return sum;
}
