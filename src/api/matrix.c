/* The three ways to make a matrix: from rows, from the caller's arrays, and from another one. */
#include "api/matrix.h"

#include "comm/entry.h"
#include "rows/rows.h"

/* Collective, and agreed. A matrix with nothing in it yet. */
static hsp_status start(hsp_context *context, const hsp_options *options, hsp_matrix **matrix) {
    hsp_arena arena = {0};
    hsp_matrix *made = HSP_ARRAY(&arena, hsp_matrix, 1);
    const hsp_status status = hsp_agree(&context->team, arena.status);
    if (status != HSP_OK) {
        hsp_arena_release(&arena);
        return status;
    }
    *made = (hsp_matrix){
        .arena = arena,
        .references = 1,
        .op = {.context = hsp_context_retain(context), .options = *options},
        .setup_seconds = -hsp_clock(),
    };
    *matrix = made;
    return HSP_OK;
}

/* Collective. Keeps the matrix only if its set-up has succeeded. */
static hsp_status finish(hsp_status status, hsp_matrix **matrix) {
    status = status ? status : hsp_context_wait((*matrix)->op.context);
    (*matrix)->setup_seconds += hsp_clock();
    if (status != HSP_OK) {
        hsp_matrix_destroy(*matrix);
        *matrix = NULL;
    }
    return status;
}

/* Collective, and agreed. Keeps a copy of the caller's numbers for our rows and columns. */
static hsp_status keep_numbering(hsp_matrix *matrix, const int64_t *of_rows, int64_t rows,
                                 const int64_t *of_columns, int64_t columns) {
    hsp_arena *arena = &matrix->arena;
    matrix->op.original_rows =
        of_rows ? hsp_arena_copy(arena, of_rows, rows * sizeof *of_rows) : NULL;
    matrix->original_columns =
        of_columns ? hsp_arena_copy(arena, of_columns, columns * sizeof *of_columns) : NULL;
    return hsp_agree(&matrix->op.context->team, arena->status);
}

hsp_csr_arrays hsp_arrays_of_rows(const hsp_rows *rows) {
    return (hsp_csr_arrays){.offsets = {rows->slab.offsets, .wide = true},
                            .columns = {rows->slab.columns, .wide = true},
                            .values = rows->slab.values};
}

static hsp_status set_up_from_rows(hsp_matrix *matrix, const hsp_rows *rows) {
    const int64_t columns = hsp_rows_local_size(rows, HSP_AXIS_COLUMNS);
    const hsp_csr_arrays arrays = hsp_arrays_of_rows(rows);
    matrix->route = hsp_route_retain(rows->route);
    matrix->op.has_locality = rows->axes[HSP_AXIS_ROWS].places != NULL;
    HSP_TRY(keep_numbering(matrix, rows->axes[HSP_AXIS_ROWS].original, rows->slab.rows,
                           rows->axes[HSP_AXIS_COLUMNS].original, columns));
    return hsp_operator_create(&matrix->op, rows->slab.rows, columns, &arrays);
}

hsp_status hsp_matrix_create(const hsp_rows *rows, const char *options, hsp_matrix **matrix) {
    HSP_REQUIRE(matrix);
    *matrix = NULL;
    HSP_ENTER(rows);
    hsp_options parsed = rows->context->options;
    HSP_TRY(hsp_agree_options(&rows->context->team, &parsed, HSP_SCOPE_MATRIX, options));
    HSP_TRY(start(rows->context, &parsed, matrix));
    return finish(set_up_from_rows(*matrix, rows), matrix);
}

hsp_status hsp_matrix_from_csr(hsp_context *context, int64_t local_rows, int64_t local_columns,
                               const void *offsets, const void *columns, const void *values,
                               const char *options, hsp_matrix **matrix) {
    HSP_REQUIRE(matrix);
    *matrix = NULL;
    HSP_ENTER(context);
    hsp_options parsed = context->options;
    HSP_TRY(hsp_agree_options(&context->team, &parsed, HSP_SCOPE_CSR, options));
    const bool wide = parsed.index_bits == HSP_64_BITS;
    const hsp_csr_arrays arrays = {{offsets, wide, parsed.index_base},
                                   {columns, wide, parsed.index_base},
                                   values,
                                   .single = parsed.value_bits == HSP_32_BITS,
                                   .own_first = parsed.value_order == HSP_VALUES_OWN_FIRST};
    HSP_TRY(start(context, &parsed, matrix));
    return finish(hsp_operator_create(&(*matrix)->op, local_rows, local_columns, &arrays), matrix);
}

static hsp_status set_up_transpose(hsp_matrix *transpose, hsp_matrix *original) {
    const hsp_operator *from = &original->op;
    const hsp_team *team = &from->context->team;
    const hsp_csr *local = &from->split.local;
    transpose->is_transpose = true;
    transpose->original = original;
    transpose->next_transpose = original->first_transpose;
    original->first_transpose = transpose;
    HSP_TRY(keep_numbering(transpose, original->original_columns, local->width, from->original_rows,
                           local->rows));
    HSP_SCRATCH_POOL(scratch, from->context->device);
    hsp_csr_arrays arrays;
    hsp_split_values values = {0};
    const double *moved = NULL;
    HSP_TRY(hsp_transpose_pattern(&from->split, &transpose->transposition, &scratch, &arrays));
    HSP_TRY(hsp_agree(team, hsp_operator_recall(from, &scratch, &values)));
    HSP_TRY(hsp_transpose_values(team, &transpose->transposition, values, &scratch, &moved));
    hsp_pool_drop(&scratch, values.local);
    arrays.values = moved;
    transpose->op.rounded = hsp_operator_is_rounded(from);
    return hsp_operator_create(&transpose->op, local->width, local->rows, &arrays);
}

hsp_status hsp_matrix_transpose(hsp_matrix *matrix, hsp_matrix **transposed) {
    HSP_REQUIRE(transposed);
    *transposed = NULL;
    HSP_ENTER(matrix);
    hsp_options options = matrix->op.options;
    options.crsd_dump[0] = '\0'; /* that file is the original's */
    HSP_TRY(start(matrix->op.context, &options, transposed));
    return finish(set_up_transpose(*transposed, matrix), transposed);
}

static void unlink_transposes(hsp_matrix *matrix) {
    for (hsp_matrix *next = matrix->first_transpose; next != NULL; next = next->next_transpose) {
        next->original = NULL;
    }
    if (matrix->original != NULL) {
        hsp_matrix **link = &matrix->original->first_transpose;
        while (*link != matrix) {
            link = &(*link)->next_transpose;
        }
        *link = matrix->next_transpose;
    }
}

void hsp_matrix_destroy(hsp_matrix *matrix) {
    if (matrix == NULL || --matrix->references > 0) {
        return;
    }
    HSP_BORROW_THREAD();
    unlink_transposes(matrix);
    hsp_transposition_release(&matrix->transposition);
    hsp_operator_release(&matrix->op);
    hsp_route_release(matrix->route);
    hsp_report_release(&matrix->report);
    hsp_context_destroy(matrix->op.context);
    hsp_arena_release(&matrix->arena);
}

int64_t hsp_matrix_global_size(const hsp_matrix *matrix, hsp_axis axis) {
    return matrix == NULL          ? 0
           : axis == HSP_AXIS_ROWS ? matrix->op.split.global_rows
                                   : matrix->op.split.global_columns;
}

int64_t hsp_matrix_local_size(const hsp_matrix *matrix, hsp_axis axis) {
    return matrix == NULL          ? 0
           : axis == HSP_AXIS_ROWS ? matrix->op.split.local.rows
                                   : matrix->op.split.local.width;
}

size_t hsp_matrix_element_size(const hsp_matrix *matrix) {
    return matrix ? hsp_operator_element_size(&matrix->op) : 0;
}
