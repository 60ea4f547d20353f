/* Every format, precision and awkward matrix, against the oracle. */
#include "api/matrix.h"
#include "support/samples.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Settings that reach code which the defaults would not on matrices this small. */
static const char *const variants[] = {
    "clustered clustered-height=2",
    "clustered clustered-height=3",
    "cmrs cmrs-buffer=reduced",
    "cmrs cmrs-buffer=full",
    "cmrs cmrs-buffer=full cmrs-height=3 cmrs-sort=on",
    "hyb hyb-rows=1",
    "crsd crsd-codelets=0 crsd-segment=32",
    "crsd crsd-codelets=0 crsd-segment=1024",
    "crsd crsd-codelets=1 crsd-segment=512 crsd-compile=wait",
    "packed packed-steps=128 packed-mirror=on packed-batch=6",
    "packed packed-steps=128 packed-window=4096",
    "packed packed-steps=2 packed-window=32 packed-reorder=on",
    "tiled tiled-nodes=32",
    "tiled tiled-nodes=16384",
};

static const char *configuration(int index) {
    int formats = 0;
    while (option_choice("format", formats) != NULL) {
        formats++;
    }
    const int variant = index - formats;
    if (variant >= (int)(sizeof variants / sizeof *variants)) {
        return NULL;
    }
    return variant < 0 ? option_choice("format", index) : variants[variant];
}

static bool is_vendors(const subject *s) {
    return !hsp_team_all(&world.context->team, !s->matrix->op.local.block->format->vendor);
}

static void check_misaligned(const subject *s) {
    double *x = random_array(s->sample->width + 1, 7);
    char *device_x = to_device(s, x + s->first_column, s->width + 1);
    char *device_y = to_device(s, NULL, s->rows + 2);
    assert_ok(hsp_spmv(s->matrix, 1, device_x + s->size, 0, device_y + s->size));
    double *y = from_device(s, device_y, s->rows + 2);
    check_rows(s, 1, 1, x + 1, 0, NULL, y + 1);
    assert_true(isnan(y[0]) && isnan(y[s->rows + 1]));
    hsp_free(world.context, device_x);
    hsp_free(world.context, device_y);
    free(x);
    free(y);
}

/* Padding would turn these into NaN in rows that have no entry in their columns. */
static void check_infinities_stay_in_their_rows(const subject *s) {
    double *x = random_array(s->sample->width, 8);
    for (int i = 0; i < s->sample->width; i++) {
        x[i] = i % 61 == 0 || i == s->sample->width - 1 ? INFINITY : x[i];
    }
    void *device_x = to_device(s, x + s->first_column, s->width);
    void *device_y = to_device(s, NULL, s->rows);
    assert_ok(hsp_spmv(s->matrix, 1, device_x, 0, device_y));
    double *y = from_device(s, device_y, s->rows);
    check_rows(s, 1, 1, x, 0, NULL, y);
    hsp_free(world.context, device_x);
    hsp_free(world.context, device_y);
    free(x);
    free(y);
}

/* The fused dot product is right, and a second product, by `twin`, has the bits of the first. */
static void check_dot_and_bits(const subject *s, hsp_matrix *twin) {
    double *x = random_array(s->sample->width, 9);
    double *w = random_array(s->rows, 10);
    hsp_product product = {.alpha = 1,
                           .beta = s->matrix == twin ? 0 : 0.3, /* only a fused dot allows that */
                           .z = to_device(s, w, s->rows),
                           .x = to_device(s, x + s->first_column, s->width),
                           .y = to_device(s, NULL, s->rows),
                           .w = to_device(s, w, s->rows),
                           .k = 1,
                           .x_stride = 1,
                           .y_stride = 1};
    assert_ok(hsp_alloc(world.context, sizeof(double), (void **)&product.dot.sums));
    double *y[2];
    double dot[2];
    for (int run = 0; run < 2; run++) {
        hsp_operator_apply(run == 0 ? &s->matrix->op : &twin->op, product);
        y[run] = from_device(s, product.y, s->rows);
        assert_ok(hsp_copy(world.context, &dot[run], product.dot.sums, sizeof(double)));
    }
    long double expected = 0;
    long double size = 0;
    for (int i = s->first_entry; i < s->first_entry + s->entries; i++) {
        const long double term = (long double)rounded(s, w[s->sample->row[i] - s->first_row]) *
                                 rounded(s, s->sample->value[i]) *
                                 rounded(s, x[s->sample->column[i]]);
        expected += term;
        size += fabsl(term);
    }
    assert_true(fabsl(dot[0] - expected) <= (s->size == sizeof(double) ? 1e-14 : 1e-6) * size);
    if (!is_vendors(s)) {
        assert_memory_equal(y[0], y[1], s->rows * sizeof(double));
        assert_memory_equal(&dot[0], &dot[1], sizeof(double));
    }
    const void *arrays[] = {product.x, product.y, product.z, product.w, product.dot.sums};
    for (int i = 0; i < 5; i++) {
        hsp_free(world.context, (void *)arrays[i]);
    }
    free(x);
    free(w);
    free(y[0]);
    free(y[1]);
}

static double rebuilds(const subject *s) {
    const char *json;
    assert_ok(hsp_matrix_report(s->matrix, &json));
    return json_number(json, "rebuilds");
}

/* Doubling keeps every encoding. Then the values lose their repeats, and then their symmetry. */
static void check_updates(subject *s) {
    const sample *before = s->sample;
    sample changed = *before;
    changed.value = checked_array(changed.count, sizeof(double));
    s->sample = &changed;
    void *device_values;
    assert_ok(hsp_alloc(world.context, s->entries * sizeof(double), &device_values));
    for (int round = 0; round < 3; round++) {
        for (int i = 0; i < changed.count; i++) {
            const uint64_t row = changed.row[i];
            const uint64_t column = changed.column[i];
            const double values[] = {2 * before->value[i], noise(row * column, row + column),
                                     i % 50 == 1 ? -0.0 : noise(row, column)};
            changed.value[i] = values[round];
        }
        const double *mine = changed.value + s->first_entry;
        assert_ok(hsp_copy(world.context, device_values, mine, s->entries * sizeof(double)));
        assert_ok(hsp_matrix_set_values(s->matrix, round == 1 ? mine : device_values));
        check_spmv(s, 1, 0, round);
        assert_true(rebuilds(s) <= round);
    }
    hsp_free(world.context, device_values);
    free(changed.value);
    s->sample = before;
}

static void check_subject(subject *s, const char *format, bool updates) {
    check_spmv(s, 1, 0, 1);
    check_spmv(s, -0.75, 1.5, 2);
    check_misaligned(s);
    check_dot_and_bits(s, s->matrix);
    if (strcmp(format, "cusparse-bsr") != 0) {
        check_infinities_stay_in_their_rows(s);
    }
    if (updates) {
        check_updates(s);
    }
    assert_ok(hsp_context_wait(world.context));
    hsp_matrix_destroy(s->matrix);
}

TEST(every_format_multiplies_every_sample) {
    sample a;
    for (int index = 0; awkward_sample(index, &a); index++) {
        for (int c = 0; configuration(c) != NULL; c++) {
            for (int wide = 0; wide < 2; wide++) {
                subject s;
                if (!passed_over() && try_subject(&a, configuration(c), wide ? "f64" : "f32", &s)) {
                    check_subject(&s, configuration(c), (index + c + wide) % 2 == 0);
                }
            }
        }
        free_sample(&a);
    }
}

/* Rows and then the diagonal get values of their own, so the diagonals are constant, mixed, and
 * stored. Each segment size has a kernel of its own. */
TEST(compiled_codelets_give_the_bits_of_the_shipped_kernel) {
    if (!strstr(world.options, "cuda") || world.ranks > 1) {
        skip();
    }
    static const char *const sources[] = {"poisson3d:24", "poisson3d:24", "diffusion7:24"};
    for (int i = 0; i < 6; i++) {
        sample a = generated_sample(sources[i % 3]);
        for (int entry = 0; i % 3 == 1 && entry < a.count; entry++) {
            a.value[entry] += a.row[entry] == a.column[entry] ? noise(entry, 0) : 0;
        }
        const char *options =
            text("format=crsd precision=%s crsd-segment=%d", i % 2 ? "f32" : "f64", 64 << i);
        subject shipped;
        subject compiled;
        assert_ok(make_subject(&a, text("%s crsd-codelets=0", options), &shipped));
        assert_ok(make_subject(&a, text("%s crsd-compile=wait", options), &compiled));
        assert_non_null(strstr(compiled.matrix->op.local.block->variant, "codelet"));
        check_spmv(&shipped, -0.75, 1.5, i);
        check_dot_and_bits(&shipped, compiled.matrix);
        hsp_matrix_destroy(shipped.matrix);
        hsp_matrix_destroy(compiled.matrix);
        free_sample(&a);
    }
}

TEST(two_matrices_take_turns) {
    sample samples[] = {generated_sample("diffusion7:8"), generated_sample("convection7:9,8,6")};
    for (int f = 0; option_choice("format", f) != NULL; f++) {
        subject s[2];
        if (try_subject(&samples[0], option_choice("format", f), "f64", &s[0])) {
            assert_true(try_subject(&samples[1], option_choice("format", f), "f64", &s[1]));
            for (int turn = 0; turn < 100; turn++) {
                check_spmv(&s[turn % 2], 1, 0, turn);
            }
            hsp_matrix_destroy(s[0].matrix);
            hsp_matrix_destroy(s[1].matrix);
        }
    }
    free_sample(&samples[0]);
    free_sample(&samples[1]);
}

/* Also the only case with more thread blocks than sum a dot product by themselves. */
TEST(a_huge_arrow_takes_memory_like_its_entries) {
    if (world.ranks > 1) {
        skip();
    }
    sample a = arrow_sample(1000000);
    for (int f = 0; option_choice("format", f) != NULL; f++) {
        subject s;
        if (try_subject(&a, option_choice("format", f), "f64", &s)) {
            const char *json;
            assert_ok(hsp_matrix_report(s.matrix, &json));
            assert_true(json_number(json, "bytes") < 30.0 * a.count);
            check_spmv(&s, 1, 0, 1);
            check_dot_and_bits(&s, s.matrix);
            hsp_matrix_destroy(s.matrix);
        }
    }
    free_sample(&a);
}

TEST(bad_operands_are_refused_and_strand_nobody) {
    sample a = generated_sample("poisson2d:8");
    subject s;
    assert_ok(make_subject(&a, NULL, &s));
    void *x = to_device(&s, NULL, s.width);
    void *y = to_device(&s, NULL, s.rows);
    const bool faulty = world.rank == world.ranks - 1;
    assert_fails(hsp_spmv(s.matrix, 1, faulty ? NULL : x, 0, y), faulty ? HSP_ERROR_INPUT : HSP_OK,
                 faulty ? "x is not in the memory" : "");
    if (world.ranks > 1) {
        assert_fails(hsp_context_wait(world.context), HSP_ERROR_INPUT, ": x is not in the memory");
    }
    check_spmv(&s, 1, 0, 1);
    assert_ok(hsp_context_wait(world.context));
    hsp_free(world.context, x);
    hsp_free(world.context, y);
    hsp_matrix_destroy(s.matrix);

    a.value[3] = 1e39;
    assert_fails(make_subject(&a, "precision=f32", &s), HSP_ERROR_INPUT, "too large for f32");
    free_sample(&a);
}

TEST_MAIN(cmocka_unit_test(every_format_multiplies_every_sample),
          cmocka_unit_test(compiled_codelets_give_the_bits_of_the_shipped_kernel),
          cmocka_unit_test(two_matrices_take_turns),
          cmocka_unit_test(a_huge_arrow_takes_memory_like_its_entries),
          cmocka_unit_test(bad_operands_are_refused_and_strand_nobody))
