/* Each test runs between a PetscInitialize and a PetscFinalize of its own, with the plug-in
 * registered, and must leave none of PETSc's memory behind. PETSc's own types are the oracle. */
#ifndef HSP_TESTS_PETSC_FIXTURE_H
#define HSP_TESTS_PETSC_FIXTURE_H

#include "support/harness.h"

#include <halosparse_petsc.h>
#include <petscksp.h>

int start_petsc(void **state);
int stop_petsc(void **state);
#define PETSC_TEST(name) cmocka_unit_test_setup_teardown(name, start_petsc, stop_petsc)
/* Finds leaks too, but does not check PETSc's whole heap at each allocation. */
int start_long_petsc(void **state);
#define LONG_PETSC_TEST(name) cmocka_unit_test_setup_teardown(name, start_long_petsc, stop_petsc)

#define OK(call) assert_int_equal(call, 0)
/* The call fails, with the phrase in PETSc's message. */
#define assert_refused(call, phrase)                                                               \
    do {                                                                                           \
        catch_errors();                                                                            \
        assert_caught(call, phrase);                                                               \
    } while (0)
void catch_errors(void);
void assert_caught(PetscErrorCode error, const char *phrase);

/* Replaces the options in PETSc's database. */
void set_options(const char *options);
/* How often an event has happened. */
int events(const char *name);

/* Assembles the matrix, and returns it. */
Mat assembled(Mat mat);
/* Diffusion with varying coefficients on a grid of side x side, plus a wind that makes it
 * unsymmetric. On three ranks or more, rank 1 has no rows. */
Mat diffusion(MatType type, int side, double wind);
/* Scattered small integers. */
Mat scattered(MatType type, int rows, int columns);
/* Small integers that depend on the seed, shaped for x or y in y = A x. */
Vec vector_for(Mat mat, hsp_axis axis, int seed);
Mat dense_for(Mat mat, hsp_axis axis, int k);
void assert_vectors_near(Vec found, Vec expected, double tolerance);
void assert_matrices_near(Mat found, Mat expected, double tolerance);

#endif
