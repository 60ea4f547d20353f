/* The sparsity study's dense baseline: Y = A X by cuBLAS, in f16 with f32 sums, in both layouts.
 * Prints one JSON object, with results in the shape of `halosparse bench --op spmm --json`. */
#include <cjson/cJSON.h>
#include <cublas_v2.h>
#include <cuda_fp16.h>
#include <cuda_runtime.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>

/* Both libraries return 0 for success. */
#define CHECK(call) check(call, #call)

enum {
    BATCHES = 9,
    SAMPLES = 64
};

/* A is rows by columns and row-major. X and Y have k columns. */
struct product {
    int rows, columns, k;
    bool row_major;
    __half *a, *x, *y;
    cublasHandle_t blas;
};

static void check(int code, const char *call) {
    if (code != 0) {
        fprintf(stderr, "%s returned %d\n", call, code);
        exit(3);
    }
}

/* From -1 to 1. Tensor cores draw less power on zeros, and would run faster on them. */
static __host__ __device__ __half random_value(uint64_t index) {
    uint64_t bits = (index + 1) * 0x9E3779B97F4A7C15U;
    bits = (bits ^ bits >> 32) * 0xD6E8FEB86659FD93U;
    return __float2half(static_cast<float>(bits >> 40) * 0x1p-23F - 1);
}

static __global__ void fill(__half *values, int64_t first, int64_t count) {
    const int64_t i = int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
    if (i < count) {
        values[i] = random_value(first + i);
    }
}

static __half *random_array(int64_t first, int64_t count) {
    __half *values = nullptr;
    CHECK(cudaMalloc(&values, count * sizeof *values));
    fill<<<(count + 255) / 256, 256>>>(values, first, count);
    CHECK(cudaGetLastError());
    return values;
}

/* cuBLAS is column-major, so it computes a row-major Y as the transpose, X' A'. */
static void multiply(const product &p) {
    const float one = 1;
    const float zero = 0;
    const int height = p.row_major ? p.k : p.rows;
    CHECK(cublasGemmEx(p.blas, p.row_major ? CUBLAS_OP_N : CUBLAS_OP_T, CUBLAS_OP_N, height,
                       p.row_major ? p.rows : p.k, p.columns, &one, p.row_major ? p.x : p.a,
                       CUDA_R_16F, p.row_major ? p.k : p.columns, p.row_major ? p.a : p.x,
                       CUDA_R_16F, p.columns, &zero, p.y, CUDA_R_16F, height, CUBLAS_COMPUTE_32F,
                       CUBLAS_GEMM_DEFAULT));
}

/* Allows for a few roundings to f16 of a sum of terms with random signs. */
static bool is_right(const product &p, int64_t row, int64_t column) {
    const int64_t x_first = int64_t{p.rows} * p.columns;
    double sum = 0;
    double squares = 0;
    for (int64_t i = 0; i < p.columns; i++) {
        const int64_t in_x = p.row_major ? i * p.k + column : column * p.columns + i;
        const double term = double{__half2float(random_value(row * p.columns + i))} *
                            __half2float(random_value(x_first + in_x));
        sum += term;
        squares += term * term;
    }
    __half found;
    const int64_t in_y = p.row_major ? row * p.k + column : column * p.rows + row;
    CHECK(cudaMemcpy(&found, p.y + in_y, sizeof found, cudaMemcpyDeviceToHost));
    return fabs(__half2float(found) - sum) <= 0x1p-8 * (fabs(sum) + sqrt(squares));
}

static double seconds_per_product(const product &p, int count) {
    cudaEvent_t start;
    cudaEvent_t stop;
    CHECK(cudaEventCreate(&start));
    CHECK(cudaEventCreate(&stop));
    CHECK(cudaEventRecord(start));
    for (int i = 0; i < count; i++) {
        multiply(p);
    }
    float milliseconds = 0;
    CHECK(cudaEventRecord(stop));
    CHECK(cudaEventSynchronize(stop));
    CHECK(cudaEventElapsedTime(&milliseconds, start, stop));
    CHECK(cudaEventDestroy(start));
    CHECK(cudaEventDestroy(stop));
    return 1e-3 * milliseconds / count;
}

static void measure(const product &p, double seconds, cJSON *result) {
    CHECK(cudaMemset(p.y, 0xFF, sizeof *p.y * p.rows * p.k));
    multiply(p);
    for (int64_t i = 0; i < SAMPLES; i++) {
        const int64_t column = (p.k - 1) * (i * 37 % SAMPLES) / (SAMPLES - 1);
        if (!is_right(p, (p.rows - 1) * i / (SAMPLES - 1), column)) {
            cJSON_AddStringToObject(result, "failed", "the product is wrong");
            return;
        }
    }
    const int count = 1 + static_cast<int>(seconds / (BATCHES + 1) / seconds_per_product(p, 2));
    double samples[BATCHES];
    for (double &sample : samples) {
        sample = seconds_per_product(p, count);
    }
    std::sort(samples, samples + BATCHES);
    cJSON_AddNumberToObject(result, "time_us", 1e6 * samples[BATCHES / 2]);
}

static cJSON *describe(const product &p, const char *source) {
    cJSON *result = cJSON_CreateObject();
    cJSON_AddStringToObject(result, "source", source);
    cJSON_AddStringToObject(result, "op", "spmm");
    cJSON_AddNumberToObject(result, "k", p.k);
    cJSON_AddStringToObject(result, "layout", p.row_major ? "row-major" : "column-major");
    cJSON_AddStringToObject(result, "precision", "f16");
    cJSON_AddStringToObject(result, "format", "cublas");
    return result;
}

int main(int argc, char **argv) {
    product p{};
    double seconds = 0;
    if (argc != 4 || sscanf(argv[1], "dense:%6d,%6d", &p.rows, &p.columns) != 2 ||
        sscanf(argv[2], "%6d", &p.k) != 1 || sscanf(argv[3], "%lf", &seconds) != 1 ||
        std::min({p.rows, p.columns, p.k}) < 1 || !(seconds >= 0 && seconds <= 3600)) {
        fprintf(stderr, "Usage: %s dense:ROWS,COLUMNS K SECONDS\n", argv[0]);
        return 2;
    }
    cudaDeviceProp card;
    if (const cudaError_t error = cudaGetDeviceProperties(&card, 0)) {
        fprintf(stderr, "cannot run here: %s\n", cudaGetErrorString(error));
        return 3;
    }
    CHECK(cublasCreate(&p.blas));
    const int64_t entries = int64_t{p.rows} * p.columns;
    p.a = random_array(0, entries);
    p.x = random_array(entries, int64_t{p.columns} * p.k);
    CHECK(cudaMalloc(&p.y, sizeof *p.y * p.rows * p.k));

    cJSON *report = cJSON_CreateObject();
    cJSON_AddStringToObject(report, "device_name", card.name);
    cJSON_AddObjectToObject(report, "libraries");
    cJSON *results = cJSON_AddArrayToObject(report, "results");
    for (const bool row_major : {true, false}) {
        p.row_major = row_major;
        cJSON *result = describe(p, argv[1]);
        measure(p, seconds, result);
        cJSON_AddItemToArray(results, result);
    }
    char *text = cJSON_PrintUnformatted(report);
    const bool printed = text != nullptr && puts(text) != EOF;
    cJSON_free(text);
    cJSON_Delete(report);
    return printed ? 0 : 3;
}
