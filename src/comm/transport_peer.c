/* Ranks of one node store halos and sums straight into each other's memory, by the rules of
 * kernels/peer/protocol.h. No host takes part, so an iteration can be recorded.
 *
 * On several nodes, the *network* transport carries the halo's other messages, and all sums.
 *
 * The node's first segment holds the mailboxes. Each later one is a ghost buffer, at least twice as
 * large as the one before. A halo uses the one that was newest when it made room, and graphs hold
 * its address, so all stay until the transport closes. */
#include "base/arithmetic.h"
#include "comm/transport.h"
#include "device/gpu.h"
#include "device/strict.h"
#include "kernels/cpu/cpu.h"

#include <sched.h>

enum {
    /* With its two slots for sums, and so that no two share a cache line. */
    MAILBOX_BYTES = 128 + sizeof(double) * 2 * HSP_MOST_SUMS
};

/* A shorter wait on the CPU only spins. */
#define SPIN_SECONDS 5e-6

static hsp_mailbox *mailbox_of(const hsp_segment *mailboxes, int reader, int writer) {
    return (hsp_mailbox *)((char *)mailboxes->pieces[reader] + (ptrdiff_t)writer * MAILBOX_BYTES);
}

static hsp_status make_links(hsp_transport *transport) {
    hsp_node *node = &transport->node;
    hsp_link *links = HSP_ARRAY(&node->arena, hsp_link, node->members);
    HSP_TRY(node->arena.status);
    for (int member = 0; member < node->members; member++) {
        links[member] = (hsp_link){.inbox = mailbox_of(node->newest, node->self, member),
                                   .outbox = mailbox_of(node->newest, member, node->self)};
    }
    hsp_pool *pool = &transport->pool;
    hsp_peer_node *peers = &transport->peers;
    peers->ranks = node->members;
    peers->progress = HSP_TAKE_ZEROS(pool, hsp_peer_progress, 1);
    peers->links = HSP_UPLOAD(pool, links, node->members);
    peers->signals = hsp_pool_take_pinned(pool, 1, sizeof *peers->signals);
    HSP_TRY(pool->status);
    *peers->signals = (hsp_peer_signals){0};
    hsp_device *device = transport->device;
    const double timeout = transport->team->health->timeout;
    if (device->ops->gpu != NULL && timeout > 0) {
        return device->ops->gpu->limit_launches(device, timeout, &peers->signals->abort);
    }
    return HSP_OK;
}

static hsp_status open_peer(hsp_transport *transport) {
    const hsp_team *team = transport->team;
    hsp_device *device = transport->device;
    hsp_node *node = &transport->node;
    HSP_TRY(hsp_node_open(node, team, transport->node_comm, device));
    HSP_TRY(hsp_node_add_segment(node, (int64_t)node->members * MAILBOX_BYTES));
    HSP_TRY(hsp_agree(team, make_links(transport)));
    if (device->ops == &hsp_strict_device) {
        team->health->idle = hsp_strict_advance;
        team->health->idle_argument = device;
    }
    transport->queued = !device->ops->immediate;
    if (node->members == team->size) {
        return HSP_OK;
    }
    const char *reason;
    transport->network = hsp_choose_network(transport, &reason);
    transport->queued &= transport->network->queued;
    return transport->network->open(transport);
}

static void abort_peer(hsp_transport *transport) {
    if (transport->peers.signals != NULL) {
        __atomic_store_n(&transport->peers.signals->abort, 1, __ATOMIC_RELEASE);
    }
    if (transport->network != NULL && transport->network->abort != NULL) {
        transport->network->abort(transport);
    }
}

static void close_peer(hsp_transport *transport) {
    hsp_device *device = transport->device;
    const hsp_transport_ops *network = transport->network;
    if (network != NULL && network->close != NULL) {
        network->close(transport);
    }
    if (device->ops->gpu != NULL) {
        device->ops->gpu->limit_launches(device, 0, NULL);
    }
    transport->team->health->idle = NULL;
    /* The network of a lost team may yet write to the ghost buffer. */
    hsp_node_close(&transport->node, network != NULL && hsp_team_is_lost(transport->team));
    transport->peers = (hsp_peer_node){0};
    transport->network = NULL;
}

static void poll_peer(hsp_transport *transport) {
    hsp_peer_signals *signals = transport->peers.signals;
    if (signals != NULL && __atomic_load_n(&signals->out_of_step, __ATOMIC_ACQUIRE)) {
        hsp_device_fail(transport->device, hsp_team_lose_step(transport->team));
    }
    if (transport->network != NULL && transport->network->poll != NULL) {
        transport->network->poll(transport);
    }
}

/* Collective, and agreed. All ranks' buffers have one size, by which an offer names them. */
static hsp_status reserve_ghosts(hsp_node *node, int64_t needed) {
    const int64_t most = hsp_team_max(node->team, HSP_MAX(needed, 1));
    const int64_t held = node->newest->older != NULL ? node->newest->bytes : 0;
    return most > held ? hsp_node_add_segment(node, HSP_MAX(most, 2 * held))
                       : hsp_team_check(node->team, 0);
}

/* Lists one side's messages within the node, and leaves the others in `side`. */
static hsp_peer_messages take_messages(const hsp_node *node, hsp_peers *side, hsp_arena *arena,
                                       hsp_pool *pool) {
    hsp_peer_messages taken = {0};
    hsp_peer_message *list = HSP_ARRAY(arena, hsp_peer_message, side->count);
    int *ranks = HSP_ARRAY(arena, int, side->count);
    if (arena->status != HSP_OK) {
        return taken;
    }
    for (int peer = 0; peer < side->count; peer++) {
        const int member = node->member_of[side->ranks[peer]];
        const int64_t count = hsp_peers_items(side, peer);
        ranks[peer] = member < 0 ? side->ranks[peer] : MPI_PROC_NULL;
        if (member >= 0) {
            list[taken.count++] =
                (hsp_peer_message){member, side->starts[peer], count, node->newest->pieces[member]};
            taken.longest = HSP_MAX(taken.longest, count);
        }
    }
    side->ranks = ranks;
    taken.list = HSP_UPLOAD(pool, list, taken.count);
    return taken;
}

static hsp_status connect_halo(hsp_transport *transport, hsp_exchange *exchange, hsp_arena *arena,
                               hsp_pool *pool) {
    hsp_node *node = &transport->node;
    hsp_exchange_plan rest = *exchange->plan;
    HSP_TRY(reserve_ghosts(node, hsp_peers_total(&rest.receive) * (int64_t)exchange->item_size));
    exchange->incoming = node->newest->pieces[node->self];
    exchange->direct.buffer_bytes = node->newest->bytes;
    exchange->direct.sends = take_messages(node, &rest.send, arena, pool);
    exchange->direct.receives = take_messages(node, &rest.receive, arena, pool);
    exchange->plan = hsp_arena_copy(arena, &rest, sizeof rest);
    return hsp_agree(transport->team, arena->status ? arena->status : pool->status);
}

static void begin(hsp_transport *transport, hsp_queue queue, const hsp_task *task) {
    hsp_device *device = transport->device;
    if (!device->ops->immediate) {
        device->ops->launch(device, queue, task);
    } else if (!hsp_transport_halted(transport)) {
        hsp_cpu_begin(task);
    }
}

/* Other devices wait in their queues. The CPU has none, so it waits here. */
static void end(hsp_transport *transport, const hsp_task *task) {
    hsp_device *device = transport->device;
    if (!device->ops->immediate) {
        return;
    }
    const double start = hsp_clock();
    while (device->status == HSP_OK && !hsp_cpu_try_to_end(task)) {
        const double waited = hsp_clock() - start;
        if (waited > SPIN_SECONDS) {
            device->watch(device->watcher, waited);
            sched_yield();
        }
    }
}

static hsp_task exchange_task(const hsp_transport *transport, const hsp_exchange *exchange) {
    return (hsp_task){HSP_KERNEL_peer_exchange, exchange->precision,
                      .exchange = {transport->peers, exchange->direct, exchange->pack,
                                   (int64_t)exchange->item_size}};
}

static bool crosses_network(const hsp_exchange *exchange) {
    return exchange->direct.sends.count < exchange->plan->send.count ||
           exchange->direct.receives.count < exchange->plan->receive.count;
}

static void begin_exchange(hsp_transport *transport, const hsp_exchange *exchange) {
    const hsp_task task = exchange_task(transport, exchange);
    if (crosses_network(exchange)) {
        transport->network->begin_exchange(transport, exchange);
    }
    begin(transport, HSP_SIDE, &task);
}

static void end_exchange(hsp_transport *transport, const hsp_exchange *exchange) {
    const hsp_task task = exchange_task(transport, exchange);
    end(transport, &task);
    if (crosses_network(exchange) && transport->network->end_exchange != NULL) {
        transport->network->end_exchange(transport, exchange);
    }
}

static hsp_task sum_task(const hsp_transport *transport, const hsp_sum *sum) {
    return (hsp_task){HSP_KERNEL_peer_sum,
                      .sum = {transport->peers, sum->count, sum->local, sum->total}};
}

static void begin_sum(hsp_transport *transport, const hsp_sum *sum) {
    const hsp_task task = sum_task(transport, sum);
    if (transport->network == NULL) {
        begin(transport, sum->queue, &task);
    } else {
        transport->network->begin_sum(transport, sum);
    }
}

static void end_sum(hsp_transport *transport, const hsp_sum *sum) {
    const hsp_task task = sum_task(transport, sum);
    if (transport->network == NULL) {
        end(transport, &task);
    } else if (transport->network->end_sum != NULL) {
        transport->network->end_sum(transport, sum);
    }
}

const hsp_transport_ops hsp_peer_transport = {
    .name = "peer",
    .open = open_peer,
    .close = close_peer,
    .abort = abort_peer,
    .poll = poll_peer,
    .connect = connect_halo,
    .begin_exchange = begin_exchange,
    .end_exchange = end_exchange,
    .begin_sum = begin_sum,
    .end_sum = end_sum,
};
