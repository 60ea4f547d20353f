/* One of two ranks stalls, is killed or loses its device, and both end with a message. Afterwards
 * the program goes on calling MPI, which must touch no memory that was freed. */
#include "comm/context.h"
#include "device/device.h"
#include "support/problem.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    VICTIM = 1,
    PRODUCTS = 3000 /* more than a GPU's queue holds */
};

typedef enum moment {
    BEFORE_ANY_EXCHANGE,
    IN_FIRST_SOLVE,
    IN_SECOND_SOLVE,
    AMONG_PRODUCTS,
    MOMENTS
} moment;

/* The fault strikes from inside the device, after a number of launches and replays. */
static struct {
    const hsp_device_ops *usual;
    hsp_device_ops hooked;
    void (*strike)(hsp_device *device);
    int countdown;
} fault;

static void count_down(hsp_device *device, int launches) {
    if (fault.countdown > 0 && (fault.countdown -= launches) <= 0) {
        fault.strike(device);
    }
}

static void launch(hsp_device *device, hsp_queue queue, const hsp_task *task) {
    count_down(device, 1);
    fault.usual->launch(device, queue, task);
}

static void replay(hsp_device *device, hsp_graph *graph) {
    count_down(device, 64);
    fault.usual->replay(device, graph);
}

static void arm(int launches) {
    meet_before_fault();
    fault.countdown = world.rank == VICTIM ? launches : 0;
}

static void stall(hsp_device *device) {
    (void)device;
    raise(SIGSTOP);
}

static void die(hsp_device *device) {
    (void)device;
    raise(SIGKILL);
}

/* On a GPU by an error of CUDA's own, which leaves the card and its other users unharmed. */
static void break_device(hsp_device *device) {
    if (device->ops->gpu != NULL) {
        device->ops->copy(device, HSP_MAIN, NULL, NULL, 8);
    } else {
        hsp_device_fail(device, hsp_fail(HSP_ERROR_SYSTEM, "the GPU failed while testing"));
    }
}

static hsp_status multiply(const problem *p, const void *x, void *y, int count) {
    for (int i = 0; i < count && hsp_spmv(p->subject.matrix, 1, x, 0, y) == HSP_OK; i++) {
    }
    return hsp_context_wait(world.context);
}

static hsp_status work(const problem *p, moment when, const void *b, void *x) {
    arm(when == BEFORE_ANY_EXCHANGE ? 1 : when == IN_FIRST_SOLVE ? 30 : 100);
    return when == IN_FIRST_SOLVE || when == IN_SECOND_SOLVE ? hsp_solve(p->solver, b, x)
                                                             : multiply(p, b, x, PRODUCTS);
}

static void hook_device(void (*strike)(hsp_device *)) {
    fault.usual = world.context->device->ops;
    fault.hooked = *fault.usual;
    fault.hooked.launch = launch;
    fault.hooked.replay = replay;
    fault.strike = strike;
    world.context->device->ops = &fault.hooked;
}

/* The survivor frees everything while the victim is still gone. */
static void suffer(void (*strike)(hsp_device *), moment when, const char *graphs, double timeout,
                   const char *phrase) {
    hsp_context *usual = world.context;
    assert_ok(hsp_context_create(MPI_COMM_WORLD, text("%s timeout=%g", world.options, timeout),
                                 &world.context));
    hsp_health *health = world.context->team.health;
    health->timeout = 0; /* a busy machine may be slow to set up */
    problem p;
    open_problem(&p, generated_sample("diffusion7:12,12,4"), "format=csr-adaptive",
                 text("graphs=%s precond=none", graphs));
    void *b = to_device(&p.subject, p.b + p.subject.first_row, p.subject.rows);
    void *x = to_device(&p.subject, NULL, p.subject.rows);
    hook_device(strike);
    if (when == IN_SECOND_SOLVE || when == AMONG_PRODUCTS) {
        assert_ok(hsp_solve(p.solver, b, x));
    }
    health->timeout = timeout;
    assert_fails(work(&p, when, b, x), HSP_ERROR_SYSTEM, phrase);
    assert_true(fault.countdown <= 0);
    printf("moment %d, graphs=%s: %s\n", when, graphs, hsp_last_error());
    hsp_free(world.context, b);
    hsp_free(world.context, x);
    close_problem(&p);
    hsp_context_destroy(world.context);
    world.context = usual;
}

static bool is_stopped(int process) {
    char state = '?';
    FILE *about = fopen(text("/proc/%d/stat", process), "r");
    assert_non_null(about);
    assert_int_equal(fscanf(about, "%*s %*s %c", &state), 1);
    fclose(about);
    return state == 'T';
}

/* NCCL may see the link break before it hears why. */
static const char *or_nccl(const char *phrase) {
    return strstr(world.options, "nccl") ? "rank " : phrase;
}

TEST(a_stalled_rank_ends_the_work_of_both) {
    int victim = getpid();
    MPI_Bcast(&victim, 1, MPI_INT, VICTIM, MPI_COMM_WORLD);
    for (int i = 0; i < 2 * MOMENTS; i++) {
        const char *phrase = "waited 2 s for another rank";
        suffer(stall, i / 2, i % 2 ? "off" : "on", 2,
               world.rank == VICTIM ? or_nccl(phrase) : phrase);
        if (world.rank != VICTIM) {
            assert_true(is_stopped(victim));
            kill(victim, SIGCONT);
        }
        MPI_Barrier(MPI_COMM_WORLD);
    }
}

TEST(a_failed_device_ends_the_work_of_both_with_no_time_limit) {
    for (int i = 0; i < 2 * MOMENTS; i++) {
        suffer(break_device, i / 2, i % 2 ? "off" : "on", 0, or_nccl("failed"));
        MPI_Barrier(MPI_COMM_WORLD);
    }
}

/* Returns whether the solve had that many launches. */
static bool break_at(const char *method, int launches) {
    hsp_context *usual = world.context;
    assert_ok(hsp_context_create(MPI_COMM_WORLD, world.options, &world.context));
    problem p;
    open_problem(&p, generated_sample("poisson2d:2"), "precision=f32",
                 text("method=%s restart=4", method));
    hook_device(break_device);
    arm(launches);
    float b[2] = {1, (float)world.rank};
    float x[2];
    const hsp_status status = hsp_solve(p.solver, b, x);
    bool struck = fault.countdown <= 0;
    fault.countdown = 0;
    MPI_Bcast(&struck, 1, MPI_C_BOOL, VICTIM, MPI_COMM_WORLD);
    assert_fails(status, struck ? HSP_ERROR_SYSTEM : HSP_OK,
                 struck ? or_nccl("rank 1: the GPU failed") : "");
    close_problem(&p);
    hsp_context_destroy(world.context);
    world.context = usual;
    return struck;
}

/* No earlier test has run these kernels, so a GPU must load each behind a waiting exchange. */
TEST(a_device_may_fail_at_any_launch_of_a_solve) {
    if (strstr(world.options, "nccl") != NULL) { /* each context takes seconds */
        for (int launches = 3; launches < 40; launches += 12) {
            assert_true(break_at("minres", launches));
        }
        return;
    }
    for (int i = 0; i < 2; i++) {
        int launches = 1;
        while (passed_over() || break_at(i ? "gmres" : "minres", launches)) {
            launches += launches < 120 ? 1 : 7;
        }
        /* The CPU queues nothing ahead, and launches no exchange. */
        assert_true(launches > (world.context->device->ops->immediate ? 20 : 40));
    }
}

/* Only where the launcher lets a job outlive a rank, and once per job: KILL_AT is the case. */
TEST(a_killed_rank_ends_the_work_of_the_other) {
    const char *asked = getenv("KILL_AT");
    if (asked == NULL) {
        skip();
        return;
    }
    const long i = strtol(asked, NULL, 10);
    suffer(die, i / 2, i % 2 ? "off" : "on", 2, or_nccl("has stalled or died"));
    puts("the survivor has ended with a message");
    fflush(stdout);
    _exit(0); /* MPI_Finalize would wait for the other */
}

TEST_MAIN(cmocka_unit_test(a_stalled_rank_ends_the_work_of_both),
          cmocka_unit_test(a_failed_device_ends_the_work_of_both_with_no_time_limit),
          cmocka_unit_test(a_device_may_fail_at_any_launch_of_a_solve),
          cmocka_unit_test(a_killed_rank_ends_the_work_of_the_other))
