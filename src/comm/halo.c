#include "comm/halo.h"

#include "base/arithmetic.h"

hsp_status hsp_request_ghosts(const hsp_team *team, const int64_t *starts, const int64_t *ghosts,
                              int32_t ghost_count, hsp_arena *arena, hsp_exchange_plan *replies,
                              hsp_arena *scratch, int32_t **wanted) {
    int64_t *counts = HSP_ZEROS(scratch, int64_t, team->size);
    int32_t *asked = HSP_ARRAY(scratch, int32_t, ghost_count);
    HSP_TRY(hsp_agree(team, scratch->status));
    for (int32_t ghost = 0, owner = 0; ghost < ghost_count; ghost++) {
        while (ghosts[ghost] >= starts[owner + 1]) {
            owner++;
        }
        counts[owner]++;
        asked[ghost] = (int32_t)(ghosts[ghost] - starts[owner]);
    }
    hsp_exchange_plan requests;
    HSP_TRY(hsp_plan_exchange(team, counts, arena, &requests));
    *replies = hsp_plan_of_replies(&requests);
    *wanted = HSP_ARRAY(scratch, int32_t, hsp_peers_total(&requests.receive));
    HSP_TRY(hsp_agree(team, scratch->status));
    return hsp_deliver(team, &requests, asked, *wanted, sizeof **wanted);
}

static hsp_status request_ghosts(hsp_halo *halo, const int64_t *starts, const int64_t *ghosts,
                                 int32_t ghost_count, hsp_arena *scratch) {
    const hsp_team *team = halo->transport->team;
    int32_t *wanted = NULL;
    HSP_TRY(hsp_request_ghosts(team, starts, ghosts, ghost_count, &halo->arena, &halo->plan,
                               scratch, &wanted));
    const int64_t wanted_count = hsp_peers_total(&halo->plan.send);
    halo->wanted = HSP_UPLOAD(&halo->pool, wanted, wanted_count);
    if (wanted_count > 0) {
        halo->not_a_number = HSP_UPLOAD(&halo->pool, &(uint64_t){UINT64_MAX}, 1);
    }
    return hsp_agree(team, halo->pool.status);
}

hsp_status hsp_halo_plan(hsp_halo *halo, hsp_transport *transport, hsp_precision precision,
                         const int64_t *starts, const int64_t *ghosts, int32_t ghost_count) {
    *halo = (hsp_halo){
        .transport = transport,
        .precision = precision,
        .pool = {transport->device, .kind = HSP_CACHED},
        .buffers = {.device = transport->device},
    };
    hsp_arena scratch = {0};
    const hsp_status status = request_ghosts(halo, starts, ghosts, ghost_count, &scratch);
    hsp_arena_release(&scratch);
    return status;
}

void hsp_halo_release(hsp_halo *halo) {
    if (halo->transport != NULL) {
        hsp_transport_release(halo->transport, &halo->buffers);
    }
    hsp_pool_release(&halo->pool);
    hsp_arena_release(&halo->arena);
}

void hsp_take_exchange_buffers(const hsp_transport *transport, hsp_pool *pool,
                               hsp_exchange *exchange) {
    const size_t size = exchange->item_size;
    const int64_t outgoing = hsp_peers_total(&exchange->plan->send);
    const int64_t incoming = hsp_peers_total(&exchange->plan->receive);
    const bool connects = transport->ops->connect != NULL;
    if (!connects || transport->network != NULL) {
        exchange->outgoing = hsp_pool_take(pool, outgoing, size);
    }
    if (!connects) {
        exchange->incoming = hsp_pool_take(pool, incoming, size);
    }
    if (transport->stages && outgoing + incoming > 0) {
        exchange->staged_outgoing = hsp_pool_take_pinned(pool, outgoing, size);
        exchange->staged_incoming = hsp_pool_take_pinned(pool, incoming, size);
    }
}

static hsp_status make_exchange(hsp_halo *halo, int k, hsp_pool *buffers, hsp_exchange *exchange) {
    hsp_transport *transport = halo->transport;
    const bool connects = transport->ops->connect != NULL;
    *exchange = (hsp_exchange){&halo->plan, halo->precision,
                               .item_size = k * hsp_element_size(halo->precision)};
    hsp_take_exchange_buffers(transport, buffers, exchange);
    HSP_TRY(hsp_transport_agree(transport, buffers->status));
    hsp_arena lists = {0}; /* of their own, since a failure would stick to the halo's arena */
    const hsp_status status =
        connects ? transport->ops->connect(transport, exchange, &lists, buffers) : HSP_OK;
    hsp_arena_merge(&lists, &halo->arena);
    return status;
}

hsp_status hsp_halo_reserve(hsp_halo *halo, int k) {
    if (k <= halo->capacity) {
        return HSP_OK;
    }
    /* A network may register the buffers, which cached memory does not allow. */
    const hsp_transport *transport = halo->transport;
    const bool is_local = transport->team->size == 1 ||
                          (transport->ops == &hsp_peer_transport && transport->network == NULL);
    hsp_pool buffers = {halo->pool.device, .kind = is_local ? HSP_CACHED : HSP_RESIDENT};
    hsp_exchange exchange;
    const hsp_status status = make_exchange(halo, k, &buffers, &exchange);
    if (status != HSP_OK) {
        hsp_pool_release(&buffers);
        return status;
    }
    hsp_transport_release(halo->transport, &halo->buffers);
    halo->buffers = buffers;
    halo->exchange = exchange;
    halo->capacity = k;
    return HSP_OK;
}

static bool has_neighbours(const hsp_halo *halo) {
    return halo->plan.send.count + halo->plan.receive.count > 0;
}

hsp_status hsp_halo_check_step(hsp_halo *halo) {
    if (halo->transport->queued || !has_neighbours(halo)) {
        return HSP_OK;
    }
    hsp_halo_begin(halo, 0, NULL, (hsp_strides){0, 0});
    hsp_halo_end(halo);
    return hsp_device_finish(halo->pool.device);
}

/* Queued first and at high priority, or the local kernel would fill the GPU and hide nothing. */
void hsp_exchange_begin(hsp_transport *transport, hsp_exchange *exchange, hsp_gather pack,
                        hsp_phases *phases) {
    hsp_device *device = transport->device;
    pack.count = hsp_peers_total(&exchange->plan->send);
    pack.to = hsp_pack_target(exchange);
    pack.to_strides = (hsp_strides){pack.k, 1};
    exchange->pack = pack;
    hsp_device_join(device, HSP_SIDE);
    hsp_phase_begin(phases, HSP_PHASE_PACK);
    if (exchange->direct.sends.count < exchange->plan->send.count) {
        device->ops->launch(device, HSP_SIDE,
                            &(hsp_task){HSP_KERNEL_gather, exchange->precision, .gather = pack});
    }
    hsp_phase_end(phases, HSP_PHASE_PACK);
    hsp_phase_begin(phases, HSP_PHASE_EXCHANGE);
    transport->ops->begin_exchange(transport, exchange);
}

void hsp_exchange_end(hsp_transport *transport, hsp_exchange *exchange, hsp_phases *phases) {
    if (transport->ops->end_exchange != NULL) {
        transport->ops->end_exchange(transport, exchange);
    }
    exchange->made_before = true;
    hsp_phase_end(phases, HSP_PHASE_EXCHANGE);
    hsp_device_join(transport->device, HSP_MAIN);
}

void hsp_halo_begin(hsp_halo *halo, int k, const void *x, hsp_strides strides) {
    if (has_neighbours(halo)) {
        const hsp_gather pack = {.k = k,
                                 .rows = x ? halo->wanted : NULL,
                                 .from = x ? x : halo->not_a_number,
                                 .from_strides = x ? strides : (hsp_strides){0, 0}};
        halo->exchange.item_size = k * hsp_element_size(halo->precision);
        hsp_exchange_begin(halo->transport, &halo->exchange, pack, halo->phases);
    }
}

const void *hsp_halo_end(hsp_halo *halo) {
    if (has_neighbours(halo)) {
        hsp_exchange_end(halo->transport, &halo->exchange, halo->phases);
    }
    return halo->exchange.incoming;
}
