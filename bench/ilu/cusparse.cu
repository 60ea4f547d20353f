/* Times an application of precond=ilu beside two triangular solves of cuSPARSE with the same
 * factors, on one GPU. The host makes cuSPARSE's factors, and the two results must agree. */
#include "../common/cuda_check.h"

#include <cuda_runtime.h>
#include <cusparse.h>

#include <cmath>
#include <cstdio>
#include <vector>

const char baseline_context_options[] = "device=cuda";
const int default_repeats = 21;

void baseline_describe(char *text, size_t size) {
    snprintf(text, size, "cuSPARSE %d.%d SpSV", CUSPARSE_VER_MAJOR, CUSPARSE_VER_MINOR);
}

namespace {

const double one = 1;

struct host_csr {
    std::vector<int> offsets{0};
    std::vector<int> columns;
    std::vector<double> values;
};

/* L, without its unit diagonal, and U. */
void factorise(const hsp_rows *rows, host_csr *lower, host_csr *upper) {
    const int n = static_cast<int>(hsp_rows_global_size(rows, HSP_AXIS_ROWS));
    const int64_t *offsets;
    const int64_t *columns;
    const double *values;
    hsp_rows_view(rows, &offsets, &columns, &values);
    std::vector<double> work(n); /* only the row's own columns are read, so fill is dropped */
    for (int row = 0; row < n; row++) {
        for (int64_t entry = offsets[row]; entry < offsets[row + 1]; entry++) {
            work[columns[entry]] = values[entry];
        }
        for (int64_t entry = offsets[row]; entry < offsets[row + 1]; entry++) {
            const int column = static_cast<int>(columns[entry]);
            if (column < row) {
                const int pivot = upper->offsets[column];
                work[column] /= upper->values[pivot];
                for (int other = pivot + 1; other < upper->offsets[column + 1]; other++) {
                    work[upper->columns[other]] -= work[column] * upper->values[other];
                }
            }
            host_csr *factor = column < row ? lower : upper;
            factor->columns.push_back(column);
            factor->values.push_back(work[column]);
        }
        for (host_csr *factor : {lower, upper}) {
            factor->offsets.push_back(static_cast<int>(factor->columns.size()));
        }
        if (upper->offsets[row] == upper->offsets[row + 1] ||
            upper->columns[upper->offsets[row]] != row) {
            give_up("row %d has no diagonal entry", row + 1);
        }
    }
}

struct device_memory {
    std::vector<void *> arrays;

    template <typename T>
    T *copy(const std::vector<T> &host) {
        void *memory = nullptr;
        CHECK(cudaMalloc(&memory, (host.size() + 1) * sizeof(T)));
        CHECK(cudaMemcpy(memory, host.data(), host.size() * sizeof(T), cudaMemcpyHostToDevice));
        arrays.push_back(memory);
        return static_cast<T *>(memory);
    }

    ~device_memory() {
        for (void *memory : arrays) {
            cudaFree(memory);
        }
    }
};

/* to = T^-1 from, for one triangle. */
class triangular_solve {
  public:
    triangular_solve(cusparseHandle_t library, const host_csr &host, cusparseFillMode_t side,
                     double *from, double *to)
        : library_(library) {
        const int64_t n = static_cast<int64_t>(host.offsets.size()) - 1;
        cusparseDiagType_t diagonal = side == CUSPARSE_FILL_MODE_LOWER
                                          ? CUSPARSE_DIAG_TYPE_UNIT
                                          : CUSPARSE_DIAG_TYPE_NON_UNIT;
        CHECK(cusparseCreateCsr(&matrix_, n, n, host.offsets.back(), memory_.copy(host.offsets),
                                memory_.copy(host.columns), memory_.copy(host.values),
                                CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO,
                                CUDA_R_64F));
        CHECK(cusparseSpMatSetAttribute(matrix_, CUSPARSE_SPMAT_FILL_MODE, &side, sizeof side));
        CHECK(cusparseSpMatSetAttribute(matrix_, CUSPARSE_SPMAT_DIAG_TYPE, &diagonal,
                                        sizeof diagonal));
        CHECK(cusparseCreateDnVec(&from_, n, from, CUDA_R_64F));
        CHECK(cusparseCreateDnVec(&to_, n, to, CUDA_R_64F));
        CHECK(cusparseSpSV_createDescr(&analysis_));
        size_t bytes = 0;
        call(cusparseSpSV_bufferSize, &bytes);
        call(cusparseSpSV_analysis, memory_.copy(std::vector<char>(bytes)));
    }

    ~triangular_solve() {
        cusparseSpSV_destroyDescr(analysis_);
        cusparseDestroyDnVec(from_);
        cusparseDestroyDnVec(to_);
        cusparseDestroySpMat(matrix_);
    }

    void queue() {
        call(cusparseSpSV_solve);
    }

  private:
    template <typename Stage, typename... Last>
    void call(Stage stage, Last... last) {
        CHECK(stage(library_, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, matrix_, from_, to_,
                    CUDA_R_64F, CUSPARSE_SPSV_ALG_DEFAULT, analysis_, last...));
    }

    device_memory memory_;
    cusparseHandle_t library_;
    cusparseSpMatDescr_t matrix_;
    cusparseDnVecDescr_t from_, to_;
    cusparseSpSVDescr_t analysis_;
};

/* After one run to warm up. Returns z. */
template <typename Run>
std::vector<double> time_runs(const comparison *self, cJSON *result, const double *z, size_t n,
                              Run run) {
    std::vector<double> seconds(self->repeats + 1);
    for (double &taken : seconds) {
        const double start = start_clock();
        run();
        CHECK(cudaDeviceSynchronize());
        taken = seconds_since(start);
    }
    cJSON_AddNumberToObject(result, "time_us", 1e6 * median(&seconds[1], self->repeats));
    std::vector<double> found(n);
    CHECK(cudaMemcpy(found.data(), z, n * sizeof *z, cudaMemcpyDeviceToHost));
    return found;
}

double relative_distance(const std::vector<double> &found, const std::vector<double> &expected) {
    double distance = 0;
    double size = 0;
    for (size_t i = 0; i < found.size(); i++) {
        distance += std::pow(found[i] - expected[i], 2);
        size += std::pow(expected[i], 2);
    }
    return std::sqrt(distance / size);
}

} // namespace

void compare_on_source(comparison *self, const char *source) {
    hsp_rows *rows = load_square(self, source);
    const int64_t n = hsp_rows_global_size(rows, HSP_AXIS_ROWS);
    if (hsp_rows_local_size(rows, HSP_AXIS_ROWS) != n) {
        give_up("this comparison needs one rank");
    }
    device_memory memory;
    const std::vector<double> ones(n, 1);
    double *r = memory.copy(ones);
    double *between = memory.copy(ones);
    double *z = memory.copy(ones);

    host_csr lower;
    host_csr upper;
    factorise(rows, &lower, &upper);
    cusparseHandle_t library;
    CHECK(cusparseCreate(&library));
    std::vector<double> expected;
    {
        triangular_solve forward(library, lower, CUSPARSE_FILL_MODE_LOWER, r, between);
        triangular_solve backward(library, upper, CUSPARSE_FILL_MODE_UPPER, between, z);
        expected = time_runs(self, add_result(self, source, "ilu", "cusparse-spsv"), z, n, [&] {
            forward.queue();
            backward.queue();
        });
    }
    CHECK(cusparseDestroy(library));

    hsp_matrix *matrix;
    hsp_solver *solver;
    require(hsp_matrix_create(rows, "precision=f64", &matrix));
    require(hsp_solver_create(matrix, "precond=ilu ilu-order=given block-size=1", &solver));
    CHECK(cudaMemset(z, 0, n * sizeof *z));
    const std::vector<double> found =
        time_runs(self, add_result(self, source, "ilu", "auto"), z, n,
                  [&] { require(hsp_solver_precondition(solver, r, z)); });
    const double distance = relative_distance(found, expected);
    if (!(distance < 1e-8)) {
        give_up("on %s, the two results differ by %g", source, distance);
    }
    hsp_solver_destroy(solver);
    hsp_matrix_destroy(matrix);
    hsp_rows_destroy(rows);
}
