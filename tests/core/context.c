/* Options, communicators, streams, lifetimes and lost ranks. */
#include "api/matrix.h"
#include "support/problem.h"

#include <dirent.h>
#include <dlfcn.h>
#include <locale.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

TEST(mistyped_options_are_explained) {
    assert_ok(hsp_options_check(" rtol=+1e-3\tmax-iterations=1e4 partition-file=\"a \\\" b\" "));
    assert_fails(hsp_options_check("formt=auto"), HSP_ERROR_INPUT, "the nearest is 'format'");
    assert_fails(hsp_options_check("precision=f128"), HSP_ERROR_INPUT, "choices are f64, f32");
    assert_fails(hsp_options_check("rtol=0,5"), HSP_ERROR_INPUT, "a number from 0 to 1");
    assert_fails(hsp_options_check("rtol=nan"), HSP_ERROR_INPUT, "a number from 0 to 1");
    assert_fails(hsp_options_check("max-iterations=2.5"), HSP_ERROR_INPUT, "a whole number");
    assert_fails(hsp_options_check("rtol 1"), HSP_ERROR_INPUT, "write key=value");
    assert_fails(hsp_options_check("partition-file=\"a"), HSP_ERROR_INPUT, "closing quote");
    for (int i = 0; hsp_option_describe(i, HSP_OPTION_NAME) != NULL; i++) {
        assert_ok(hsp_options_check(text("%s=%s", hsp_option_describe(i, HSP_OPTION_NAME),
                                         hsp_option_describe(i, HSP_OPTION_DEFAULT))));
    }
}

TEST(options_ignore_a_decimal_comma_locale) {
    if (!use_decimal_comma()) {
        skip();
    }
    problem p;
    const char *json;
    open_problem(&p, generated_sample("poisson2d:4"), NULL, "rtol=0.25");
    assert_ok(hsp_solver_report(p.solver, &json));
    setlocale(LC_ALL, "C");
    assert_true(json_number(json, "rtol") == 0.25);
    close_problem(&p);
}

TEST(the_environment_overrides_all_but_the_vectors) {
    problem p;
    setenv("HSP_OPTIONS", "max-iterations=1", 1);
    open_problem(&p, generated_sample("poisson2d:9"), NULL, "max-iterations=99");
    assert_fails(solve(&p), HSP_NOT_CONVERGED, "in 1 iteration:");
    setenv("HSP_OPTIONS", "precision=f32", 1);
    assert_fails(hsp_solver_set_options(p.solver, NULL), HSP_ERROR_INPUT,
                 "in HSP_OPTIONS: precision");
    unsetenv("HSP_OPTIONS");
    assert_fails(hsp_solver_set_options(p.solver, "format=auto"), HSP_ERROR_INPUT,
                 "a matrix option");
    if (world.ranks > 1) {
        assert_fails(hsp_solver_set_options(p.solver, world.rank ? "rtol=0.1" : "rtol=0.2"),
                     HSP_ERROR_INPUT, "different options");
    }
    close_problem(&p);
}

TEST(an_explicit_choice_fails_in_place_of_falling_back) {
    hsp_context *context;
    assert_fails(hsp_context_create(MPI_COMM_WORLD, "device=cpu transport=nccl", &context),
                 HSP_ERROR_UNAVAILABLE, "needs a GPU");
    assert_null(context);
    assert_fails(hsp_context_create(MPI_COMM_WORLD,
                                    "device=cpu transport=mpi-cuda cuda-aware-mpi=off", &context),
                 HSP_ERROR_UNAVAILABLE, "needs a CUDA-aware MPI");
}

/* A number from the report's object "phases", or from one inside that. */
static double from_phases(const problem *p, const char *object, const char *key) {
    const char *json;
    assert_ok(hsp_matrix_report(p->subject.matrix, &json));
    return json_number(strchr(strstr(strstr(json, "\"phases\""), object), '{'), key);
}

TEST(phases_are_timed_when_asked_for) {
    hsp_context *usual = world.context;
    assert_ok(
        hsp_context_create(MPI_COMM_WORLD, text("%s phases=on", world.options), &world.context));
    problem p;
    open_problem(&p, generated_sample("poisson2d:12"), NULL, NULL); /* 2 probes and a check */
    assert_ok(solve(&p));
    assert_true(from_phases(&p, "local", "min") > 0);
    assert_true(from_phases(&p, "phases", "products") ==
                (double)hsp_solver_iterations(p.solver) + 3);
    assert_true((from_phases(&p, "exchange", "max") > 0) == (world.ranks > 1));
    close_problem(&p);
    hsp_context_destroy(world.context);
    world.context = usual;
}

TEST(phases_count_ordered_solves_and_own_products_together) {
    hsp_context *usual = world.context;
    assert_ok(
        hsp_context_create(MPI_COMM_WORLD, text("%s phases=on", world.options), &world.context));
    problem p;
    open_problem(&p, generated_sample("poisson2d:12"), NULL, "order=locality");
    assert_ok(solve(&p));
    const double in_solve = from_phases(&p, "phases", "products");
    const double seconds = from_phases(&p, "local", "min");
    assert_true(in_solve >= (double)hsp_solver_iterations(p.solver));
    void *x = to_device(&p.subject, p.x + p.subject.first_row, p.subject.rows);
    void *y = to_device(&p.subject, NULL, p.subject.rows);
    assert_ok(hsp_spmv(p.subject.matrix, 1, x, 0, y));
    assert_true(from_phases(&p, "phases", "products") == in_solve + 1);
    assert_true(from_phases(&p, "local", "min") >= seconds);
    hsp_free(world.context, x);
    hsp_free(world.context, y);
    close_problem(&p);
    hsp_context_destroy(world.context);
    world.context = usual;
}

TEST(a_slurm_step_of_lone_tasks_is_warned_of) {
    hsp_context *context;
    const char *json;
    setenv("SLURM_STEP_NUM_TASKS", "3", 1);
    assert_ok(hsp_context_create(MPI_COMM_WORLD, "device=cpu", &context));
    unsetenv("SLURM_STEP_NUM_TASKS");
    assert_ok(hsp_context_report(context, &json));
    assert_true((strstr(json, "srun --mpi=pmix") != NULL) == (world.ranks == 1));
    hsp_context_destroy(context);
}

TEST(contexts_on_split_communicators_are_independent) {
    MPI_Comm half;
    MPI_Comm_split(MPI_COMM_WORLD, world.rank % 2, 0, &half);
    const int ranks = (world.ranks + 1 - world.rank % 2) / 2;
    hsp_context *context;
    assert_ok(hsp_context_create(half, world.options, &context));
    MPI_Comm_free(&half);
    sample a = generated_sample(world.rank % 2 ? "cloud:6" : "poisson2d:10");
    sample b = generated_sample("convection7:6");
    subject part;
    subject whole;
    assert_ok(make_subject_in(context, world.rank / 2, ranks, &a, NULL, &part));
    assert_ok(make_subject(&b, NULL, &whole));
    hsp_context *everyone = world.context;
    for (int turn = 0; turn < 6; turn++) {
        world.context = turn % 2 ? everyone : context;
        check_spmv(turn % 2 ? &whole : &part, 1, 0, turn);
    }
    hsp_context_destroy(context); /* its matrix keeps it alive */
    hsp_matrix_destroy(world.rank % 2 ? part.matrix : whole.matrix);
    hsp_matrix_destroy(world.rank % 2 ? whole.matrix : part.matrix);
    free_sample(&a);
    free_sample(&b);
}

static void sleep_briefly(void *unused) {
    (void)unused;
    nanosleep(&(struct timespec){.tv_nsec = 200000000}, NULL);
}

/* The few calls of the CUDA driver that a caller with its own stream would make. */
static struct {
    int (*create_stream)(void **stream, unsigned flags);
    int (*call_host)(void *stream, void (*function)(void *), void *data);
    int (*copy)(void *to, const void *from, size_t bytes, void *stream);
    int (*memory)(size_t *free, size_t *total);
    int (*destroy_stream)(void *stream);
} driver;

static bool open_driver(void) {
    void *library = strstr(world.options, "cuda") ? dlopen("libcuda.so.1", RTLD_NOW) : NULL;
    if (library != NULL) {
        void *const functions[] = {
            dlsym(library, "cuStreamCreate"), dlsym(library, "cuLaunchHostFunc"),
            dlsym(library, "cuMemcpyDtoDAsync_v2"), dlsym(library, "cuMemGetInfo_v2"),
            dlsym(library, "cuStreamDestroy_v2")};
        memcpy(&driver, functions, sizeof driver);
    }
    return library != NULL;
}

TEST(a_product_follows_slow_work_on_the_callers_stream) {
    if (!open_driver()) {
        skip();
    }
    sample a = generated_sample("diffusion7:10");
    subject s;
    assert_ok(make_subject(&a, NULL, &s));
    double *x = random_array(a.width, 1);
    void *late = to_device(&s, x + s.first_column, s.width);
    void *device_x = to_device(&s, NULL, s.width);
    void *device_y = to_device(&s, NULL, s.rows);
    void *stream;
    assert_int_equal(driver.create_stream(&stream, 1), 0);
    assert_ok(hsp_context_set_stream(world.context, stream));
    assert_int_equal(driver.call_host(stream, sleep_briefly, NULL), 0);
    assert_int_equal(driver.copy(device_x, late, s.width * s.size, stream), 0);
    assert_ok(hsp_spmv(s.matrix, 1, device_x, 0, device_y));
    double *y = from_device(&s, device_y, s.rows);
    check_rows(&s, 1, 1, x, 0, NULL, y);

    problem p; /* the legacy default stream cannot be recorded, and must work all the same */
    assert_ok(hsp_context_set_stream(world.context, NULL));
    open_problem(&p, generated_sample("poisson2d:30"), NULL, NULL);
    assert_ok(solve(&p));
    close_problem(&p);
    hsp_free(world.context, late);
    hsp_free(world.context, device_x);
    hsp_free(world.context, device_y);
    hsp_matrix_destroy(s.matrix);
    free_sample(&a);
    free(x);
    free(y);
}

TEST(the_callers_stream_may_go_before_the_handles) {
    if (!open_driver()) {
        skip();
    }
    hsp_context *usual = world.context;
    void *stream;
    void *memory;
    problem p;
    assert_ok(hsp_context_create(MPI_COMM_WORLD, world.options, &world.context));
    assert_int_equal(driver.create_stream(&stream, 1), 0);
    assert_ok(hsp_context_set_stream(world.context, stream));
    assert_ok(hsp_alloc(world.context, 8, &memory));
    open_problem(&p, generated_sample("poisson2d:30"), "format=cusparse-csr", NULL);
    assert_ok(solve(&p));
    assert_int_equal(driver.destroy_stream(stream), 0);
    hsp_free(world.context, memory);
    close_problem(&p);
    assert_ok(hsp_device_status(world.context->device));
    hsp_context_destroy(world.context);
    world.context = usual;
}

static int count_arrays(const hsp_arena *arena) {
    int count = 0;
    for (void *const *array = (void *)arena->newest; array != NULL; array = *array) {
        count++;
    }
    return count;
}

TEST(compiled_modules_do_not_pile_up) {
    if (!open_driver() || world.ranks > 1) {
        skip();
    }
    int held[2];
    for (int i = 0; i < 16; i++) { /* each has diagonals of its own */
        sample a = generated_sample(text("poisson2d:%d", 64 + i));
        subject s;
        assert_ok(make_subject(&a, "format=crsd crsd-compile=wait", &s));
        assert_non_null(strstr(s.matrix->op.local.block->variant, "codelet"));
        check_spmv(&s, 1, 0, i);
        hsp_matrix_destroy(s.matrix);
        free_sample(&a);
        held[i >= 10] = count_arrays(&world.context->device->arena);
    }
    assert_int_equal(held[0], held[1]);
}

TEST(solves_keep_their_bits_while_codelets_arrive) {
    if (!open_driver()) {
        skip();
    }
    problem p;
    open_problem(&p, generated_sample("diffusion7:23,21,19"), "format=crsd", NULL);
    const hsp_block *block = p.subject.matrix->op.local.block;
    const bool compiles = block->format->compiles; /* not on a rank with no rows */
    const size_t bytes = p.sample.rows * sizeof(double);
    double *first = checked_array(p.sample.rows, sizeof(double));
    const double start = MPI_Wtime();
    bool arrived = false;
    for (int round = 0; !arrived; round++) {
        assert_ok(solve(&p));
        if (round == 0) {
            memcpy(first, p.x, bytes);
        }
        assert_memory_equal(first, p.x, bytes);
        assert_true(MPI_Wtime() < start + 300);
        arrived = hsp_team_all(&world.context->team, !compiles || block->kernel_changes > 0);
    }
    free(first);
    close_problem(&p);
}

static int open_descriptors(void) {
    DIR *folder = opendir("/proc/self/fd");
    int count = 0;
    while (folder != NULL && readdir(folder) != NULL) {
        count++;
    }
    assert_true(folder != NULL && closedir(folder) == 0);
    return count;
}

TEST(a_thousand_rounds_leave_nothing_behind) {
    if (world.ranks > 1) {
        skip();
    }
    const bool gpu = open_driver();
    size_t host[2];
    size_t free_on_gpu[2] = {0};
    size_t total;
    int descriptors[2];
    for (int phase = 0; phase < 2; phase++) {
        for (int round = 0; round < (phase ? 1000 : 20); round++) {
            problem p;
            open_problem(&p, generated_sample("poisson2d:8"), NULL, NULL);
            assert_ok(solve(&p));
            close_problem(&p);
        }
        host[phase] = mallinfo2().uordblks;
        descriptors[phase] = open_descriptors();
        assert_true(!gpu || driver.memory(&free_on_gpu[phase], &total) == 0);
    }
    assert_true(host[1] < host[0] + 100000);
    assert_int_equal(descriptors[1], descriptors[0]);
    assert_true(free_on_gpu[1] + (8 << 20) > free_on_gpu[0]);
}

TEST_MAIN(cmocka_unit_test(mistyped_options_are_explained),
          cmocka_unit_test(options_ignore_a_decimal_comma_locale),
          cmocka_unit_test(the_environment_overrides_all_but_the_vectors),
          cmocka_unit_test(an_explicit_choice_fails_in_place_of_falling_back),
          cmocka_unit_test(phases_are_timed_when_asked_for),
          cmocka_unit_test(phases_count_ordered_solves_and_own_products_together),
          cmocka_unit_test(a_slurm_step_of_lone_tasks_is_warned_of),
          cmocka_unit_test(contexts_on_split_communicators_are_independent),
          cmocka_unit_test(a_product_follows_slow_work_on_the_callers_stream),
          cmocka_unit_test(the_callers_stream_may_go_before_the_handles),
          cmocka_unit_test(compiled_modules_do_not_pile_up),
          cmocka_unit_test(solves_keep_their_bits_while_codelets_arrive),
          cmocka_unit_test(a_thousand_rounds_leave_nothing_behind))
