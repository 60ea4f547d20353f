/* cmocka under MPI. A failed assertion aborts its rank, which ends the job and strands no one. */
#ifndef HSP_TESTS_HARNESS_H
#define HSP_TESTS_HARNESS_H

#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <halosparse.h>

typedef struct test_world {
    hsp_context *context; /* on MPI_COMM_WORLD */
    const char *options;  /* the context's: the program's argument, or "device=cpu" */
    int rank;
    int ranks;
    const char *scratch; /* an empty folder that all ranks share, removed at the end */
} test_world;

extern test_world world;

/* Runs the tests, or those that match $HSP_TEST_FILTER. Returns CTest's skip status where the
 * machine lacks what the options ask for, or a program that needs_data finds none. */
int run_program(int argc, char **argv, const struct CMUnitTest *tests, size_t count,
                bool needs_data);

#define TEST_PROGRAM(needs_data, ...)                                                              \
    int main(int argc, char **argv) {                                                              \
        const struct CMUnitTest tests[] = {__VA_ARGS__};                                           \
        return run_program(argc, argv, tests, sizeof tests / sizeof *tests, needs_data);           \
    }
#define TEST_MAIN(...) TEST_PROGRAM(false, __VA_ARGS__)
#define TEST_MAIN_WITH_DATA(...) TEST_PROGRAM(true, __VA_ARGS__)

/* Defines a test function that needs no cmocka state. */
#define TEST(name) static void name(void **state __attribute__((unused)))

/* printf into one of 16 buffers that are used in turn. */
const char *text(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* A path under $HSP_TEST_DATA, the folder of public test matrices. */
const char *data_path(const char *name);

/* Sets LC_NUMERIC to a locale that writes 0,5. Returns false if the build could make none. */
bool use_decimal_comma(void);

/* Collective. An alarm ends whichever call a slower rank is still in, even one that the others have
 * left with success. So this stands between the calls that must succeed and a fault that loses
 * the team. */
static inline void meet_before_fault(void) {
    MPI_Barrier(MPI_COMM_WORLD);
}

void check_status(hsp_status status, hsp_status expected, const char *phrase, const char *file,
                  int line);

#define assert_ok(call) check_status(call, HSP_OK, "", __FILE__, __LINE__)
/* The call returns this status, with the phrase in its message. */
#define assert_fails(call, status, phrase) check_status(call, status, phrase, __FILE__, __LINE__)

#endif
