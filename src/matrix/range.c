/* Refusing values that the matrix's precision cannot hold.
 *
 * Overflow is always refused. A value that underflows loses digits, or becomes zero. That is
 * harmless, as for the noise of an assembly, if the change is small beside the largest entry in its
 * row and beside the largest in its column. Small is 2^-20 in f32. It is 2^-5 in f16, whose range
 * is so narrow that ordinary data reach below it. Any other underflow is refused. */
#include "base/arithmetic.h"
#include "matrix/matrix.h"

#include <inttypes.h>
#include <math.h>

/* The values of a rank's rows, in their order, and where those of each block lie among them. */
typedef struct entries {
    const double *values;
    int32_t *local_sources;
    double *row_peaks;    /* the largest size in each row */
    double *column_peaks; /* the same for this rank's columns, and then for its ghosts */
} entries;

typedef hsp_status entry_visitor(const hsp_matrix *matrix, const entries *all, int32_t row,
                                 int64_t column, double value);

static hsp_status visit_entries(const hsp_matrix *matrix, const entries *all,
                                entry_visitor *visit) {
    const hsp_split *split = &matrix->split;
    for (int32_t row = 0, boundary = 0; row < split->local.rows; row++) {
        for (int32_t i = split->local.offsets[row]; i < split->local.offsets[row + 1]; i++) {
            HSP_TRY(visit(matrix, all, row, split->local.columns[i],
                          all->values[all->local_sources[i]]));
        }
        if (boundary < split->remote.rows && split->boundary_rows[boundary] == row) {
            const int32_t *offsets = split->remote.offsets + boundary++;
            for (int32_t i = offsets[0]; i < offsets[1]; i++) {
                HSP_TRY(visit(matrix, all, row,
                              (int64_t)split->local.width + split->remote.columns[i],
                              all->values[split->remote_sources[i]]));
            }
        }
    }
    return HSP_OK;
}

static hsp_status raise_peaks(const hsp_matrix *matrix, const entries *all, int32_t row,
                              int64_t column, double value) {
    (void)matrix;
    all->row_peaks[row] = fmax(all->row_peaks[row], fabs(value));
    all->column_peaks[column] = fmax(all->column_peaks[column], fabs(value));
    return HSP_OK;
}

/* Collective. Each owner hears the peaks of its columns from its neighbours, and tells them the
 * largest. */
static hsp_status share_column_peaks(const hsp_matrix *matrix, double *peaks, hsp_arena *arena) {
    const hsp_team *team = &matrix->context->team;
    const hsp_exchange_plan *outward = &matrix->halo.plan;
    const hsp_exchange_plan inward = hsp_plan_of_replies(outward);
    const int64_t count = hsp_peers_total(&outward->send);
    double *ghost_peaks = peaks + matrix->split.local.width;
    int32_t *wanted = HSP_ARRAY(arena, int32_t, count);
    double *heard = HSP_ARRAY(arena, double, count);
    HSP_TRY(hsp_agree(team, arena->status ? arena->status
                                          : hsp_device_transfer(matrix->context->device, wanted,
                                                                matrix->halo.wanted,
                                                                count * sizeof *wanted)));
    HSP_TRY(hsp_deliver(team, &inward, ghost_peaks, heard, sizeof *heard));
    for (int64_t i = 0; i < count; i++) {
        peaks[wanted[i]] = fmax(peaks[wanted[i]], heard[i]);
    }
    for (int64_t i = 0; i < count; i++) {
        heard[i] = peaks[wanted[i]];
    }
    return hsp_deliver(team, outward, heard, ghost_peaks, sizeof *heard);
}

static hsp_status check_entry(const hsp_matrix *matrix, const entries *all, int32_t row,
                              int64_t column, double value) {
    const bool half = matrix->precision == HSP_F16;
    const double step = half ? 0x1p-24 : 0x1p-149; /* between small numbers */
    const double peak = fmin(all->row_peaks[row], all->column_peaks[column]);
    const bool overflows = isfinite(value) && fabs(value) >= (half ? 65520 : 0x1.ffffffp127);
    if (overflows || fabs(remainder(value, step)) > (half ? 0x1p-5 : 0x1p-20) * peak) {
        return hsp_fail(HSP_ERROR_INPUT,
                        "the matrix's value %g in row %" PRId64
                        " (counting from 1) is too %s for %s; scale the matrix, or use f64",
                        value, hsp_matrix_original_row(matrix, row) + 1,
                        overflows ? "large" : "small", hsp_precision_name(matrix->precision));
    }
    return HSP_OK;
}

static hsp_status check_entries(const hsp_matrix *matrix, const double *values, hsp_arena *arena) {
    const hsp_team *team = &matrix->context->team;
    const hsp_split *split = &matrix->split;
    const entries all = {
        .values = values,
        .local_sources = HSP_ARRAY(arena, int32_t, hsp_csr_entries(&split->local)),
        .row_peaks = HSP_ZEROS(arena, double, split->local.rows),
        .column_peaks = HSP_ZEROS(arena, double, (int64_t)split->local.width + split->remote.width),
    };
    HSP_TRY(hsp_agree(team, arena->status));
    hsp_list_local_sources(split, all.local_sources);
    visit_entries(matrix, &all, raise_peaks);
    HSP_TRY(share_column_peaks(matrix, all.column_peaks, arena));
    return hsp_agree(team, visit_entries(matrix, &all, check_entry));
}

bool hsp_matrix_is_in_range(const hsp_matrix *matrix) {
    const hsp_block *remote = matrix->remote.block;
    return matrix->precision == HSP_F64 ||
           hsp_team_all(&matrix->context->team,
                        !matrix->local.block->out_of_range && !(remote && remote->out_of_range));
}

hsp_status hsp_matrix_check_range(const hsp_matrix *matrix, const double *values) {
    hsp_arena arena = {0};
    const hsp_status status = check_entries(matrix, values, &arena);
    hsp_arena_release(&arena);
    return status;
}
