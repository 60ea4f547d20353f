/* Jacobi CG as it is usually written for one GPU: cuSPARSE's CSR product, one cuBLAS call per
 * vector operation, and the scalars on the host. It computes no norm while it iterates. */
#include "../common/cuda_check.h"
#include "baseline.h"

#include <cublas_v2.h>
#include <cuda_runtime.h>
#include <cusparse.h>

#include <cstdio>
#include <cstdlib>
#include <vector>

const char baseline_name[] = "textbook";
const char baseline_context_options[] = "device=cuda";

struct baseline {
    int n;
    double *b, *inverse_diagonal, *x, *r, *z, *p, *q;
    void *work;
    std::vector<void *> allocations;
    cublasHandle_t blas;
    cusparseHandle_t sparse;
    cusparseSpMatDescr_t matrix;
    cusparseDnVecDescr_t p_vector, q_vector;
};

static const double one = 1;
static const double zero = 0;

static __global__ void scale(int n, const double *__restrict__ factors,
                             const double *__restrict__ from, double *__restrict__ to) {
    const int64_t i = int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
    if (i < n) {
        to[i] = factors[i] * from[i];
    }
}

/* Filled from the host unless that is NULL. */
template <typename T>
static T *device_array(baseline *self, size_t count, const T *host = nullptr) {
    void *memory = nullptr;
    CHECK(cudaMalloc(&memory, (count + 1) * sizeof(T)));
    self->allocations.push_back(memory);
    if (host) {
        CHECK(cudaMemcpy(memory, host, count * sizeof(T), cudaMemcpyHostToDevice));
    }
    return static_cast<T *>(memory);
}

static int *device_indices(baseline *self, size_t count, const int64_t *wide) {
    const std::vector<int> narrow(wide, wide + count);
    return device_array(self, count, narrow.data());
}

static void upload_matrix(baseline *self, const hsp_rows *rows) {
    const int n = self->n;
    const int64_t *offsets;
    const int64_t *columns;
    const double *values;
    hsp_rows_view(rows, &offsets, &columns, &values);
    const int64_t entries = offsets[n];
    CHECK(cusparseCreateCsr(&self->matrix, n, n, entries, device_indices(self, n + 1, offsets),
                            device_indices(self, entries, columns),
                            device_array(self, entries, values), CUSPARSE_INDEX_32I,
                            CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, CUDA_R_64F));

    std::vector<double> inverse_diagonal(n, 1);
    for (int row = 0; row < n; row++) {
        for (int64_t entry = offsets[row]; entry < offsets[row + 1]; entry++) {
            if (columns[entry] == row) {
                inverse_diagonal[row] = 1 / values[entry];
            }
        }
    }
    self->inverse_diagonal = device_array(self, n, inverse_diagonal.data());
}

/* q = A p. cuSPARSE sizes, prepares and runs the product with the same arguments but the last. */
template <typename Call, typename Last>
static cusparseStatus_t product(baseline *self, Call call, Last last) {
    return call(self->sparse, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, self->matrix, self->p_vector,
                &zero, self->q_vector, CUDA_R_64F, CUSPARSE_SPMV_CSR_ALG1, last);
}

baseline *baseline_create(const hsp_rows *rows, const double *b) {
    const int64_t n = hsp_rows_global_size(rows, HSP_AXIS_ROWS);
    if (hsp_rows_local_size(rows, HSP_AXIS_ROWS) != n || n >= INT32_MAX ||
        hsp_rows_global_entries(rows) > INT32_MAX) {
        give_up("the textbook loop needs one rank, and a matrix that 32 bits can index");
    }
    baseline *self = new baseline();
    self->n = static_cast<int>(n);
    CHECK(cublasCreate(&self->blas));
    CHECK(cusparseCreate(&self->sparse));
    upload_matrix(self, rows);
    self->b = device_array(self, n, b);
    for (double **vector : {&self->x, &self->r, &self->z, &self->p, &self->q}) {
        *vector = device_array<double>(self, n);
        CHECK(cudaMemset(*vector, 0, n * sizeof(double)));
    }
    CHECK(cusparseCreateDnVec(&self->p_vector, n, self->p, CUDA_R_64F));
    CHECK(cusparseCreateDnVec(&self->q_vector, n, self->q, CUDA_R_64F));
    size_t bytes = 0;
    CHECK(product(self, cusparseSpMV_bufferSize, &bytes));
    self->work = device_array<char>(self, bytes);
#if CUSPARSE_VERSION >= 12300
    CHECK(product(self, cusparseSpMV_preprocess, self->work));
#endif
    CHECK(cudaDeviceSynchronize());
    return self;
}

void baseline_destroy(baseline *self) {
    CHECK(cusparseDestroyDnVec(self->p_vector));
    CHECK(cusparseDestroyDnVec(self->q_vector));
    CHECK(cusparseDestroySpMat(self->matrix));
    CHECK(cusparseDestroy(self->sparse));
    CHECK(cublasDestroy(self->blas));
    for (void *memory : self->allocations) {
        CHECK(cudaFree(memory));
    }
    delete self;
}

static double dot(baseline *self, const double *u, const double *v) {
    double sum = 0;
    CHECK(cublasDdot(self->blas, self->n, u, 1, v, 1, &sum));
    return sum;
}

static void add(baseline *self, double factor, const double *from, double *to) {
    CHECK(cublasDaxpy(self->blas, self->n, &factor, from, 1, to, 1));
}

/* z = r / diagonal. Returns r . z. */
static double precondition(baseline *self) {
    const int threads = 256;
    const int blocks = self->n / threads + 1;
    scale<<<blocks, threads>>>(self->n, self->inverse_diagonal, self->r, self->z);
    return dot(self, self->r, self->z);
}

/* Beside the product, an iteration moves 18 vectors and waits for the GPU twice. */
void baseline_solve(baseline *self, int iterations) {
    CHECK(cudaMemsetAsync(self->x, 0, self->n * sizeof(double)));
    CHECK(cublasDcopy(self->blas, self->n, self->b, 1, self->r, 1));
    double rho = precondition(self);
    CHECK(cublasDcopy(self->blas, self->n, self->z, 1, self->p, 1));
    for (int iteration = 0; iteration < iterations; iteration++) {
        CHECK(product(self, cusparseSpMV, self->work));
        const double alpha = rho / dot(self, self->p, self->q);
        add(self, alpha, self->p, self->x);
        add(self, -alpha, self->q, self->r);
        const double next_rho = precondition(self);
        const double beta = next_rho / rho;
        CHECK(cublasDscal(self->blas, self->n, &beta, self->p, 1));
        add(self, 1, self->z, self->p);
        rho = next_rho;
    }
    CHECK(cudaGetLastError());
    CHECK(cudaDeviceSynchronize());
}

double baseline_residual(baseline *self) {
    CHECK(cublasDcopy(self->blas, self->n, self->x, 1, self->p, 1));
    CHECK(product(self, cusparseSpMV, self->work));
    add(self, -1, self->b, self->q);
    return sqrt(dot(self, self->q, self->q) / dot(self, self->b, self->b));
}

void baseline_describe(char *text, size_t size) {
    int major = 0;
    int minor = 0;
    int patch = 0;
    CHECK(cusparseGetProperty(MAJOR_VERSION, &major));
    CHECK(cusparseGetProperty(MINOR_VERSION, &minor));
    CHECK(cusparseGetProperty(PATCH_LEVEL, &patch));
    snprintf(text, size, "cuSPARSE %d.%d.%d", major, minor, patch);
}
