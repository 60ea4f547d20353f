/* Messages that fail, are missing or have the wrong length never give a wrong product silently. */
#include "support/problem.h"

#include <dlfcn.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int sends_until_failure;
static bool slept_in_metis;

int MPI_Isend(const void *buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm,
              MPI_Request *request) {
    if (sends_until_failure > 0 && --sends_until_failure == 0) {
        dest = 1 << 20; /* which MPI hands to the communicator's error handler */
    }
    return PMPI_Isend(buf, count, datatype, dest, tag, comm, request);
}

typedef struct product {
    hsp_context *usual;
    sample sample;
    subject subject;
    double *host;
    void *x;
    void *y;
} product;

enum {
    WIDEST = 4
};

/* In a context of its own, since the team may be lost. */
static void open_product(product *p, const char *matrix_options) {
    *p = (product){.usual = world.context};
    assert_ok(hsp_context_create(MPI_COMM_WORLD, world.options, &world.context));
    p->sample = generated_sample("poisson2d:10");
    assert_ok(make_subject(&p->sample, matrix_options, &p->subject));
    p->host = random_array((size_t)WIDEST * p->subject.rows, 1);
    p->x = to_device(&p->subject, p->host, (size_t)WIDEST * p->subject.rows);
    p->y = to_device(&p->subject, p->host, (size_t)WIDEST * p->subject.rows);
    meet_before_fault();
}

static void close_product(product *p) {
    hsp_free(world.context, p->x);
    hsp_free(world.context, p->y);
    hsp_matrix_destroy(p->subject.matrix);
    hsp_context_destroy(world.context);
    world.context = p->usual;
    free_sample(&p->sample);
    free(p->host);
    MPI_Barrier(MPI_COMM_WORLD);
}

static hsp_status multiply(const product *p, int k) {
    return hsp_spmm(p->subject.matrix, HSP_ROW_MAJOR, k, 1, p->x, WIDEST, 0, p->y, WIDEST);
}

TEST(a_failed_message_is_an_error_on_every_rank) {
    if (strstr(world.options, "nccl") != NULL || strstr(world.options, "peer") != NULL) {
        skip(); /* their halos are not MPI's messages */
    }
    product p;
    open_product(&p, NULL);
    sends_until_failure = world.rank == 1;
    multiply(&p, 1);
    assert_fails(hsp_context_wait(world.context), HSP_ERROR_SYSTEM, "rank 1: MPI failed");
    assert_fails(multiply(&p, 1), HSP_ERROR_SYSTEM, "rank 1: MPI failed");
    close_product(&p);
}

static void assert_told_of_different_k(void) {
    const hsp_status status = hsp_context_wait(world.context);
    if (status != HSP_ERROR_SYSTEM || strstr(hsp_last_error(), "NCCL") == NULL) {
        assert_fails(status, HSP_ERROR_INPUT, "different k");
    }
}

TEST(ranks_that_give_different_k_are_told_by_the_next_wait) {
    static const struct {
        const char *room;
        int usual;
        int odd;
    } cases[] = {{"expected-k=4", 2, 3},
                 {"expected-k=4", 3, 2},
                 {"", 1, 4},
                 {"", 4, 1},
                 {"", 2, 3},
                 {"", 1, 0}};
    /* MPICH gives a truncated message to this error handler, whatever its communicator. */
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        product p;
        open_product(&p, cases[i].room);
        multiply(&p, world.rank == 1 ? cases[i].odd : cases[i].usual);
        assert_told_of_different_k();
        close_product(&p);
    }
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_ARE_FATAL);
}

TEST(a_different_k_is_told_after_products_that_were_in_step) {
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    product p;
    open_product(&p, "expected-k=4");
    assert_ok(multiply(&p, 1));
    assert_ok(hsp_context_wait(world.context));
    meet_before_fault();
    multiply(&p, world.rank == 1 ? WIDEST : 1);
    assert_told_of_different_k();
    close_product(&p);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_ARE_FATAL);
}

TEST(the_neighbours_of_a_failed_rank_get_nan) {
    FOR_EACH_CHOICE(precision) {
        product p;
        open_product(&p, text("precision=%s", precision));
        const bool faulty = world.rank == 0;
        const hsp_status status = hsp_spmv(p.subject.matrix, 1, faulty ? NULL : p.x, 0, p.y);
        assert_true((status != HSP_OK) == faulty);
        if (world.rank == 1) {
            double *y = from_device(&p.subject, p.y, p.subject.rows);
            assert_true(isnan(y[0]) && isfinite(y[p.subject.rows / 2]));
            free(y);
        }
        assert_fails(hsp_context_wait(world.context), HSP_ERROR_INPUT, "rank 0: ");
        close_product(&p);
    }
}

TEST(a_graph_is_discarded_before_the_buffers_that_it_names) {
    product p;
    hsp_solver *solver;
    open_product(&p, NULL);
    assert_ok(hsp_solver_create(p.subject.matrix, NULL, &solver));
    for (int k = 1; k <= WIDEST; k++) {
        assert_ok(hsp_solve(solver, p.x, p.y));
        assert_ok(hsp_solve(solver, p.x, p.y));
        assert_ok(multiply(&p, k));
        assert_ok(hsp_context_wait(world.context));
    }
    hsp_solver_destroy(solver);
    close_product(&p);
}

/* Stands before the real one, which has 13 pointers for arguments. */
int METIS_PartGraphKway(void *a, void *b, void *c, void *d, void *e, void *f, void *g, void *h,
                        void *i, void *j, void *k, void *l, void *m) {
    __typeof__(METIS_PartGraphKway) *real;
    void *symbol = dlsym(RTLD_NEXT, "METIS_PartGraphKway");
    memcpy(&real, &symbol, sizeof real);
    sleep(4);
    slept_in_metis = true;
    return real(a, b, c, d, e, f, g, h, i, j, k, l, m);
}

TEST(the_time_limit_is_off_by_default_and_leaves_out_metis) {
    const char *json;
    assert_ok(hsp_context_report(world.context, &json));
    assert_true(json_number(json, "timeout") == 0);
    hsp_context *context;
    hsp_rows *rows;
    assert_ok(hsp_context_create(MPI_COMM_WORLD, "device=cpu timeout=3", &context));
    assert_ok(hsp_rows_load(context, "cloud:8", &rows));
    const hsp_status status = hsp_rows_partition(rows, "partitioner=metis");
    hsp_rows_destroy(rows);
    hsp_context_destroy(context);
    if (status == HSP_ERROR_UNAVAILABLE) {
        skip();
    }
    assert_ok(status);
    assert_true(slept_in_metis == (world.rank == 0));
}

TEST_MAIN(cmocka_unit_test(a_failed_message_is_an_error_on_every_rank),
          cmocka_unit_test(ranks_that_give_different_k_are_told_by_the_next_wait),
          cmocka_unit_test(a_different_k_is_told_after_products_that_were_in_step),
          cmocka_unit_test(the_neighbours_of_a_failed_rank_get_nan),
          cmocka_unit_test(a_graph_is_discarded_before_the_buffers_that_it_names),
          cmocka_unit_test(the_time_limit_is_off_by_default_and_leaves_out_metis))
