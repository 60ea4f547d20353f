/* The pairs, nodes and pieces of the format tiled. */
#include "base/arithmetic.h"
#include "comm/context.h"
#include "support/exact.h"
#include "support/problem.h"
#include "support/samples.h"

#include <stdlib.h>
#include <string.h>

static const char *variant_of(const subject *s) {
    const char *json;
    assert_ok(hsp_matrix_report(s->matrix, &json));
    return json_string(json, "variant");
}

/* Tiles that were perfect cubes would have 78% of the links in pairs, and a random order 13%. */
TEST(the_order_puts_most_links_of_a_mesh_inside_tiles) {
    if (world.ranks > 1 || world.context->device->shared_bytes < HSP_HOST_SHARED_BYTES) {
        skip();
    }
    for (int size = 1; size <= 3; size++) {
        problem p;
        open_problem(&p, scattered_cube(size, 0.05), "format=tiled tiled-nodes=256",
                     text("order=locality block-size=%d", size));
        const char *variant = variant_of(&p.subject);
        assert_in_range(strtol(variant, NULL, 10), 128, 256);
        assert_non_null(strstr(variant, text("nodes of %d row", size)));
        assert_in_range(strtol(strchr(variant, ',') + 1, NULL, 10), 60, 80);
        close_problem(&p);
    }
}

/* A pair needs equal values and equal gaps. Where either differs, both ends store their own. */
TEST(tiled_takes_gaps_and_partial_symmetry) {
    for (int size = 1; size <= 3; size++) {
        sample full = scattered_cube(size, 0.05);
        sample a = {"a cube that is nearly symmetric", full.rows, .width = full.width};
        for (int i = 0; i < full.count; i++) {
            if (noise(i, 1) > 0.02) {
                add_entry(&a, full.row[i], full.column[i], full.value[i] + (noise(i, 2) < 0.02));
            }
        }
        for (int single = 0; single <= 1; single++) {
            subject s;
            assert_ok(make_subject(&a, text("format=tiled precision=f%d", single ? 32 : 64), &s));
            assert_non_null(strstr(variant_of(&s), text("nodes of %d row", size)));
            check_spmv(&s, 0.7, -2, size);
            for (int i = 0; single && i < a.count; i++) {
                a.value[i] = noise(i, 3);
            }
            assert_ok(hsp_matrix_set_values(s.matrix, a.value + s.first_entry));
            check_spmv(&s, 1, 0, size);
            hsp_matrix_destroy(s.matrix);
        }
        free_sample(&full);
        free_sample(&a);
    }
}

/* As where a plane of symmetry has taken one unknown from some nodes, and two from others. */
TEST(tiled_takes_nodes_that_lack_unknowns) {
    for (int size = 2; size <= 3; size++) {
        sample full = scattered_cube(size, 0);
        int *numbers = checked_array(full.rows, sizeof *numbers);
        int kept = 0;
        for (int row = 0; row < full.rows; row++) {
            numbers[row] = row == full.rows - 1 || noise(row, size) < 0.04 ? -1 : kept++;
        }
        sample a = {"a cube that lacks unknowns", kept, .width = kept};
        for (int i = 0; i < full.count; i++) {
            if (numbers[full.row[i]] >= 0 && numbers[full.column[i]] >= 0) {
                add_entry(&a, numbers[full.row[i]], numbers[full.column[i]], full.value[i]);
            }
        }
        problem p;
        open_problem(&p, a, "format=tiled", "order=given precond=amg");
        const char *variant = variant_of(&p.subject);
        assert_true(world.ranks > 1 || strstr(variant, text("up to %d rows", size)));
        check_spmv(&p.subject, 0.7, -2, size);
        assert_ok(solve(&p));
        assert_true(exact_residual(&p.sample, p.b, p.x, 1, 0).plain <= 1e-8);
        close_problem(&p);
        free(numbers);
        free_sample(&full);
    }
}

/* A band of full blocks, but for the first node, whose three rows link to different nodes. On a CPU
 * those are about as many as a tile holds. A node of several rows must never be cut into pieces. */
TEST(tiled_takes_a_node_that_links_to_most_others) {
    const int nodes = 5320;
    for (int length = 1620; length < 1760; length += 10) {
        sample a = {"a band with a hub", 3 * nodes, .width = 3 * nodes};
        for (int i = 0; i < 3 * length; i++) {
            add_entry(&a, i / length, 9 * (i % length) + 3 * (i / length), noise(i, 1));
        }
        for (int row = 3; row < a.rows; row++) {
            for (int column = row / 3 * 3; column < HSP_MIN(row / 3 * 3 + 21, a.rows); column++) {
                add_entry(&a, row, column, noise(row, column));
            }
        }
        subject s;
        assert_ok(make_subject(&a, "format=tiled", &s));
        check_spmv(&s, 1, 0, length);
        hsp_matrix_destroy(s.matrix);
        free_sample(&a);
    }
}

TEST_MAIN(cmocka_unit_test(the_order_puts_most_links_of_a_mesh_inside_tiles),
          cmocka_unit_test(tiled_takes_gaps_and_partial_symmetry),
          cmocka_unit_test(tiled_takes_nodes_that_lack_unknowns),
          cmocka_unit_test(tiled_takes_a_node_that_links_to_most_others))
