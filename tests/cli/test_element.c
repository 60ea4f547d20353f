/* The conversion between double and IEEE half, which the command and the library share. */
#include "cli/session/element.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static void known_halves(void **state) {
    (void)state;
    assert_true(hsp_from_half(0x3C00) == 1);
    assert_true(hsp_from_half(0xC100) == -2.5);
    assert_true(hsp_from_half(0x7BFF) == 65504);
    assert_true(hsp_from_half(0x0400) == 0x1p-14);
    assert_true(hsp_from_half(0x0001) == 0x1p-24);
    assert_true(hsp_from_half(0xFC00) == -INFINITY);
    assert_true(isnan(hsp_from_half(0xFFFF)));
    assert_true(isnan(hsp_from_half(hsp_to_half(NAN))));
    assert_int_equal(hsp_to_half(65519.99), 0x7BFF);
    assert_int_equal(hsp_to_half(65520), 0x7C00);
    assert_int_equal(hsp_to_half(-1e300), 0xFC00);
    assert_int_equal(hsp_to_half(1e-300), 0);
}

static void rounds_to_nearest_and_ties_to_even(void **state) {
    (void)state;
    for (uint16_t bits = 0; bits < 0x7BFF; bits++) {
        const double middle = (hsp_from_half(bits) + hsp_from_half(bits + 1)) / 2;
        assert_int_equal(hsp_to_half(hsp_from_half(bits)), bits);
        assert_int_equal(hsp_to_half(-hsp_from_half(bits)), bits | 0x8000);
        assert_int_equal(hsp_to_half(nextafter(middle, 0)), bits);
        assert_int_equal(hsp_to_half(middle), bits + bits % 2);
        assert_int_equal(hsp_to_half(nextafter(middle, INFINITY)), bits + 1);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(known_halves),
                                       cmocka_unit_test(rounds_to_nearest_and_ties_to_even)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
