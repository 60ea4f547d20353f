/* The values of the factors.
 *
 * The incomplete factors of a definite matrix can have pivots of the wrong sign, and would then be
 * no use to CG. So its diagonal is enlarged more and more until none has (Manteuffel, 1980). */
#include "kernels/loops/vectors.h"
#include "precond/ilu/ilu.h"

#define FIRST_SHIFT 0x1p-10
#define LAST_SHIFT 0x1p10

static hsp_status eliminate(const hsp_ilu *ilu, hsp_ilu_factors factors, bool definite,
                            double shift, hsp_pivot_faults *faults) {
    HSP_SCRATCH_POOL(scratch, ilu->store.pool.device);
    uint64_t *done = HSP_TAKE_ZEROS(&scratch, uint64_t, factors.nodes);
    hsp_pivot_faults *counted = HSP_TAKE_ZEROS(&scratch, hsp_pivot_faults, 1);
    HSP_TRY(scratch.status);
    HSP_FOR(scratch.device, eliminate_nodes, factors.nodes, .factors = factors,
            .a = ilu->subdomain.blocks.csr.values, .diagonals = ilu->diagonals, .shift = shift,
            .negligible = hsp_is_single(ilu->matrix) ? 1e-6 : 1e-12, .definite = definite,
            .done = done, .faults = counted);
    return HSP_READ(scratch.device, faults, counted);
}

static hsp_status factorise(hsp_ilu *ilu, hsp_pool *scratch, bool definite,
                            hsp_pivot_faults *faults) {
    const int area = hsp_block_area(&ilu->shard.blocks);
    const int64_t lower_values = (int64_t)ilu->factors.lower.entries * area;
    const int64_t upper_values = (int64_t)ilu->factors.upper.entries * area;
    const bool narrows = ilu->precision != HSP_F64;
    hsp_ilu_factors wide = ilu->factors;
    if (narrows) {
        wide.lower.values = HSP_TAKE(scratch, double, lower_values);
        wide.upper.values = HSP_TAKE(scratch, double, upper_values);
        HSP_TRY(scratch->status);
    }
    ilu->shift = 0;
    HSP_TRY(eliminate(ilu, wide, definite, ilu->shift, faults));
    while (faults->wrong_signs > 0 && ilu->shift < LAST_SHIFT) {
        ilu->shift = fmax(FIRST_SHIFT, 4 * ilu->shift);
        HSP_TRY(eliminate(ilu, wide, definite, ilu->shift, faults));
    }
    if (narrows) {
        HSP_FOR(scratch->device, narrow_vector, lower_values, .from = wide.lower.values,
                .to = ilu->factors.lower.values);
        HSP_FOR(scratch->device, narrow_vector, upper_values, .from = wide.upper.values,
                .to = ilu->factors.upper.values);
    }
    return HSP_OK;
}

hsp_status hsp_ilu_factorise(hsp_ilu *ilu, bool definite) {
    const hsp_team *team = &ilu->matrix->context->team;
    HSP_SCRATCH_POOL(scratch, ilu->store.pool.device);
    hsp_pivot_faults faults = {0};
    HSP_TRY(hsp_ilu_fill_subdomain(ilu, &scratch));
    HSP_TRY(hsp_agree(team, factorise(ilu, &scratch, definite, &faults)));
    ilu->replaced_pivots = (int64_t)faults.replaced;
    HSP_TRY(hsp_team_reduce(team, &ilu->replaced_pivots, 1, MPI_INT64_T, MPI_SUM));
    return hsp_team_reduce(team, &ilu->shift, 1, MPI_DOUBLE, MPI_MAX);
}
