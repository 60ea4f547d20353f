/* What is particular to the peer transport: its shared memory, and what its offers catch. */
#include "comm/context.h"
#include "comm/transport.h"
#include "support/problem.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    WIDEST = 64
};

static bool refuses_memory;
static bool in_container; /* where this process has a number that means another to the others */

int __real_memfd_create(const char *name, unsigned flags);
pid_t __real_getpid(void);

int __wrap_memfd_create(const char *name, unsigned flags) {
    return __real_memfd_create(name, refuses_memory ? UINT_MAX : flags);
}

pid_t __wrap_getpid(void) {
    return in_container ? getppid() : __real_getpid();
}

/* The mappings and the open files of shared memory. */
static int count_shared(void) {
    static const char name[] = "memfd:halosparse";
    char line[512];
    int count = 0;
    FILE *maps = fopen("/proc/self/maps", "r");
    assert_non_null(maps);
    while (fgets(line, sizeof line, maps) != NULL) {
        count += strstr(line, name) != NULL;
    }
    fclose(maps);
    for (int file = 0; file < 1024; file++) {
        char target[64] = "";
        const ssize_t length = readlink(text("/proc/self/fd/%d", file), target, sizeof target - 1);
        count += length > 0 && strstr(target, name) != NULL;
    }
    return count;
}

typedef struct product {
    sample sample;
    subject subject;
    void *x;
    void *y;
} product;

static void open_product(product *p, const char *generator) {
    p->sample = generated_sample(generator);
    assert_ok(make_subject(&p->sample, "format=csr-adaptive", &p->subject));
    const size_t count = (size_t)WIDEST * p->subject.rows;
    double *host = random_array(count, 1);
    p->x = to_device(&p->subject, host, count);
    p->y = to_device(&p->subject, host, count);
    free(host);
}

static void close_product(product *p) {
    hsp_free(world.context, p->x);
    hsp_free(world.context, p->y);
    hsp_matrix_destroy(p->subject.matrix);
    free_sample(&p->sample);
}

static hsp_status multiply(const product *p, int k) {
    return hsp_spmm(p->subject.matrix, HSP_ROW_MAJOR, k, 1, p->x, k, 0, p->y, k);
}

static hsp_context *use_new_context(void) {
    hsp_context *usual = world.context;
    assert_ok(hsp_context_create(MPI_COMM_WORLD, world.options, &world.context));
    return usual;
}

static void return_to(hsp_context *usual) {
    hsp_context_destroy(world.context);
    world.context = usual;
    MPI_Barrier(MPI_COMM_WORLD);
}

TEST(sums_are_added_in_the_order_of_the_ranks) {
    hsp_transport *transport = world.context->transport;
    hsp_pool pool = {.device = transport->device};
    /* Each 1 is rounded away, unless the ones are first added to each other. */
    const double terms[] = {world.rank == 0 ? 0x1p53 : 1, world.rank + 1};
    const hsp_sum sum = {HSP_MAIN, 2, HSP_UPLOAD(&pool, terms, 2), HSP_TAKE(&pool, double, 2)};
    double totals[2];
    assert_ok(pool.status);
    transport->ops->begin_sum(transport, &sum);
    transport->ops->end_sum(transport, &sum);
    assert_ok(hsp_device_transfer(pool.device, totals, sum.total, sizeof totals));
    assert_true(totals[0] == 0x1p53);
    assert_true(2 * totals[1] == world.ranks * (world.ranks + 1));
    hsp_pool_release(&pool);
}

TEST(a_solver_keeps_its_result_when_another_halo_outgrows_the_ghost_buffer) {
    hsp_context *usual = use_new_context();
    product small;
    product large;
    hsp_solver *solver;
    open_product(&small, "poisson2d:24");
    assert_ok(hsp_solver_create(small.subject.matrix, "method=cg precond=jacobi", &solver));
    assert_ok(hsp_solve(solver, small.x, small.y));
    double *before = from_device(&small.subject, small.y, small.subject.rows);
    const hsp_segment *buffer = world.context->transport->node.newest;

    open_product(&large, "poisson3d:64,64,8");
    assert_ok(multiply(&large, WIDEST));
    assert_ptr_not_equal(world.context->transport->node.newest, buffer);
    assert_ok(hsp_solve(solver, small.x, small.y));
    double *after = from_device(&small.subject, small.y, small.subject.rows);
    assert_memory_equal(before, after, small.subject.rows * sizeof *after);
    const char *report;
    assert_ok(hsp_solver_report(solver, &report));
    assert_true(json_number(report, "graphs") == !world.context->device->ops->immediate);
    free(before);
    free(after);
    hsp_solver_destroy(solver);
    close_product(&small);
    close_product(&large);
    return_to(usual);
}

TEST(ranks_that_multiply_by_different_matrices_are_told) {
    hsp_context *usual = use_new_context();
    product products[2];
    open_product(&products[0], "poisson2d:12");
    open_product(&products[1], "poisson2d:16");
    assert_ok(multiply(&products[0], 1));
    assert_ok(multiply(&products[1], 1));
    assert_ok(hsp_context_wait(world.context));
    meet_before_fault();
    multiply(&products[world.rank == 1], 1);
    assert_fails(hsp_context_wait(world.context), HSP_ERROR_INPUT, "out of step");
    close_product(&products[0]);
    close_product(&products[1]);
    return_to(usual);
}

TEST(memory_that_cannot_be_shared_is_an_error_on_every_rank_and_leaves_nothing) {
    if (world.context->device->ops->gpu != NULL) {
        skip();
    }
    const int mapped = count_shared();
    hsp_context *context;
    in_container = world.rank == 1;
    assert_fails(hsp_context_create(MPI_COMM_WORLD, world.options, &context), HSP_ERROR_UNAVAILABLE,
                 "rank 0 cannot reach the memory of rank 1");
    in_container = false;
    assert_int_equal(count_shared(), mapped);

    hsp_context *usual = use_new_context();
    product p;
    open_product(&p, "poisson3d:32,32,8");
    refuses_memory = world.rank == 2;
    assert_fails(multiply(&p, WIDEST), HSP_ERROR_UNAVAILABLE, "shared memory were refused");
    refuses_memory = false;
    assert_ok(multiply(&p, WIDEST));
    assert_ok(hsp_context_wait(world.context));
    assert_true(count_shared() > mapped);
    close_product(&p);
    return_to(usual);
    assert_int_equal(count_shared(), mapped);
}

static void assert_auto_takes(const char *transport, const char *reason) {
    hsp_context *context;
    assert_ok(hsp_context_create(MPI_COMM_WORLD, "device=cpu", &context));
    assert_string_equal(context->transport->ops->name, transport);
    assert_non_null(strstr(context->transport_reason, reason));
    hsp_context_destroy(context);
}

TEST(auto_takes_it_for_cpu_ranks_that_can_all_share_memory) {
    assert_auto_takes("peer", "one node");
    for (int fault = 0; fault < 2; fault++) {
        bool *happens = fault ? &in_container : &refuses_memory;
        *happens = world.rank == 1;
        assert_auto_takes("mpi", "cannot share");
        *happens = false;
    }
    setenv("HSP_TEST_NODE_RANKS", "2", 1);
    assert_auto_takes("mpi", "not a GPU");
    unsetenv("HSP_TEST_NODE_RANKS");
}

TEST_MAIN(
    cmocka_unit_test(auto_takes_it_for_cpu_ranks_that_can_all_share_memory),
    cmocka_unit_test(sums_are_added_in_the_order_of_the_ranks),
    cmocka_unit_test(a_solver_keeps_its_result_when_another_halo_outgrows_the_ghost_buffer),
    cmocka_unit_test(ranks_that_multiply_by_different_matrices_are_told),
    cmocka_unit_test(memory_that_cannot_be_shared_is_an_error_on_every_rank_and_leaves_nothing))
