/* The peer protocol, in every order in which three ranks can take its steps.
 *
 * A step is one call of kernels/peer/protocol.h, or one plain access to a ghost buffer. Each
 * program is run from every state that can be reached. No rank may read a wrong ghost or sum, and
 * some rank must be able to move until all have ended. Two plain accesses that flags do not order
 * would be run both ways round, and one way gives a wrong value. So the protocol has no data race,
 * and with release and acquire it does the same on hardware that reorders. */
#include "base/arithmetic.h"
#include "kernels/peer/protocol.h"
#include "support/harness.h"

#include <stdlib.h>
#include <string.h>

enum {
    RANKS = 3,
    OPERATIONS = 3, /* in a program: enough for a slot to be used again */
    MOST_STEPS = 80,
    TABLE_SIZE = 1 << 20
};

/* For each rank, a bit for each rank that it sends to. */
static const int halos[][RANKS] = {{6, 5, 3}, {2, 4, 1}, {6, 0, 0}, {0, 1, 0}};

/* An operation is the exchange of one of those, or one of these. */
enum {
    SUM = HSP_COUNT(halos),
    SUM_AROUND_EXCHANGE, /* as in pipelined CG */
    KINDS
};

typedef enum action {
    OFFER,
    TAKE_OFFER,
    STORE_GHOST,
    DELIVER,
    AWAIT_GHOST,
    READ_GHOST,
    STORE_TERM,
    POST_TERM,
    AWAIT_TERM,
    ADD_TERMS,
    END
} action;

typedef struct step {
    action action;
    int other; /* the rank at the link's other end */
    int operation;
} step;

typedef struct rank_state {
    struct {
        hsp_mailbox head;
        double terms[2];
    } mailboxes[RANKS];
    hsp_link links[RANKS];
    double ghosts[RANKS];
    char *place; /* of the offer that was last taken */
    int64_t next_step;
} rank_state;

static step steps[RANKS][MOST_STEPS];
static rank_state ranks[RANKS];
static hsp_peer_signals signals;
static action left_out; /* to show that the search finds faults */

static void add_steps(step **end, action first, action last, int others, int operation) {
    for (int other = 0; other < RANKS; other++) {
        for (action a = first; a <= last && (others >> other & 1); a++) {
            *(*end)++ = (step){a, other, operation};
        }
    }
}

static void add_exchange(step **end, int rank, const int *receivers, int operation) {
    int senders = 0;
    for (int other = 0; other < RANKS; other++) {
        senders |= (receivers[other] >> rank & 1) << other;
    }
    add_steps(end, OFFER, OFFER, senders, operation);
    if (operation % 2 == 0) { /* the CPU delivers each message at once, and a GPU all at the end */
        add_steps(end, TAKE_OFFER, DELIVER, receivers[rank], operation);
    } else {
        add_steps(end, TAKE_OFFER, STORE_GHOST, receivers[rank], operation);
        add_steps(end, DELIVER, DELIVER, receivers[rank], operation);
    }
    add_steps(end, AWAIT_GHOST, AWAIT_GHOST, senders, operation);
    add_steps(end, READ_GHOST, READ_GHOST, senders, operation);
}

/* The program's digits, in base KINDS, are its operations. */
static void write_steps(int rank, int program) {
    const int everyone = (1 << RANKS) - 1;
    step *end = steps[rank];
    for (int operation = 0; operation < OPERATIONS; operation++, program /= KINDS) {
        const int kind = program % KINDS;
        add_steps(&end, STORE_TERM, POST_TERM, kind >= SUM ? everyone : 0, operation);
        if (kind != SUM) {
            add_exchange(&end, rank, halos[kind < SUM ? kind : 1], operation);
        }
        add_steps(&end, AWAIT_TERM, AWAIT_TERM, kind >= SUM ? everyone : 0, operation);
        add_steps(&end, ADD_TERMS, ADD_TERMS, kind >= SUM, operation);
    }
    *end = (step){END, 0, 0};
}

/* Each has a bit of its own, so a sum shows which terms it has. */
static double value_of(int rank, int operation) {
    return 1 << (operation * RANKS + rank);
}

/* It changes from one operation to the next, so that senders use each other's places. */
static int place_of(int sender, int operation) {
    return (sender + operation) % RANKS;
}

typedef enum outcome {
    MOVED,
    WAITS,
    WRONG
} outcome;

static outcome take_step(int rank, step s) {
    rank_state *own = &ranks[rank];
    hsp_link *link = &own->links[s.other];
    const hsp_peer_exchange exchange = {.node = {RANKS, own->links, NULL, &signals},
                                        .item_size = sizeof(double)};
    const hsp_peer_message message = {s.other, place_of(s.other, s.operation), 1,
                                      (char *)ranks[s.other].ghosts};
    const double value = value_of(rank, s.operation);
    switch (s.action) {
    case OFFER:
        hsp_make_offer(&exchange, &message);
        return MOVED;
    case TAKE_OFFER:
        own->place = left_out == TAKE_OFFER
                         ? (char *)&ranks[s.other].ghosts[place_of(rank, s.operation)]
                         : hsp_take_offer(&exchange, &message);
        return own->place != NULL ? MOVED : WAITS;
    case STORE_GHOST:
        memcpy(own->place, &value, sizeof value);
        return MOVED;
    case DELIVER:
        if (left_out != DELIVER) {
            hsp_deliver_ghosts(link);
        }
        return MOVED;
    case AWAIT_GHOST:
        return left_out == AWAIT_GHOST || hsp_ghosts_have_come(link) ? MOVED : WAITS;
    case READ_GHOST:
        return own->ghosts[message.first] == value_of(s.other, s.operation) ? MOVED : WRONG;
    case STORE_TERM:
        hsp_store_term(link, 0, value);
        return MOVED;
    case POST_TERM:
        hsp_post_terms(link);
        return MOVED;
    case AWAIT_TERM:
        return left_out == AWAIT_TERM || hsp_terms_have_come(link) ? MOVED : WAITS;
    case ADD_TERMS:
        return hsp_add_terms(&exchange.node, 0) == ((1 << RANKS) - 1) * value_of(0, s.operation)
                   ? MOVED
                   : WRONG;
    default:
        return WAITS;
    }
}

/* States are told apart by a digest of 64 bits. */
static struct {
    uint64_t *digests;
    int64_t count;
} seen;

static bool is_new_state(void) {
    uint64_t words[RANKS * sizeof(rank_state) / sizeof(uint64_t)];
    uint64_t digest = 0;
    memcpy(words, ranks, sizeof words);
    for (int i = 0; i < HSP_COUNT(words); i++) {
        digest = hsp_mix(digest + words[i] + 1);
    }
    uint64_t slot = digest % TABLE_SIZE;
    while (seen.digests[slot] != 0 && seen.digests[slot] != digest) {
        slot = (slot + 1) % TABLE_SIZE;
    }
    const bool is_new = seen.digests[slot] == 0;
    seen.digests[slot] = digest;
    seen.count += is_new;
    assert_true(seen.count < TABLE_SIZE / 2);
    return is_new;
}

/* The first fault that can follow from the present state, or NULL. */
static const char *explore(void) {
    if (!is_new_state()) {
        return NULL;
    }
    rank_state before[RANKS];
    memcpy(before, ranks, sizeof before);
    bool moved = false;
    bool ended = true;
    for (int rank = 0; rank < RANKS; rank++) {
        const step next = steps[rank][ranks[rank].next_step++];
        const outcome result = take_step(rank, next);
        const char *fault = result == WRONG ? "a wrong value" : result == MOVED ? explore() : NULL;
        if (fault != NULL) {
            return fault;
        }
        memcpy(ranks, before, sizeof before);
        moved |= result == MOVED;
        ended &= next.action == END;
    }
    return moved || ended ? NULL : "a deadlock";
}

static const char *check_program(int program) {
    memset(ranks, 0, sizeof ranks);
    for (int rank = 0; rank < RANKS; rank++) {
        write_steps(rank, program);
        for (int other = 0; other < RANKS; other++) {
            ranks[rank].links[other] = (hsp_link){.inbox = &ranks[rank].mailboxes[other].head,
                                                  .outbox = &ranks[other].mailboxes[rank].head};
        }
    }
    seen.digests = calloc(TABLE_SIZE, sizeof *seen.digests);
    seen.count = 0;
    assert_non_null(seen.digests);
    const char *fault = explore();
    free(seen.digests);
    return fault;
}

static const char *first_fault_without(action missing) {
    const char *fault = NULL;
    int64_t states = 0;
    left_out = missing;
    for (int program = 0; fault == NULL && program < KINDS * KINDS * KINDS; program++) {
        fault = check_program(program);
        states += seen.count;
    }
    print_message("%lld states\n", (long long)states);
    return fault != NULL ? fault : "none";
}

TEST(no_order_of_steps_gives_a_wrong_value_or_a_deadlock) {
    assert_string_equal(first_fault_without(END), "none");
    assert_int_equal(signals.out_of_step, 0);
}

TEST(the_search_finds_a_missing_wait_or_flag) {
    assert_string_equal(first_fault_without(TAKE_OFFER), "a wrong value");
    assert_string_equal(first_fault_without(AWAIT_GHOST), "a wrong value");
    assert_string_equal(first_fault_without(AWAIT_TERM), "a wrong value");
    assert_string_equal(first_fault_without(DELIVER), "a deadlock");
}

TEST_MAIN(cmocka_unit_test(no_order_of_steps_gives_a_wrong_value_or_a_deadlock),
          cmocka_unit_test(the_search_finds_a_missing_wait_or_flag))
