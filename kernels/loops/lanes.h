/* An item of some loops is shared by *lanes*, which take its entries in turns:
 *
 *     HSP_LANE_LOOP(sum_rows) {
 *         double sum = 0;
 *         HSP_EACH_ENTRY(entry, &p->a, item) {
 *             sum += p->a.values[entry];
 *         }
 *         p->sums[item] = lanes_sum(lanes, sum);
 *     }
 *
 * On a GPU they are 1 to 32 neighbouring threads, so that their loads and stores coalesce. The CPU
 * has one, and all of this then costs nothing.
 *
 * All lanes of an item must call each function below together, and all get its result. They may
 * all store that. The last bits of a sum depend on the number of lanes. */
#ifndef HSP_LOOPS_LANES_H
#define HSP_LOOPS_LANES_H

#include "kernels/loops/common.h"

#define HSP_LANE_LOOP(name)                                                                        \
    HSP_LOOP_FUNCTION void name##_loop(const name##_arguments *p, int64_t item, hsp_lanes lanes)

/* This lane's share of the numbers in [first, end). */
// NOLINTBEGIN(bugprone-macro-parentheses): the macro declares `index`.
#define HSP_EACH(index, first, end)                                                                \
    for (int64_t index = (int64_t)(first) + lanes.own, index##_end = (end); index < index##_end;   \
         index += lanes.count)
// NOLINTEND(bugprone-macro-parentheses)
#define HSP_EACH_ENTRY(entry, csr, row)                                                            \
    HSP_EACH(entry, (csr)->offsets[row], (csr)->offsets[(row) + 1])

HSP_LOOP_FUNCTION hsp_lanes lone_lane(void) {
    const hsp_lanes one = {0, 1};
    return one;
}

HSP_LOOP_FUNCTION double lanes_other_real(hsp_lanes lanes, double value, int distance) {
    return hsp_value_of(lanes_other(lanes, hsp_key_of(value), distance));
}

HSP_LOOP_FUNCTION double lanes_sum(hsp_lanes lanes, double value) {
    for (int distance = 1; distance < lanes.count; distance *= 2) {
        value += lanes_other_real(lanes, value, distance);
    }
    return value;
}

HSP_LOOP_FUNCTION int64_t lanes_total(hsp_lanes lanes, int64_t count) {
    for (int distance = 1; distance < lanes.count; distance *= 2) {
        count += (int64_t)lanes_other(lanes, count, distance);
    }
    return count;
}

/* Adds all counts to *total, and returns what it was with those of the lanes before this one. */
HSP_LOOP_FUNCTION int64_t lanes_scan(hsp_lanes lanes, int64_t count, int64_t *total) {
    int64_t before = *total;
    for (int distance = 1; distance < lanes.count; distance *= 2) {
        const int64_t others = (int64_t)lanes_other(lanes, count, distance);
        before += lanes.own & distance ? others : 0;
        count += others;
    }
    *total += count;
    return before;
}

HSP_LOOP_FUNCTION uint64_t lanes_greatest(hsp_lanes lanes, uint64_t key) {
    for (int distance = 1; distance < lanes.count; distance *= 2) {
        const uint64_t other = lanes_other(lanes, key, distance);
        key = HSP_MAX(key, other);
    }
    return key;
}

HSP_LOOP_FUNCTION int64_t lanes_highest(hsp_lanes lanes, int64_t number) {
    const uint64_t sign = UINT64_C(1) << 63;
    return (int64_t)(lanes_greatest(lanes, (uint64_t)number ^ sign) ^ sign);
}

HSP_LOOP_FUNCTION int64_t lanes_lowest(hsp_lanes lanes, int64_t number) {
    return -lanes_highest(lanes, -number);
}

/* Of numbers that are not negative. */
HSP_LOOP_FUNCTION double lanes_largest(hsp_lanes lanes, double size) {
    return hsp_value_of(lanes_greatest(lanes, hsp_key_of(size)));
}

HSP_LOOP_FUNCTION uint64_t lanes_union(hsp_lanes lanes, uint64_t bits) {
    for (int distance = 1; distance < lanes.count; distance *= 2) {
        bits |= lanes_other(lanes, bits, distance);
    }
    return bits;
}

HSP_LOOP_FUNCTION bool lanes_any(hsp_lanes lanes, bool condition) {
    return lanes_vote(lanes, condition) != 0;
}

/* Deals the places from *next on to the lanes that want one, in their order. */
HSP_LOOP_FUNCTION int32_t lanes_claim(hsp_lanes lanes, bool wanted, int32_t *next) {
    const uint32_t claims = lanes_vote(lanes, wanted);
    const int32_t place = *next + count_bits(claims & ((1U << lanes.own) - 1));
    *next += lanes.count == 1 ? (int32_t)claims : count_bits(claims);
    return place;
}

#endif
