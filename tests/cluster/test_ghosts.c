/* Products back to back, each on a new x, with the halo's buffers poisoned and its pack held up. A
 * kernel that runs before its data is there reads a NaN, or the last product's x. */
#include "support/oracle.h"

#include "api/matrix.h"

#include <math.h>
#include <stdlib.h>
#include <time.h>

enum {
    ROWS = 600,
    PER_ROW = 5,
    MOST_K = 3,
    TURNS = 24,
    BALLAST = 1 << 20 /* doubles, which take about 0.3 ms to reach a GPU */
};

/* Whole numbers, so that every sum is exact. Each row reaches into several ranks. */
static sample integer_sample(void) {
    sample a = {.name = "integers", .rows = ROWS, .width = ROWS};
    for (int row = 0; row < ROWS; row++) {
        for (int i = 0; i < PER_ROW; i++) {
            add_entry(&a, row, i * ROWS / PER_ROW + row * 7 % (ROWS / PER_ROW), 1 + (row + i) % 9);
        }
    }
    return a;
}

static double x_of(int turn, int row, int column) {
    return floor(1000 * noise(turn * MOST_K + column, row));
}

static void poison(hsp_device *device, const hsp_exchange *exchange, int k, const double *nans) {
    const size_t sent = hsp_peers_total(&exchange->plan->send) * k * sizeof(double);
    const size_t received = hsp_peers_total(&exchange->plan->receive) * k * sizeof(double);
    hsp_device_copy(device, exchange->outgoing, nans, exchange->outgoing ? sent : 0);
    device->ops->copy(device, HSP_MAIN, exchange->incoming, nans, received);
    if (exchange->staged_incoming != NULL) {
        device->ops->copy(device, HSP_MAIN, exchange->staged_outgoing, nans, sent);
        device->ops->copy(device, HSP_MAIN, exchange->staged_incoming, nans, received);
    }
}

/* Each rank in turn is late with its pack, with its x, or altogether. */
static void hold_up(hsp_device *device, int turn, void *to, const void *from) {
    const int kind = turn / world.ranks % 3;
    if (turn % world.ranks != world.rank) {
        return;
    }
    if (kind == 2) {
        nanosleep(&(struct timespec){.tv_nsec = 3000000}, NULL);
    } else {
        device->ops->copy(device, kind ? HSP_MAIN : HSP_SIDE, to, from, BALLAST * sizeof(double));
    }
}

static void check_turn(const subject *s, int k, int turn, const double *y) {
    const sample *a = s->sample;
    for (int i = 0; i < s->rows * k; i++) {
        const int first = (s->first_row + i / k) * PER_ROW;
        double sum = 0;
        for (int entry = first; entry < first + PER_ROW; entry++) {
            sum += a->value[entry] * x_of(turn, a->column[entry], i % k);
        }
        if (y[i] != sum) {
            fail_msg("product %d, row %d: %g in place of %g", turn, first / PER_ROW, y[i], sum);
        }
    }
}

static void multiply_in_turns(const subject *s, int k) {
    hsp_device *device = world.context->device;
    const size_t count = (size_t)s->rows * k;
    double *host = checked_array(TURNS * count, sizeof *host);
    for (size_t i = 0; i < TURNS * count; i++) {
        host[i] = x_of((int)(i / count), s->first_row + (int)(i % count) / k, (int)(i % k));
    }
    double *every_x = to_device(s, host, TURNS * count);
    double *every_y = to_device(s, NULL, TURNS * count);
    double *x = to_device(s, NULL, count);
    double *nans = to_device(s, NULL, (size_t)world.ranks * ROWS * k);
    hsp_pool ballast = {.device = device};
    void *from = hsp_pool_take_pinned(&ballast, BALLAST, sizeof(double));
    void *to = hsp_pool_take(&ballast, BALLAST, sizeof(double));
    assert_ok(ballast.status);
    assert_ok(hsp_spmm(s->matrix, HSP_ROW_MAJOR, k, 1, x, k, 0, every_y, k)); /* sizes the halo */

    for (int turn = 0; turn < TURNS; turn++) {
        poison(device, &s->matrix->op.halo.exchange, k, nans);
        hold_up(device, turn, to, from);
        device->ops->copy(device, HSP_MAIN, x, every_x + turn * count, count * sizeof *x);
        assert_ok(hsp_spmm(s->matrix, HSP_ROW_MAJOR, k, 1, x, k, 0, every_y + turn * count, k));
    }
    assert_ok(hsp_context_wait(world.context));
    double *y = from_device(s, every_y, TURNS * count);
    for (int turn = 0; turn < TURNS; turn++) {
        check_turn(s, k, turn, y + turn * count);
    }
    hsp_pool_release(&ballast);
    hsp_free(world.context, every_x);
    hsp_free(world.context, every_y);
    hsp_free(world.context, x);
    hsp_free(world.context, nans);
    free(host);
    free(y);
}

TEST(late_and_poisoned_halos_give_exact_products) {
    sample a = integer_sample();
    subject s;
    assert_ok(make_subject(&a, NULL, &s));
    assert_true(hsp_peers_total(&s.matrix->op.halo.plan.receive) > 0);
    multiply_in_turns(&s, 1);
    multiply_in_turns(&s, MOST_K);
    hsp_matrix_destroy(s.matrix);
    free_sample(&a);
}

TEST_MAIN(cmocka_unit_test(late_and_poisoned_halos_give_exact_products))
