/* Which GPUs, toolkits and drivers get launches that overlap. */
#include "kernels/cuda/runtime/overlap.h"
#include "support/harness.h"

static void hopper_and_later_overlap_from_cuda_12_3(void **state) {
    (void)state;
    assert_true(hsp_launches_may_overlap(90, 12030, 12030));
    assert_true(hsp_launches_may_overlap(120, 13000, 13010));
    assert_false(hsp_launches_may_overlap(89, 13000, 13000));
}

static void cuda_12_2_never_overlaps(void **state) {
    (void)state;
    assert_false(hsp_launches_may_overlap(90, 12020, 13000));
    assert_false(hsp_launches_may_overlap(90, 12060, 12020));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(hopper_and_later_overlap_from_cuda_12_3),
        cmocka_unit_test(cuda_12_2_never_overlaps),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
