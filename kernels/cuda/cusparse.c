/* The binding to cuSPARSE. */
#include "base/arithmetic.h"
#include "kernels/cuda/state.h"

#include <cusparse.h>
#include <math.h>

#define FUNCTIONS(X)                                                                               \
    X(cusparseCreate)                                                                              \
    X(cusparseDestroy)                                                                             \
    X(cusparseSetStream)                                                                           \
    X(cusparseGetProperty)                                                                         \
    X(cusparseGetErrorString)                                                                      \
    X(cusparseCreateCsr)                                                                           \
    X(cusparseCreateCsc)                                                                           \
    X(cusparseCreateCoo)                                                                           \
    X(cusparseCreateSlicedEll)                                                                     \
    X(cusparseCreateBsr)                                                                           \
    X(cusparseDestroySpMat)                                                                        \
    X(cusparseCreateDnVec)                                                                         \
    X(cusparseDestroyDnVec)                                                                        \
    X(cusparseCreateDnMat)                                                                         \
    X(cusparseDestroyDnMat)                                                                        \
    X(cusparseSpMV_bufferSize)                                                                     \
    X(cusparseSpMV_preprocess)                                                                     \
    X(cusparseSpMV)                                                                                \
    X(cusparseSpMM_bufferSize)                                                                     \
    X(cusparseSpMM_preprocess)                                                                     \
    X(cusparseSpMM)

typedef struct hsp_cusparse {
    FUNCTIONS(HSP_POINTER)
    cusparseHandle_t handle;
} hsp_cusparse;

typedef struct algorithm {
    hsp_vendor_format format;
    bool several_columns;
    int code;
    const char *name;
} algorithm;

static const algorithm algorithms[] = {
    {HSP_VENDOR_CSR, false, CUSPARSE_SPMV_CSR_ALG1, "ALG1"},
    {HSP_VENDOR_CSR, false, CUSPARSE_SPMV_CSR_ALG2, "ALG2"},
    {HSP_VENDOR_SELL, false, CUSPARSE_SPMV_SELL_ALG1, NULL},
    {HSP_VENDOR_BSR, false, CUSPARSE_SPMV_ALG_DEFAULT, NULL},
    {HSP_VENDOR_CSR, true, CUSPARSE_SPMM_CSR_ALG1, "ALG1"},
    {HSP_VENDOR_CSR, true, CUSPARSE_SPMM_CSR_ALG2, "ALG2"},
    {HSP_VENDOR_CSR, true, CUSPARSE_SPMM_CSR_ALG3, "ALG3"},
    {HSP_VENDOR_COO, false, CUSPARSE_SPMV_COO_ALG1, "ALG1"},
    {HSP_VENDOR_COO, false, CUSPARSE_SPMV_COO_ALG2, "ALG2"},
    {HSP_VENDOR_COO, true, CUSPARSE_SPMM_COO_ALG1, "ALG1"},
    {HSP_VENDOR_COO, true, CUSPARSE_SPMM_COO_ALG2, "ALG2"},
    {HSP_VENDOR_COO, true, CUSPARSE_SPMM_COO_ALG3, "ALG3"},
    {HSP_VENDOR_COO, true, CUSPARSE_SPMM_COO_ALG4, "ALG4"},
    {HSP_VENDOR_CSC, false, CUSPARSE_SPMV_CSR_ALG1, "ALG1"},
    {HSP_VENDOR_CSC, true, CUSPARSE_SPMM_CSR_ALG1, "ALG1"},
    {HSP_VENDOR_CSC, true, CUSPARSE_SPMM_CSR_ALG2, "ALG2"},
};

/* A descriptor and its work buffer hold state, so each shape of product has its own. */
typedef struct method {
    struct method *older;
    int k;
    bool column_major;
    const algorithm *algorithm;
    cusparseSpMatDescr_t matrix;
    hsp_pool pool;
    void *buffer;
} method;

struct hsp_vendor_matrix {
    hsp_arena arena;
    hsp_device *device;
    hsp_vendor_arrays arrays;
    method *newest;
    hsp_pool aligned[2]; /* room for copies of x and y */
    void *copies[2];
};

typedef enum stage {
    MEASURE_BUFFER,
    PREPROCESS,
    MULTIPLY
} stage;

static hsp_status status_of(const hsp_cusparse *library, cusparseStatus_t result) {
    if (result == CUSPARSE_STATUS_SUCCESS) {
        return HSP_OK;
    }
    return hsp_fail(result == CUSPARSE_STATUS_NOT_SUPPORTED ? HSP_ERROR_DECLINED : HSP_ERROR_SYSTEM,
                    "cuSPARSE: %s", library->cusparseGetErrorString(result));
}

static hsp_status load(hsp_device *device) {
#define SYMBOL(name) {#name, offsetof(hsp_cusparse, name)},
    static const hsp_symbol symbols[] = { FUNCTIONS(SYMBOL){0} };
    hsp_cuda *cuda = hsp_cuda_enter(device);
    if (cuda->cusparse == NULL) {
        hsp_cusparse library = {0};
        HSP_TRY(hsp_open_library("libcusparse.so.12", symbols, &library));
        HSP_TRY(status_of(&library, library.cusparseCreate(&library.handle)));
        cuda->cusparse = hsp_arena_copy(&device->arena, &library, sizeof library);
    }
    return device->arena.status;
}

void hsp_cusparse_close(hsp_cuda *cuda) {
    if (cuda->cusparse != NULL) {
        cuda->cusparse->cusparseDestroy(cuda->cusparse->handle);
    }
}

void hsp_cusparse_add_version(const hsp_cuda *cuda, cJSON *versions) {
    if (cuda->cusparse != NULL) {
        int parts[3] = {0};
        cuda->cusparse->cusparseGetProperty(MAJOR_VERSION, &parts[0]);
        cuda->cusparse->cusparseGetProperty(MINOR_VERSION, &parts[1]);
        cuda->cusparse->cusparseGetProperty(PATCH_LEVEL, &parts[2]);
        hsp_add_version(versions, "cusparse", parts[0], parts[1], parts[2]);
    }
}

static cudaDataType type_of(hsp_precision precision) {
    static const cudaDataType types[] = {CUDA_R_64F, CUDA_R_32F, CUDA_R_16F};
    return types[precision];
}

static cusparseStatus_t describe(const hsp_cusparse *library, const hsp_vendor_arrays *a,
                                 cusparseSpMatDescr_t *matrix) {
    const cusparseIndexType_t index = CUSPARSE_INDEX_32I;
    const cusparseIndexBase_t zero = CUSPARSE_INDEX_BASE_ZERO;
    const cudaDataType type = type_of(a->precision);
    switch (a->format) {
    case HSP_VENDOR_SELL:
        return library->cusparseCreateSlicedEll(matrix, a->rows, a->width, a->entries, a->slots,
                                                a->group, a->offsets, a->indices, a->values, index,
                                                index, zero, type);
    case HSP_VENDOR_BSR:
        return library->cusparseCreateBsr(matrix, a->rows / a->group, a->width / a->group,
                                          a->slots / a->group / a->group, a->group, a->group,
                                          a->offsets, a->indices, a->values, index, index, zero,
                                          type, CUSPARSE_ORDER_ROW);
    case HSP_VENDOR_COO:
        return library->cusparseCreateCoo(matrix, a->rows, a->width, a->entries, a->offsets,
                                          a->indices, a->values, index, zero, type);
    default:
        return (a->format == HSP_VENDOR_CSR
                    ? library->cusparseCreateCsr
                    : library->cusparseCreateCsc)(matrix, a->rows, a->width, a->entries, a->offsets,
                                                  a->indices, a->values, index, index, zero, type);
    }
}

/* One stage of a product, with everything in the form that cuSPARSE takes. */
typedef struct call {
    const hsp_cusparse *library;
    const hsp_vendor_arrays *arrays;
    const method *method;
    const hsp_product *product;
    const void *alpha;
    const void *beta;
    cudaDataType sum_type;
    stage stage;
    size_t *bytes;
} call;

#define RUN_STAGE(c, function, ...)                                                                \
    ((c)->stage == MEASURE_BUFFER ? (c)->library->function##_bufferSize(__VA_ARGS__, (c)->bytes)   \
     : (c)->stage == PREPROCESS                                                                    \
         ? (c)->library->function##_preprocess(__VA_ARGS__, (c)->method->buffer)                   \
         : (c)->library->function(__VA_ARGS__, (c)->method->buffer))

static cusparseStatus_t run_vector(const call *c) {
    const cudaDataType type = type_of(c->arrays->precision);
    cusparseDnVecDescr_t x = NULL;
    cusparseDnVecDescr_t y = NULL;
    c->library->cusparseCreateDnVec(&x, c->arrays->width, (void *)c->product->x, type);
    c->library->cusparseCreateDnVec(&y, c->arrays->rows, c->product->y, type);
    const cusparseStatus_t result =
        RUN_STAGE(c, cusparseSpMV, c->library->handle, CUSPARSE_OPERATION_NON_TRANSPOSE, c->alpha,
                  c->method->matrix, x, c->beta, y, c->sum_type, c->method->algorithm->code);
    c->library->cusparseDestroyDnVec(x);
    c->library->cusparseDestroyDnVec(y);
    return result;
}

static cusparseStatus_t run_columns(const call *c) {
    const hsp_product *p = c->product;
    const cudaDataType type = type_of(c->arrays->precision);
    const cusparseOrder_t order = p->column_major ? CUSPARSE_ORDER_COL : CUSPARSE_ORDER_ROW;
    const cusparseOperation_t plain = CUSPARSE_OPERATION_NON_TRANSPOSE;
    cusparseDnMatDescr_t x = NULL;
    cusparseDnMatDescr_t y = NULL;
    c->library->cusparseCreateDnMat(&x, c->arrays->width, p->k, p->x_stride, (void *)p->x, type,
                                    order);
    c->library->cusparseCreateDnMat(&y, c->arrays->rows, p->k, p->y_stride, p->y, type, order);
    const cusparseStatus_t result =
        RUN_STAGE(c, cusparseSpMM, c->library->handle, plain, plain, c->alpha, c->method->matrix, x,
                  c->beta, y, c->sum_type, c->method->algorithm->code);
    c->library->cusparseDestroyDnMat(x);
    c->library->cusparseDestroyDnMat(y);
    return result;
}

static hsp_status run(const hsp_vendor_matrix *matrix, const method *how,
                      const hsp_product *product, stage which, size_t *bytes) {
    const hsp_cuda *cuda = hsp_cuda_enter(matrix->device);
    const bool wide = matrix->arrays.precision == HSP_F64;
    const float alpha = (float)product->alpha;
    const float beta = (float)product->beta;
    const call c = {
        .library = cuda->cusparse,
        .arrays = &matrix->arrays,
        .method = how,
        .product = product,
        .alpha = wide ? (const void *)&product->alpha : &alpha,
        .beta = wide ? (const void *)&product->beta : &beta,
        .sum_type = wide ? CUDA_R_64F : CUDA_R_32F,
        .stage = which,
        .bytes = bytes,
    };
    c.library->cusparseSetStream(c.library->handle, cuda->queues[HSP_MAIN].stream);
    return status_of(c.library, product->k == 1 ? run_vector(&c) : run_columns(&c));
}

static method *find_method(const hsp_vendor_matrix *matrix, int k, bool column_major) {
    method *found = matrix->newest;
    while (found != NULL && (found->k != k || found->column_major != column_major)) {
        found = found->older;
    }
    return found;
}

/* A dense operand, and the packed and aligned form of it that a method was prepared with. cuSPARSE
 * faults on some others, so those are copied. */
typedef struct operand {
    int32_t rows;
    void *given;
    int64_t given_stride;
    void *packed;
    int64_t packed_stride;
} operand;

static operand pack(hsp_vendor_matrix *matrix, const hsp_product *p, int which) {
    operand o = which == 0
                    ? (operand){matrix->arrays.width, (void *)p->x, .given_stride = p->x_stride}
                    : (operand){matrix->arrays.rows, p->y, .given_stride = p->y_stride};
    o.packed = o.given;
    o.packed_stride = p->column_major ? o.rows : p->k;
    if ((uintptr_t)o.given % 16 != 0 || o.given_stride != o.packed_stride) {
        hsp_pool *pool = &matrix->aligned[which];
        const int64_t bytes = (int64_t)hsp_element_size(matrix->arrays.precision) * o.rows * p->k;
        if (pool->bytes < bytes) {
            pool->device = matrix->device;
            hsp_pool_release(pool);
            matrix->copies[which] = hsp_pool_take(pool, bytes, 1);
            hsp_device_fail(matrix->device, pool->status);
        }
        o.packed = matrix->copies[which];
    }
    return o;
}

static void copy(const hsp_vendor_matrix *matrix, const hsp_product *p, int32_t rows, void *to,
                 int64_t to_stride, const void *from, int64_t from_stride) {
    const hsp_gather all = {rows,
                            p->k,
                            NULL,
                            from,
                            hsp_strides_of(p->column_major, from_stride),
                            to,
                            hsp_strides_of(p->column_major, to_stride)};
    if (to != from) {
        hsp_launch(matrix->device,
                   &(hsp_task){HSP_KERNEL_gather, matrix->arrays.precision, .gather = all});
    }
}

void hsp_cusparse_multiply(const hsp_product *product) {
    hsp_vendor_matrix *matrix = (hsp_vendor_matrix *)product->layout;
    const operand x = pack(matrix, product, 0);
    const operand y = pack(matrix, product, 1);
    if (matrix->device->status != HSP_OK) {
        return;
    }
    copy(matrix, product, x.rows, x.packed, x.packed_stride, x.given, x.given_stride);
    if (product->beta != 0) {
        copy(matrix, product, y.rows, y.packed, y.packed_stride, product->z, y.given_stride);
    }
    hsp_product usable = *product;
    usable.x = x.packed;
    usable.x_stride = x.packed_stride;
    usable.y = y.packed;
    usable.y_stride = y.packed_stride;
    hsp_device_fail(matrix->device,
                    run(matrix, find_method(matrix, product->k, product->column_major), &usable,
                        MULTIPLY, NULL));
    copy(matrix, product, y.rows, y.given, y.given_stride, y.packed, y.packed_stride);
}

static void release_method(const hsp_vendor_matrix *matrix, method *how) {
    hsp_pool_release(&how->pool);
    if (how->matrix != NULL) {
        hsp_cuda_enter(matrix->device)->cusparse->cusparseDestroySpMat(how->matrix);
    }
}

static hsp_status try_method(const hsp_vendor_matrix *matrix, method *how,
                             const hsp_product *product, double *seconds) {
    hsp_device *device = matrix->device;
    const hsp_cusparse *library = hsp_cuda_enter(device)->cusparse;
    size_t bytes = 0;
    HSP_TRY(status_of(library, describe(library, &matrix->arrays, &how->matrix)));
    HSP_TRY(run(matrix, how, product, MEASURE_BUFFER, &bytes));
    how->buffer = hsp_pool_take(&how->pool, 1, bytes);
    HSP_TRY(how->pool.status);
    const hsp_status status = run(matrix, how, product, PREPROCESS, NULL);
    HSP_TRY(status == HSP_ERROR_DECLINED ? HSP_OK
                                         : status); /* not every algorithm has that stage */
    HSP_TRY(run(matrix, how, product, MULTIPLY, NULL));

    /* Long products need few repeats, and short ones many. */
    const double work = (double)matrix->arrays.entries * product->k;
    const int repeats = (int)fmin(fmax(1e8 / work, 2), 50);
    device->ops->mark(device, HSP_MAIN, HSP_EVENT_TRIAL);
    for (int i = 0; i < repeats; i++) {
        HSP_TRY(run(matrix, how, product, MULTIPLY, NULL));
    }
    device->ops->mark(device, HSP_MAIN, HSP_EVENT_TRIAL + 1);
    HSP_TRY(hsp_device_await(device, HSP_EVENT_TRIAL + 1));
    *seconds = device->ops->seconds(device, HSP_EVENT_TRIAL, HSP_EVENT_TRIAL + 1);
    return HSP_OK;
}

static hsp_status race(const hsp_vendor_matrix *matrix, const hsp_product *product, method *best) {
    double fewest = INFINITY;
    hsp_status status = hsp_fail(HSP_ERROR_DECLINED, "cuSPARSE has no algorithm for this product");
    for (const algorithm *next = algorithms; next < algorithms + HSP_COUNT(algorithms); next++) {
        if (next->format != matrix->arrays.format || next->several_columns != (product->k > 1)) {
            continue;
        }
        method trial = {matrix->newest, product->k, product->column_major, next,
                        .pool = {.device = matrix->device}};
        double seconds = INFINITY;
        status = try_method(matrix, &trial, product, &seconds);
        if (status == HSP_OK && seconds < fewest) {
            release_method(matrix, best);
            *best = trial;
            fewest = seconds;
        } else {
            release_method(matrix, &trial);
        }
    }
    return best->matrix != NULL ? hsp_device_status(matrix->device) : status;
}

static hsp_status prepare(hsp_vendor_matrix *matrix, int k, bool column_major, const char **name) {
    if (find_method(matrix, k, column_major) == NULL) {
        const hsp_vendor_arrays *a = &matrix->arrays;
        const size_t row_bytes = k * hsp_element_size(a->precision);
        hsp_pool operands = {.device = matrix->device};
        const hsp_product product = {.alpha = 1,
                                     .x = hsp_pool_take_zeros(&operands, a->width, row_bytes),
                                     .y = hsp_pool_take(&operands, a->rows, row_bytes),
                                     .k = k,
                                     .column_major = column_major,
                                     .x_stride = column_major ? a->width : k,
                                     .y_stride = column_major ? a->rows : k};
        method *best = HSP_ZEROS(&matrix->arena, method, 1);
        hsp_status status = best ? operands.status : HSP_ERROR_MEMORY;
        if (status == HSP_OK) {
            status = race(matrix, &product, best);
            matrix->newest = best->matrix ? best : matrix->newest;
        }
        hsp_pool_release(&operands);
        HSP_TRY(status);
    }
    *name = find_method(matrix, k, column_major)->algorithm->name;
    return HSP_OK;
}

static hsp_status create(hsp_device *device, const hsp_vendor_arrays *arrays,
                         hsp_vendor_matrix **matrix) {
    hsp_arena arena = {0};
    *matrix = HSP_ARRAY(&arena, hsp_vendor_matrix, 1);
    if (*matrix == NULL) {
        return HSP_ERROR_MEMORY;
    }
    **matrix = (hsp_vendor_matrix){.arena = arena, .device = device, .arrays = *arrays};
    return HSP_OK;
}

static void destroy(hsp_vendor_matrix *matrix) {
    for (method *how = matrix->newest; how != NULL; how = how->older) {
        release_method(matrix, how);
    }
    hsp_pool_release(&matrix->aligned[0]);
    hsp_pool_release(&matrix->aligned[1]);
    hsp_arena_release(&matrix->arena);
}

const hsp_cusparse_ops hsp_cusparse_binding = {load, create, prepare, destroy};
