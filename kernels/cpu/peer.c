/* The kernels that wait for other ranks, in two parts of which neither blocks. */
#include "kernels/cpu/cpu.h"
#include "kernels/peer/protocol.h"

/* Sends in order, as far as the offers have come. Returns whether all is sent. */
static bool try_to_send(const hsp_task *task) {
    const hsp_peer_exchange *exchange = &task->exchange;
    const hsp_peer_messages *sends = &exchange->halo.sends;
    for (unsigned *sent = &exchange->node.progress->finished; (int)*sent < sends->count; ++*sent) {
        const hsp_peer_message *send = &sends->list[*sent];
        char *place = hsp_take_offer(exchange, send);
        if (place == NULL) {
            return false;
        }
        hsp_cpu_run(&(hsp_task){HSP_KERNEL_gather, task->precision,
                                .gather = hsp_pack_of(exchange, send, place)});
        hsp_deliver_ghosts(&exchange->node.links[send->link]);
    }
    return true;
}

static void begin_exchange(const hsp_task *task) {
    const hsp_peer_exchange *exchange = &task->exchange;
    for (int i = 0; i < exchange->halo.receives.count; i++) {
        hsp_make_offer(exchange, &exchange->halo.receives.list[i]);
    }
    exchange->node.progress->finished = 0;
    try_to_send(task);
}

static bool try_to_end_exchange(const hsp_task *task) {
    const hsp_peer_messages *receives = &task->exchange.halo.receives;
    bool done = try_to_send(task);
    for (int i = 0; done && i < receives->count; i++) {
        done = hsp_ghosts_have_come(&task->exchange.node.links[receives->list[i].link]);
    }
    return done;
}

static void begin_sum(const hsp_peer_sum *sum) {
    for (int rank = 0; rank < sum->node.ranks; rank++) {
        for (int i = 0; i < sum->count; i++) {
            hsp_store_term(&sum->node.links[rank], i, sum->local[i]);
        }
        hsp_post_terms(&sum->node.links[rank]);
    }
}

static bool try_to_end_sum(const hsp_peer_sum *sum) {
    for (int rank = 0; rank < sum->node.ranks; rank++) {
        if (!hsp_terms_have_come(&sum->node.links[rank])) {
            return false;
        }
    }
    for (int i = 0; i < sum->count; i++) {
        sum->total[i] = hsp_add_terms(&sum->node, i);
    }
    return true;
}

void hsp_cpu_begin(const hsp_task *task) {
    if (task->kernel == HSP_KERNEL_peer_exchange) {
        begin_exchange(task);
    } else {
        begin_sum(&task->sum);
    }
}

bool hsp_cpu_try_to_end(const hsp_task *task) {
    return task->kernel == HSP_KERNEL_peer_exchange ? try_to_end_exchange(task)
                                                    : try_to_end_sum(&task->sum);
}
