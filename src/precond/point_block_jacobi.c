/* The inverses of the small blocks on the diagonal, kept as a sparse block of their own. Blocks are
 * aligned to the global rows; one that two ranks share is cut in two. */
#include "base/arithmetic.h"
#include "precond/precond.h"

#include <float.h>
#include <math.h>

enum {
    LARGEST_FOUND = 8,
    LARGEST = 16
};

/* Collective. The largest size at which nine rows in ten repeat the pattern of their block's first.
 */
static int find_block_size(const hsp_matrix *matrix) {
    const hsp_csr *csr = &matrix->split.local;
    int64_t repeats[LARGEST_FOUND + 1] = {0};
#pragma omp parallel for reduction(+ : repeats[:LARGEST_FOUND + 1])
    for (int32_t row = 0; row < csr->rows; row++) {
        const bool repeated = row == 0 || hsp_csr_rows_match(csr, row, row - 1, 0);
        for (int size = 2; repeated && size <= LARGEST_FOUND; size++) {
            repeats[size] += (matrix->first_row + row) % size != 0;
        }
    }
    int best = 1;
    for (int size = 2; size <= LARGEST_FOUND; size++) {
        const int64_t found = hsp_team_sum(&matrix->context->team, repeats[size]);
        const bool fits = matrix->global_rows % size == 0 &&
                          10 * found >= 9 * (matrix->global_rows / size * (size - 1));
        best = fits ? size : best;
    }
    return best;
}

/* Gauss-Jordan elimination with partial pivoting, in place, on rows that are scaled to one size.
 * Returns false for a block that is singular as far as the precision can tell: one whose
 * determinant could vanish by a few roundings of each entry. The determinant's sensitivity to
 * those is the sum of |a_ij inverse_ji|, which no scaling of rows or columns changes. */
static bool invert(int n, double *block, bool single) {
    double work[LARGEST][2 * LARGEST] = {{0}};
    for (int i = 0; i < n; i++) {
        double peak = DBL_MIN;
        for (int j = 0; j < n; j++) {
            peak = fmax(peak, fabs(block[i * n + j]));
        }
        work[i][n + i] = ldexp(1, -ilogb(fmin(peak, DBL_MAX)));
        for (int j = 0; j < n; j++) {
            work[i][j] = work[i][n + i] * block[i * n + j];
        }
    }
    for (int step = 0; step < n; step++) {
        int best = step;
        for (int i = step + 1; i < n; i++) {
            best = fabs(work[i][step]) > fabs(work[best][step]) ? i : best;
        }
        const double pivot = work[best][step];
        if (isinf(1 / pivot)) {
            return false;
        }
        for (int j = 0; j < 2 * n; j++) {
            const double scaled = work[best][j] / pivot;
            work[best][j] = work[step][j];
            work[step][j] = scaled;
        }
        for (int i = 0; i < n; i++) {
            const double multiple = i == step ? 0 : work[i][step];
            for (int j = 0; j < 2 * n; j++) {
                work[i][j] -= multiple * work[step][j];
            }
        }
    }
    double sensitivity = 0;
    double peak = 0;
    for (int i = 0; i < n * n; i++) {
        sensitivity += fabs(block[i] * work[i % n][n + i / n]);
        block[i] = work[i / n][n + i % n];
        peak = fmax(peak, fabs(block[i]));
    }
    return !(16 * sensitivity * (single ? FLT_EPSILON : DBL_EPSILON) > 1) &&
           peak <= (single ? FLT_MAX : DBL_MAX);
}

/* The block-diagonal pattern, with the matrix's present values. */
static hsp_status extract_blocks(const hsp_matrix *matrix, int size, hsp_arena *arena,
                                 hsp_csr *blocks) {
    const hsp_csr *local = &matrix->split.local;
    HSP_TRY(hsp_check_capacity((int64_t)local->rows * size, 1,
                               "entries in this rank's diagonal blocks"));
    int32_t *offsets = HSP_ARRAY(arena, int32_t, local->rows + 1);
    int32_t *columns = HSP_ARRAY(arena, int32_t, (int64_t)local->rows * size);
    double *values = HSP_ARRAY(arena, double, (int64_t)local->rows *size);
    HSP_TRY(arena->status);
    int32_t count = 0;
    for (int32_t row = 0; row < local->rows; row++) {
        const int32_t first = row - (int32_t)((matrix->first_row + row) % size);
        offsets[row] = count;
        for (int32_t column = HSP_MAX(first, 0); column < HSP_MIN(first + size, local->rows);
             column++) {
            columns[count++] = column;
        }
    }
    offsets[local->rows] = count;
    *blocks = (hsp_csr){local->rows, local->rows, offsets, columns, values};
    return hsp_matrix_sample(matrix, blocks, values);
}

/* Returns the caller's number of the lowest row that begins a singular block. */
static int64_t invert_blocks(const hsp_matrix *matrix, const hsp_csr *blocks) {
    int64_t singular = INT64_MAX;
#pragma omp parallel for reduction(min : singular)
    for (int32_t row = 0; row < blocks->rows; row++) {
        const bool begins = blocks->columns[blocks->offsets[row]] == row;
        if (begins &&
            !invert(hsp_csr_length(blocks, row), (double *)blocks->values + blocks->offsets[row],
                    matrix->precision == HSP_F32)) {
            singular = HSP_MIN(singular, hsp_matrix_original_row(matrix, row));
        }
    }
    return singular;
}

static hsp_status store_blocks(hsp_precond *precond, const hsp_csr *blocks) {
    hsp_source source = precond->matrix->local.source;
    source.csr = *blocks;
    hsp_plan plan;
    hsp_status status = hsp_format_plan(
        precond->k > 1 ? &hsp_csr_binned_format : &hsp_csr_adaptive_format, &source, &plan);
    if (status == HSP_OK) {
        status = hsp_block_create(&source, &plan, &precond->block);
    }
    hsp_arena_release(&plan.arena);
    return status;
}

static hsp_status build(hsp_precond *precond, hsp_arena *scratch) {
    const hsp_matrix *matrix = precond->matrix;
    const int asked = precond->options->block_size;
    precond->block_size = asked == HSP_AUTO ? find_block_size(matrix) : asked;
    hsp_csr blocks;
    HSP_TRY(hsp_agree(&matrix->context->team,
                      extract_blocks(matrix, precond->block_size, scratch, &blocks)));
    HSP_TRY(hsp_precond_refuse_row(precond, invert_blocks(matrix, &blocks),
                                   "begins a singular diagonal block"));
    return hsp_agree(&matrix->context->team, store_blocks(precond, &blocks));
}

static hsp_status set_up(hsp_precond *precond, double *diagonal) {
    (void)diagonal;
    hsp_arena scratch = {0};
    const hsp_status status = build(precond, &scratch);
    hsp_arena_release(&scratch);
    return status;
}

static void apply(hsp_precond *precond, const void *r, void *z, const int *stop) {
    const int k = precond->k;
    hsp_block_multiply(
        precond->block,
        (hsp_product){
            .alpha = 1, .x = r, .y = z, .stop = stop, .k = k, .x_stride = k, .y_stride = k});
}

const hsp_precond_ops hsp_point_block_jacobi_precond = {
    .name = "point-block-jacobi", .set_up = set_up, .apply = apply};
