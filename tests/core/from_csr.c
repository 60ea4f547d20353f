/* Matrices straight from the caller's CSR arrays. */
#include "support/samples.h"

#include <stdlib.h>

/* How a caller keeps its arrays. */
typedef struct habits {
    bool wide;
    int base;
    bool single;
    bool on_device;
    bool shuffles; /* the entries of a row */
    bool splits;   /* some entries into two that add up */
} habits;

/* This rank's rows. Given entry i is `share[i]` times the sample's entry `source[i]`. */
typedef struct given {
    int count;
    int64_t *offsets;
    int64_t *columns;
    int *source;
    double *share;
} given;

static void shuffle(given *g, int first, int end) {
    for (int i = first; i < end; i++) {
        const int j = first + (int)(noise(i, 7) * (i - first + 1));
        const int source = g->source[i];
        const double share = g->share[i];
        g->source[i] = g->source[j];
        g->share[i] = g->share[j];
        g->source[j] = source;
        g->share[j] = share;
    }
}

static given list_entries(const subject *s, habits how) {
    const sample *a = s->sample;
    const size_t most = 2 * (size_t)s->entries;
    given g = {0, checked_array(s->rows + 1, sizeof(int64_t)), checked_array(most, sizeof(int64_t)),
               checked_array(most, sizeof(int)), checked_array(most, sizeof(double))};
    for (int row = 0, entry = s->first_entry; row < s->rows; row++) {
        const int first = g.count;
        for (; entry < a->count && a->row[entry] == s->first_row + row; entry++) {
            const int parts = how.splits && entry % 3 == 0 ? 2 : 1;
            for (int part = 0; part < parts; part++, g.count++) {
                g.source[g.count] = entry;
                g.share[g.count] = parts == 1 ? 1 : part == 0 ? 2 : -1; /* exact in any precision */
            }
        }
        shuffle(&g, first, how.shuffles ? g.count : first);
        g.offsets[row + 1] = g.count;
    }
    for (int i = 0; i < g.count; i++) {
        g.columns[i] = a->column[g.source[i]];
    }
    return g;
}

static void free_given(given *g) {
    free(g->offsets);
    free(g->columns);
    free(g->source);
    free(g->share);
}

/* Takes over a host array. */
static void *place(void *host, size_t bytes, bool on_device) {
    void *placed = host;
    if (on_device) {
        assert_ok(hsp_alloc(world.context, bytes, &placed));
        assert_ok(hsp_copy(world.context, placed, host, bytes));
        free(host);
    }
    return placed;
}

static void release(void *array, bool on_device) {
    if (on_device) {
        hsp_free(world.context, array);
    } else {
        free(array);
    }
}

static void *indices_of(const int64_t *indices, int count, habits how) {
    void *array = checked_array(count, sizeof(int64_t));
    for (int i = 0; i < count; i++) {
        if (how.wide) {
            ((int64_t *)array)[i] = indices[i] + how.base;
        } else {
            ((int32_t *)array)[i] = (int32_t)indices[i] + how.base;
        }
    }
    return place(array, count * (how.wide ? sizeof(int64_t) : sizeof(int32_t)), how.on_device);
}

static void *values_of(const sample *a, const given *g, habits how) {
    void *array = checked_array(g->count, sizeof(double));
    for (int i = 0; i < g->count; i++) {
        if (how.single) {
            ((float *)array)[i] = (float)(g->share[i] * a->value[g->source[i]]);
        } else {
            ((double *)array)[i] = g->share[i] * a->value[g->source[i]];
        }
    }
    return place(array, g->count * (how.single ? sizeof(float) : sizeof(double)), how.on_device);
}

/* Replaces the subject's matrix. The arrays are gone before it is used. */
static hsp_status remake(subject *s, const given *g, habits how) {
    void *arrays[] = {indices_of(g->offsets, s->rows + 1, how),
                      indices_of(g->columns, g->count, how), values_of(s->sample, g, how)};
    hsp_matrix_destroy(s->matrix);
    const hsp_status status =
        hsp_matrix_from_csr(world.context, s->rows, s->width, arrays[0], arrays[1], arrays[2],
                            text("index-bits=%d index-base=%d value-bits=%d", how.wide ? 64 : 32,
                                 how.base, how.single ? 32 : 64),
                            &s->matrix);
    for (int i = 0; i < 3; i++) {
        release(arrays[i], how.on_device);
    }
    return status;
}

static void check_habits(sample *a, habits how) {
    for (int i = 0; how.single && i < a->count; i++) {
        a->value[i] = (float)a->value[i];
    }
    subject s;
    assert_ok(make_subject(a, "format=csr-adaptive", &s));
    given g = list_entries(&s, how);
    assert_ok(remake(&s, &g, how));
    check_spmv(&s, -0.5, 2, 1);

    for (int i = 0; i < a->count; i++) {
        a->value[i] = noise(i, 3);
    }
    how.single = false; /* new values are always doubles */
    void *values = values_of(a, &g, how);
    assert_ok(hsp_matrix_set_values(s.matrix, values));
    release(values, how.on_device);
    check_spmv(&s, 1, 0, 2);
    hsp_matrix_destroy(s.matrix);
    free_given(&g);
}

static habits habits_of(int bits) {
    return (habits){bits & 1, bits >> 1 & 1, bits & 4, bits & 8, bits & 16, bits & 32};
}

TEST(every_way_to_keep_arrays_gives_the_same_matrix) {
    for (int bits = 0; bits < 64; bits++) {
        sample a = generated_sample(bits % 3 ? "convection7:7,6,5" : "rmat:8");
        if (!passed_over()) {
            check_habits(&a, habits_of(bits));
        }
        free_sample(&a);
    }
}

TEST(awkward_matrices_come_through_in_any_order) {
    sample a;
    for (int index = 0; awkward_sample(index, &a); index++) {
        if (!passed_over()) {
            check_habits(&a, habits_of(index % 16));
            check_habits(&a, habits_of(48 + index % 16));
        }
        free_sample(&a);
    }
}

static double *values_with_own_first(const subject *s, const given *g) {
    double *values = checked_array(g->count, sizeof *values);
    int count = 0;
    for (int pass = 0; pass < 2; pass++) {
        for (int i = 0; i < g->count; i++) {
            const int64_t column = g->columns[i] - s->first_column;
            if ((column >= 0 && column < s->width) == (pass == 0)) {
                values[count++] = s->sample->value[g->source[i]];
            }
        }
    }
    return values;
}

TEST(values_may_come_as_two_blocks) {
    const char *options = "index-bits=64 value-order=own-first";
    sample a = generated_sample("convection7:7,6,5");
    subject s;
    assert_ok(make_subject(&a, NULL, &s));
    hsp_matrix_destroy(s.matrix);
    given g = list_entries(&s, habits_of(0));
    double *values = values_with_own_first(&s, &g);
    assert_ok(hsp_matrix_from_csr(world.context, s.rows, s.width, g.offsets, g.columns, values,
                                  options, &s.matrix));
    check_spmv(&s, 1, 0, 1);
    free(values);
    for (int i = 0; i < a.count; i++) {
        a.value[i] = noise(i, 3);
    }
    values = values_with_own_first(&s, &g);
    assert_ok(hsp_matrix_set_values(s.matrix, values));
    check_spmv(&s, 1, 0, 2);
    hsp_matrix_destroy(s.matrix);

    if (g.count > 1) {
        g.columns[1] = g.columns[0];
    }
    assert_fails(hsp_matrix_from_csr(world.context, s.rows, s.width, g.offsets, g.columns, values,
                                     options, &s.matrix),
                 HSP_ERROR_INPUT, "needs columns that ascend");
    free(values);
    free_given(&g);
    free_sample(&a);
}

TEST(wrong_arrays_are_refused_on_every_rank) {
    sample a = generated_sample("poisson2d:10");
    subject s;
    assert_ok(make_subject(&a, NULL, &s));
    const bool guilty = world.rank == world.ranks - 1;
    for (int bits = 0; bits < 16; bits++) {
        const habits how = habits_of(bits);
        given g = list_entries(&s, how);
        g.columns[g.count - 1] += guilty;
        assert_fails(remake(&s, &g, how), HSP_ERROR_INPUT,
                     text("entry (%d, %d) lies outside the 100 x 100 matrix; indices are global "
                          "and count from %d",
                          99 + how.base, 100 + how.base, how.base));
        assert_null(s.matrix);
        g.columns[g.count - 1] = guilty ? -1 : g.columns[g.count - 1];
        assert_fails(remake(&s, &g, how), HSP_ERROR_INPUT,
                     text("entry (%d, %d)", 99 + how.base, how.base - 1));
        g.offsets[5] -= guilty ? 9 : 0;
        assert_fails(remake(&s, &g, how), HSP_ERROR_INPUT,
                     text("fall at local row %d", 4 + how.base));
        g.offsets[0] += guilty;
        assert_fails(remake(&s, &g, how), HSP_ERROR_INPUT, text("do not begin with %d", how.base));
        free_given(&g);
    }
    free_sample(&a);
}

TEST(arrays_that_are_not_what_the_options_say_are_refused) {
    const int64_t offsets[] = {0, 1, 2, 3};
    const int64_t columns[] = {0, 1, 2};
    const int64_t absurd[] = {0, 1, 2, INT64_C(1) << 40};
    const double values[] = {1, 1, 1};
    hsp_context *context = world.context;
    hsp_matrix *matrix;
    assert_fails(hsp_matrix_from_csr(context, 3, 3, offsets, columns, values, NULL, &matrix),
                 HSP_ERROR_INPUT, "read as 32-bit integers");
    const char *wide = "index-bits=64";
    assert_fails(hsp_matrix_from_csr(context, 3, 3, absurd, columns, values, wide, &matrix),
                 HSP_ERROR_INPUT, "need at least");
    assert_fails(hsp_matrix_from_csr(context, 3, 3, offsets, NULL, values, wide, &matrix),
                 HSP_ERROR_INPUT, "a NULL array");
    assert_fails(hsp_matrix_from_csr(context, 3, 3, NULL, columns, values, wide, &matrix),
                 HSP_ERROR_INPUT, "are NULL");
    assert_fails(hsp_matrix_from_csr(context, -1, 3, offsets, columns, values, wide, &matrix),
                 HSP_ERROR_INPUT, "has -1 rows");
    assert_fails(hsp_matrix_from_csr(context, 3, 3, offsets, columns, values, "rtol=1", &matrix),
                 HSP_ERROR_INPUT, "rtol is a solver option");

    assert_int_equal(setenv("HSP_OPTIONS", "index-base=1", 1), 0); /* cannot know the arrays */
    assert_ok(hsp_matrix_from_csr(context, 3, 3, offsets, columns, values, wide, &matrix));
    assert_int_equal(unsetenv("HSP_OPTIONS"), 0);
    hsp_matrix_destroy(matrix);
    assert_ok(hsp_matrix_from_csr(context, 0, 0, NULL, NULL, NULL, NULL, &matrix));
    hsp_matrix_destroy(matrix);
}

TEST_MAIN(cmocka_unit_test(every_way_to_keep_arrays_gives_the_same_matrix),
          cmocka_unit_test(awkward_matrices_come_through_in_any_order),
          cmocka_unit_test(values_may_come_as_two_blocks),
          cmocka_unit_test(wrong_arrays_are_refused_on_every_rank),
          cmocka_unit_test(arrays_that_are_not_what_the_options_say_are_refused))
