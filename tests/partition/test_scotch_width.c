/* Runs beside each of Debian's two builds of PT-Scotch, which have one soname. The program holds
 * our splitter compiled against the header of each, so that one must work and one must refuse. */
#include "partition/oracle.h"

#include <stdio.h> /* scotch.h needs it first */
#include <stdlib.h>

#include <scotch.h>

hsp_splitter split_by_ptscotch_32;
hsp_splitter split_by_ptscotch_64;

static const char source[] = "cloud-shuffled:8";

static int loaded_bits(void) {
    const int bits = 8 * SCOTCH_numSizeof();
    assert_string_equal(text("%d", bits), getenv("HSP_TEST_SCOTCH_BITS"));
    return bits;
}

TEST(the_build_for_this_width_works_and_the_other_refuses) {
    const bool wide = loaded_bits() == 64;
    hsp_splitter *matching = wide ? split_by_ptscotch_64 : split_by_ptscotch_32;
    hsp_splitter *other = wide ? split_by_ptscotch_32 : split_by_ptscotch_64;
    hsp_rows *rows = load(source);
    const hsp_partition_task task = hsp_describe_task(rows, 4, false);
    int64_t parts[8 * 8 * 8] = {0};
    hsp_partition partition = {.row_parts = parts, .column_parts = parts};
    assert_fails(other(&task, &partition), HSP_ERROR_UNAVAILABLE,
                 text("has %d-bit integers", loaded_bits()));

    int64_t halo;
    double imbalance;
    assert_ok(matching(&task, &partition));
    assert_ok(hsp_measure_halo(&task, &partition, &halo));
    assert_ok(hsp_measure_imbalance(&task, parts, 4, &imbalance));
    assert_true(halo < plan_rows(rows, 4, "partitioner=block", NULL).halo / 3);
    assert_true(imbalance < 1.05);
    hsp_rows_destroy(rows);
}

TEST(auto_takes_what_works) {
    const bool usable = loaded_bits() == 8 * sizeof(SCOTCH_Num);
    hsp_rows *rows = load(source);
    hsp_partition_task task = hsp_describe_task(rows, 4, false);
    task.serial_edges = 1000;
    hsp_partition partition = {0};
    assert_ok(hsp_choose_partition(&task, &partition));
    if (world.ranks == 1 && is_built("metis")) {
        assert_string_equal(partition.partitioner, "metis");
    } else if (usable) {
        assert_string_equal(partition.partitioner, "ptscotch");
    } else {
        assert_string_equal(partition.partitioner, "block");
        assert_non_null(strstr(partition.reason, "-bit integers"));
    }
    hsp_arena_release(&partition.arena);
    hsp_rows_destroy(rows);
}

TEST_MAIN(cmocka_unit_test(the_build_for_this_width_works_and_the_other_refuses),
          cmocka_unit_test(auto_takes_what_works))
