/* Products with several columns, in every format, precision and layout. */
#include "api/matrix.h"
#include "common/half.h"
#include "support/samples.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Padded operands, with NaN between the rows or columns: X must not read it, nor Y lose it. */
static void check_spmm(const subject *s, int k, hsp_layout layout, int padding, double beta) {
    double *x = random_array((size_t)s->sample->width * k, k);
    double *z = random_array((size_t)s->sample->rows * k, -k);
    dense device_x = make_dense(s, x + (size_t)s->first_column * k, s->width, k, layout, padding);
    dense device_y = make_dense(s, beta == 0 ? NULL : z + (size_t)s->first_row * k, s->rows, k,
                                layout, 2 * padding);
    assert_ok(hsp_spmm(s->matrix, layout, k, -0.5, device_x.memory, device_x.ld, beta,
                       device_y.memory, device_y.ld));
    double *y = read_dense(s, &device_y);
    check_rows(s, k, -0.5, x, beta, z, y);
    hsp_free(world.context, device_x.memory);
    hsp_free(world.context, device_y.memory);
    free(x);
    free(y);
    free(z);
}

static const int widths[] = {1, 3, 31, 33, 129, 2, 4, 8, 16, 40, 128};

enum {
    WIDTHS = sizeof widths / sizeof *widths
};

static void check_shapes(const subject *s, int turn, int shapes) {
    for (int i = turn; i < turn + shapes; i++) {
        const int k = widths[i % WIDTHS];
        if ((double)k * (s->sample->count + s->sample->width) < 1.5e6) {
            check_spmm(s, k, i / WIDTHS % 2, (const int[]){0, 3, 8}[i % 3], i % 4 == 0 ? 2 : 0);
        }
    }
}

TEST(every_format_multiplies_columns) {
    static const char *const precisions[] = {"f64", "f32", "f16"};
    sample a;
    int turn = 0;
    for (int index = 0; awkward_sample(index, &a); index++) {
        FOR_EACH_CHOICE(format) {
            subject s;
            const bool binned =
                strcmp(format, "csr-binned") == 0 || strcmp(format, "clustered") == 0;
            for (int i = 0; i < (binned ? 3 : 1); i++, turn += 5) {
                if (!passed_over() && try_subject(&a, format, precisions[(index + i) % 3], &s)) {
                    check_shapes(&s, turn, binned ? 3 : 2);
                    hsp_matrix_destroy(s.matrix);
                }
            }
        }
        free_sample(&a);
    }
}

/* These are the formats, and the widths, that have kernels of their own. */
TEST(every_shape_is_right_and_follows_new_values) {
    static const char *const formats[] = {
        "csr-binned",        "crsd",      "packed packed-steps=2",       "hyb", "auto expected-k=4",
        "tune expected-k=2", "clustered", "clustered clustered-height=2"};
    for (int i = 0; i < 16; i++) {
        sample a = i / 2 == 2 || i / 2 == 7
                       ? arrow_sample(1200)
                       : generated_sample(i % 2 ? "poisson3d:7" : "elasticity:4,4,9");
        subject s;
        if (!passed_over() && try_subject(&a, formats[i / 2], i % 2 ? "f64" : "f32", &s)) {
            check_shapes(&s, 0, 2 * WIDTHS);
            for (int entry = 0; entry < a.count; entry++) {
                a.value[entry] = i % 4 < 2 ? 2 * a.value[entry] : noise(entry, 1);
            }
            assert_ok(hsp_matrix_set_values(s.matrix, a.value + s.first_entry));
            check_spmm(&s, 4, HSP_ROW_MAJOR, 0, 0);
            check_spmm(&s, 33, HSP_COLUMN_MAJOR, 0, 1);
            hsp_matrix_destroy(s.matrix);
        }
        free_sample(&a);
    }
}

TEST(many_columns_give_the_same_bits_twice) {
    enum {
        K = 1024
    };
    sample a = arrow_sample(2100);
    subject s;
    assert_ok(make_subject(&a, "precision=f32 expected-k=1024", &s));
    check_spmm(&s, K, HSP_ROW_MAJOR, 0, 0);
    double *x = random_array((size_t)s.width * K, 1);
    void *device_x = to_device(&s, x, (size_t)s.width * K);
    void *device_y = to_device(&s, NULL, (size_t)s.rows * K);
    double *y[2];
    for (int run = 0; run < 2; run++) {
        assert_ok(hsp_spmm(s.matrix, HSP_ROW_MAJOR, K, 1, device_x, K, 0, device_y, K));
        y[run] = from_device(&s, device_y, (size_t)s.rows * K);
    }
    assert_memory_equal(y[0], y[1], sizeof(double) * s.rows * K);
    assert_fails(hsp_spmm(s.matrix, HSP_ROW_MAJOR, K, 1, device_x, K - 1, 0, device_y, K),
                 HSP_ERROR_INPUT, "must be at least 1024");
    assert_fails(hsp_spmm(s.matrix, HSP_ROW_MAJOR, 0, 1, device_x, K, 0, device_y, K),
                 HSP_ERROR_INPUT, "k from 1");
    assert_int_equal(hsp_context_wait(world.context), world.ranks > 1 ? HSP_ERROR_INPUT : HSP_OK);
    hsp_free(world.context, device_x);
    hsp_free(world.context, device_y);
    hsp_matrix_destroy(s.matrix);
    free_sample(&a);
    free(x);
    free(y[0]);
    free(y[1]);
}

TEST(a_large_matrix_takes_the_fine_bins) {
    if (world.ranks > 1 || strstr(world.options, "cuda") == NULL) {
        skip();
    }
    sample a = generated_sample("rmat:16");
    subject s;
    assert_ok(make_subject(&a, "precision=f64 expected-k=34", &s));
    check_spmm(&s, 34, HSP_ROW_MAJOR, 0, 0);
    hsp_matrix_destroy(s.matrix);
    free_sample(&a);
}

/* Over 2^16 rows are clustered in several windows. */
TEST(clusters_share_the_rows_of_x_across_windows) {
    sample a = generated_sample("poisson2d:260");
    subject s;
    assert_ok(make_subject(&a, "format=clustered precision=f32", &s));
    check_spmm(&s, 4, HSP_ROW_MAJOR, 0, 0);
    /* Runs of consecutive rows would have three columns each, and need a cluster per 85. */
    assert_true(s.matrix->op.local.block->passes[0].items < s.rows / 150);
    hsp_matrix_destroy(s.matrix);
    free_sample(&a);
}

TEST(auto_clusters_a_large_mesh) {
    if (world.ranks > 1 || strstr(world.options, "cuda") == NULL) {
        skip();
    }
    sample a = generated_sample("cloud:80");
    subject s;
    assert_ok(make_subject(&a, "precision=f32 expected-k=8", &s));
    assert_string_equal(s.matrix->op.local.block->format->name, "clustered");
    check_spmm(&s, 8, HSP_COLUMN_MAJOR, 3, 2);
    hsp_matrix_destroy(s.matrix);
    free_sample(&a);
}

TEST(two_four_refuses_what_it_cannot_hold) {
    sample a = {"three in a group", 8, .width = 48};
    for (int column = 40; column < 43; column++) {
        add_entry(&a, 7, column, 1);
    }
    subject s;
    assert_fails(make_subject(&a, "format=two-four precision=f16", &s), HSP_ERROR_DECLINED,
                 "row 8 has more in columns 41 to 44");
    assert_fails(make_subject(&a, "format=two-four", &s), HSP_ERROR_DECLINED,
                 "needs precision=f16");
    free_sample(&a);
}

TEST(two_four_pads_any_size) {
    static const char *const sources[] = {"two-four:17,33", "two-four:256,128"};
    for (int i = 0; i < 2; i++) {
        sample a = generated_sample(sources[i]);
        subject s;
        if (make_subject(&a, "format=two-four precision=f16", &s) == HSP_ERROR_UNAVAILABLE) {
            print_message("%s\n", hsp_last_error());
            free_sample(&a);
            skip();
        }
        assert_non_null(s.matrix);
        check_spmm(&s, 1, HSP_ROW_MAJOR, 0, 0);
        check_spmm(&s, 33, HSP_ROW_MAJOR, 3, 2);
        check_spmm(&s, 64, HSP_COLUMN_MAJOR, 0, 0);
        check_spmm(&s, 64, HSP_ROW_MAJOR, 0, 2);
        for (int entry = 0; entry < a.count; entry++) {
            a.value[entry] = entry % 3 == 0 ? 0 : noise(entry, 1);
        }
        assert_ok(hsp_matrix_set_values(s.matrix, a.value + s.first_entry));
        check_spmm(&s, 64, HSP_ROW_MAJOR, 0, 0);
        hsp_matrix_destroy(s.matrix);
        free_sample(&a);
    }
}

TEST(half_precision_converts_exactly) {
    for (unsigned bits = 0; bits < 0x7c00; bits++) {
        const double value = half_value((uint16_t)bits);
        const double middle =
            (value + (bits < 0x7bff ? half_value((uint16_t)(bits + 1)) : 65536)) / 2;
        assert_true(hsp_from_half((uint16_t)bits) == value);
        assert_int_equal(hsp_to_half(-value), bits | 0x8000);
        assert_int_equal(hsp_to_half(middle), bits + bits % 2);
    }
    assert_true(isinf(hsp_from_half(hsp_to_half(1e5))) && isnan(hsp_from_half(hsp_to_half(NAN))));
}

TEST_MAIN(cmocka_unit_test(every_format_multiplies_columns),
          cmocka_unit_test(every_shape_is_right_and_follows_new_values),
          cmocka_unit_test(many_columns_give_the_same_bits_twice),
          cmocka_unit_test(a_large_matrix_takes_the_fine_bins),
          cmocka_unit_test(clusters_share_the_rows_of_x_across_windows),
          cmocka_unit_test(auto_clusters_a_large_mesh),
          cmocka_unit_test(two_four_refuses_what_it_cannot_hold),
          cmocka_unit_test(two_four_pads_any_size),
          cmocka_unit_test(half_precision_converts_exactly))
