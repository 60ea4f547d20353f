/* A METIS whose integers are not those of our header. The linker sends the library's calls to the
 * stand-in below, which takes integers of any width and has the real METIS do the work. */
#include "partition/oracle.h"

#include <metis.h>

#define OTHER_WIDTH (sizeof(idx_t) == 4 ? 8 : 4)

static const char source[] = "cloud-shuffled:8";

/* The bytes of the stand-in's integers. With 0 it is no METIS at all. */
static size_t width;
static int calls;

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's names */
int __real_METIS_PartGraphKway(idx_t *, idx_t *, idx_t *, idx_t *, idx_t *, idx_t *, idx_t *,
                               idx_t *, real_t *, real_t *, idx_t *, idx_t *, idx_t *);
int __wrap_METIS_PartGraphKway(void *, void *, void *, void *, void *, void *, void *, void *,
                               void *, void *, void *, void *, void *);
int __wrap_METIS_SetDefaultOptions(void *options);

int __wrap_METIS_SetDefaultOptions(void *options) {
    memset(options, 0xff, METIS_NOPTIONS * width);
    return METIS_OK;
}

static idx_t *take(hsp_arena *arena, const void *array, idx_t count) {
    idx_t *copy = HSP_ARRAY(arena, idx_t, count);
    for (idx_t i = 0; i < count; i++) {
        const int64_t value =
            width == 8 ? ((const int64_t *)array)[i] : ((const int32_t *)array)[i];
        assert_true(value >= -1 && value <= INT32_MAX);
        copy[i] = (idx_t)value;
    }
    return copy;
}

static void give(const idx_t *values, idx_t count, void *array) {
    for (idx_t i = 0; i < count; i++) {
        if (width == 8) {
            ((int64_t *)array)[i] = values[i];
        } else {
            ((int32_t *)array)[i] = (int32_t)values[i];
        }
    }
}

int __wrap_METIS_PartGraphKway(void *vertices, void *constraints, void *offsets, void *neighbours,
                               void *weights, void *sizes, void *edge_weights, void *parts,
                               void *targets, void *tolerances, void *options, void *edge_cut,
                               void *answer) {
    /* Real numbers have a width of their own, which nothing tells. */
    assert_false(sizes || edge_weights || targets || tolerances);
    hsp_arena arena = {0};
    idx_t count = *take(&arena, vertices, 1);
    idx_t *starts = take(&arena, offsets, count + 1);
    idx_t *found = HSP_ARRAY(&arena, idx_t, count);
    idx_t cut;
    const int outcome = __real_METIS_PartGraphKway(
        &count, take(&arena, constraints, 1), starts, take(&arena, neighbours, starts[count]),
        take(&arena, weights, count), NULL, NULL, take(&arena, parts, 1), NULL, NULL,
        take(&arena, options, METIS_NOPTIONS), &cut, found);
    give(found, count, answer);
    give(&cut, 1, edge_cut);
    hsp_arena_release(&arena);
    calls++;
    return outcome;
}
/* NOLINTEND(bugprone-reserved-identifier) */

TEST(either_width_gives_the_same_parts) {
    const char *const sources[] = {source, "rmat:8"};
    for (int i = 0; i < HSP_COUNT(sources); i++) {
        calls = 0;
        width = sizeof(idx_t);
        const plan usual = plan_source(sources[i], 5, "partitioner=metis");
        /* Only rank 0's library matters. */
        width = world.rank == 0 ? OTHER_WIDTH : 0;
        const plan other = plan_source(sources[i], 5, "partitioner=metis");
        assert_int_equal(calls, world.rank == 0 ? 2 : 0);
        assert_int_equal(other.edge_cut, usual.edge_cut);
        assert_int_equal(other.halo, usual.halo);
        assert_true(other.imbalance == usual.imbalance);
    }
}

TEST(an_unknown_library_is_refused_and_auto_goes_on) {
    width = 0;
    calls = 0;
    hsp_rows *rows = load(source);
    assert_fails(hsp_rows_partition(rows, "partitioner=metis"), HSP_ERROR_UNAVAILABLE,
                 "32- or 64-bit integers");
    assert_string_equal(plan_rows(rows, 5, NULL, NULL).partitioner,
                        is_built("ptscotch") ? "ptscotch" : "block");
    assert_int_equal(calls, 0);
    hsp_rows_destroy(rows);
}

TEST_MAIN(cmocka_unit_test(either_width_gives_the_same_parts),
          cmocka_unit_test(an_unknown_library_is_refused_and_auto_goes_on))
