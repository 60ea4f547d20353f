/* The life of an incomplete factorisation, and its use. */
#include "precond/ilu/ilu.h"

#include "kernels/loops/ilu/substitute.h"

static bool may_be_definite(hsp_traits traits) {
    return traits.symmetric && traits.one_sign;
}

/* An overlap breaks the symmetry, which is worth more. */
bool hsp_ilu_is_definite(const hsp_options *options, hsp_traits traits) {
    return may_be_definite(traits) && options->ilu_overlap != 1;
}

void hsp_ilu_release(hsp_ilu *ilu) {
    if (ilu->store.pool.device != NULL) {
        hsp_operator_discard_recordings(ilu->matrix);
    }
    hsp_halo_release(&ilu->halo);
    hsp_pool_release(&ilu->vectors);
    hsp_store_release(&ilu->store);
    *ilu = (hsp_ilu){ilu->matrix, ilu->options, .precision = ilu->precision};
}

static hsp_status analyse(hsp_ilu *ilu, bool overlaps) {
    hsp_ilu_release(ilu);
    ilu->store.pool = ilu->vectors = (hsp_pool){ilu->matrix->context->device, .kind = HSP_CACHED};
    ilu->overlaps = overlaps;
    HSP_TRY(hsp_ilu_find_subdomain(ilu));
    return hsp_ilu_order(ilu);
}

hsp_status hsp_ilu_update(hsp_ilu *ilu, bool *moved) {
    hsp_context *context = ilu->matrix->context;
    hsp_traits traits = {0};
    HSP_TRY(hsp_measure_traits(ilu->matrix, &traits));
    const bool overlaps = context->team.size > 1 && ilu->options->ilu_overlap != 0 &&
                          !hsp_ilu_is_definite(ilu->options, traits);
    if (ilu->store.pool.device == NULL || overlaps != ilu->overlaps) {
        *moved = true;
        HSP_TRY(analyse(ilu, overlaps));
    }
    HSP_TRY(hsp_ilu_factorise(ilu, may_be_definite(traits)));
    return hsp_context_wait(context);
}

hsp_status hsp_ilu_reserve(hsp_ilu *ilu, int k) {
    if (k <= ilu->capacity) {
        return HSP_OK;
    }
    hsp_context *context = ilu->matrix->context;
    const int64_t elements = (int64_t)ilu->factors.nodes * ilu->factors.size * k;
    hsp_operator_discard_recordings(ilu->matrix);
    hsp_pool_release(&ilu->vectors);
    ilu->w = HSP_TAKE_ZEROS(&ilu->vectors, uint64_t, elements);
    ilu->x = HSP_TAKE_ZEROS(&ilu->vectors, uint64_t, elements);
    ilu->capacity = k;
    HSP_TRY(hsp_agree(&context->team, ilu->vectors.status));
    return ilu->overlaps ? hsp_halo_reserve(&ilu->halo, k) : HSP_OK;
}

void hsp_ilu_queue(hsp_ilu *ilu, hsp_ilu_call call) {
    hsp_device *device = ilu->matrix->context->device;
    const int64_t elements = (int64_t)ilu->factors.nodes * ilu->factors.size * call.k;
    const hsp_substitution substitution = {.factors = ilu->factors,
                                           .origins = ilu->origins,
                                           .single = ilu->precision == HSP_F32,
                                           .k = call.k,
                                           .w = ilu->w,
                                           .x = ilu->x,
                                           .stop = call.stop};
    const void *ghosts = NULL;
    if (ilu->overlaps) {
        hsp_halo_begin(&ilu->halo, call.k, call.r, (hsp_strides){call.k, 1});
        ghosts = hsp_halo_end(&ilu->halo);
        hsp_phases_collect(&ilu->matrix->phases);
    }
    HSP_FOR(device, substitute_forward, elements, .s = substitution, .r = call.r, .ghosts = ghosts);
    HSP_FOR(device, substitute_backward, elements, .s = substitution, .elements = elements,
            .weight = call.weight, .adds = call.adds, .z = call.z);
}

void hsp_ilu_report(const hsp_ilu *ilu, cJSON *report) {
    cJSON *object = cJSON_AddObjectToObject(report, "ilu");
    cJSON_AddStringToObject(object, "order", ilu->by_colours ? "colours" : "given");
    cJSON_AddNumberToObject(object, "fronts", (double)ilu->fronts);
    cJSON_AddNumberToObject(object, "overlap", ilu->overlaps);
    cJSON_AddNumberToObject(object, "node_size", ilu->factors.size);
    cJSON_AddNumberToObject(object, "shift", ilu->shift);
    cJSON_AddNumberToObject(object, "replaced_pivots", (double)ilu->replaced_pivots);
}
