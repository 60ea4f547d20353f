/* A loop is a function of one item, written once in the common subset of C and CUDA, with a struct
 * of named arguments:
 *
 *     typedef struct { const double *sizes; double *weights; } weigh_arguments;
 *     HSP_LOOP(weigh) { p->weights[item] = 1 / p->sizes[item]; }
 *
 *     HSP_FOR(device, weigh, rows, .sizes = sizes, .weights = weights);
 *
 * One OpenMP loop and one CUDA kernel run them all, in no fixed order. So an item writes only its
 * own outputs, or uses the integer atomics of common.h, whose result does not depend on order.
 *
 * Several lanes may share an item, as lanes.h describes.
 *
 * An item of a chained loop may also use what earlier items have found. Those publish a word, which
 * is 0 until then, and it awaits that word. The CPU takes such items one by one. A GPU starts them
 * in order, so each item that is awaited is already running. */
#ifndef HSP_LOOPS_LOOP_H
#define HSP_LOOPS_LOOP_H

#include <stdbool.h>
#include <stdint.h>

#define HSP_LOOPS(X) HSP_CHAINED_LOOPS(X) HSP_TUNED_LOOPS(X) HSP_LANE_LOOPS(X) HSP_PLAIN_LOOPS(X)

#define HSP_CHAINED_LOOPS(X)                                                                       \
    /* ilu/ */                                                                                     \
    X(join_fronts)                                                                                 \
    X(eliminate_nodes)                                                                             \
    X(substitute_forward)                                                                          \
    X(substitute_backward)

/* CUDA runs a kernel of its own for each, named hsp_cuda_NAME. */
#define HSP_TUNED_LOOPS(X)                                                                         \
    X(list_columns)                                                                                \
    X(multiply_rows)

#define HSP_LANE_LOOPS(X)                                                                          \
    /* amg/aggregates.h */                                                                         \
    X(draw_keys)                                                                                   \
    X(spread_keys)                                                                                 \
    X(elect_roots)                                                                                 \
    X(join_aggregates)                                                                             \
    /* amg/coarsest.h */                                                                           \
    X(exchange_pivot)                                                                              \
    X(apply_inverse)                                                                               \
    /* amg/filter.h */                                                                             \
    X(flag_large_entries)                                                                          \
    X(count_kept)                                                                                  \
    X(list_kept)                                                                                   \
    X(lump_scalars)                                                                                \
    /* amg/links.h */                                                                              \
    X(weigh_blocks)                                                                                \
    X(add_mirrors)                                                                                 \
    X(find_link_peaks)                                                                             \
    X(flag_links)                                                                                  \
    X(count_changes)                                                                               \
    /* amg/prolongator.h */                                                                        \
    X(smooth_scalars)                                                                              \
    X(smooth_blocks)                                                                               \
    /* amg/rows.h */                                                                               \
    X(survey_nodes)                                                                                \
    X(restrict_references)                                                                         \
    /* amg/slabs.h */                                                                              \
    X(pick_from_slab)                                                                              \
    /* amg/tentative.h */                                                                          \
    X(cut_modes)                                                                                   \
    /* assembly.h */                                                                               \
    X(read_columns)                                                                                \
    /* crsd.h */                                                                                   \
    X(place_diagonals)                                                                             \
    /* cuts.h */                                                                                   \
    X(cut_spans)                                                                                   \
    /* locality.h */                                                                               \
    X(grow_clusters)                                                                               \
    X(choose_partners)                                                                             \
    X(key_cluster_links)                                                                           \
    X(sample_cluster_links)                                                                        \
    X(key_children)                                                                                \
    /* node_graph.h */                                                                             \
    X(list_node_links)                                                                             \
    /* offsets.h */                                                                                \
    X(propose_offsets)                                                                             \
    /* packed_encode.h */                                                                          \
    X(encode_slices)                                                                               \
    /* packed_slices.h */                                                                          \
    X(try_window_widths)                                                                           \
    X(arrange_windows)                                                                             \
    X(draft_slices)                                                                                \
    /* packed_values.h */                                                                          \
    X(inspect_slices)                                                                              \
    X(size_slices)                                                                                 \
    /* permute.h */                                                                                \
    X(renumber_rows)                                                                               \
    X(carry_values)                                                                                \
    /* rows.h */                                                                                   \
    X(row_sizes)                                                                                   \
    X(exact_residual)                                                                              \
    /* shard.h */                                                                                  \
    X(merge_parts)                                                                                 \
    X(merge_values)                                                                                \
    X(divide_pattern)                                                                              \
    X(divide_values)                                                                               \
    /* shard_transpose.h */                                                                        \
    X(mark_leaving_entries)                                                                        \
    X(transpose_blocks)                                                                            \
    /* structure.h */                                                                              \
    X(check_symmetry)                                                                              \
    /* tiled/classify.h */                                                                         \
    X(classify_links)                                                                              \
    X(key_outer_links)                                                                             \
    /* tiled/deal.h */                                                                             \
    X(place_links)                                                                                 \
    X(slot_block_entries)                                                                          \
    /* traits.h */                                                                                 \
    X(survey_traits)

#define HSP_PLAIN_LOOPS(X)                                                                         \
    /* amg/aggregates.h */                                                                         \
    X(mark_roots)                                                                                  \
    X(label_roots)                                                                                 \
    /* amg/coarsest.h */                                                                           \
    X(find_scales)                                                                                 \
    X(fill_tableau)                                                                                \
    X(read_inverse)                                                                                \
    /* amg/rows.h */                                                                               \
    X(fill_noise)                                                                                  \
    X(invert_rows)                                                                                 \
    /* amg/slabs.h */                                                                              \
    X(read_cuts)                                                                                   \
    X(find_reaches)                                                                                \
    /* amg/tentative.h */                                                                          \
    X(make_rigid_modes)                                                                            \
    X(count_labels)                                                                                \
    X(list_aggregates)                                                                             \
    X(factor_grams)                                                                                \
    X(orthonormalize_modes)                                                                        \
    /* arrays.h */                                                                                 \
    X(fill_reals)                                                                                  \
    X(write_bytes)                                                                                 \
    X(gather_indices)                                                                              \
    X(gather_items)                                                                                \
    X(fill_multiples)                                                                              \
    X(list_row_lengths)                                                                            \
    X(list_entries_of_rows)                                                                        \
    X(expand_rows)                                                                                 \
    /* assembly.h */                                                                               \
    X(read_offsets)                                                                                \
    X(list_remote_columns)                                                                         \
    X(mark_distinct_keys)                                                                          \
    X(list_distinct_keys)                                                                          \
    X(number_ghosts)                                                                               \
    X(key_columns)                                                                                 \
    X(mark_duplicates)                                                                             \
    X(merge_duplicates)                                                                            \
    X(assemble_values)                                                                             \
    /* crsd.h */                                                                                   \
    X(read_probes)                                                                                 \
    X(survey_offsets)                                                                              \
    X(choose_offsets)                                                                              \
    X(mark_scatter_points)                                                                         \
    X(mark_segment_runs)                                                                           \
    X(list_run_offsets)                                                                            \
    /* cuts.h */                                                                                   \
    X(find_first_pieces)                                                                           \
    /* diagonal.h */                                                                               \
    X(survey_diagonal)                                                                             \
    X(invert_diagonal)                                                                             \
    X(find_blocks)                                                                                 \
    X(invert_blocks)                                                                               \
    X(apply_blocks)                                                                                \
    /* ilu/order.h */                                                                              \
    X(match_columns)                                                                               \
    X(mark_one_way_entries)                                                                        \
    X(key_one_way_entries)                                                                         \
    X(place_nodes)                                                                                 \
    X(list_triangle)                                                                               \
    X(unpack_triangle)                                                                             \
    /* locality.h */                                                                               \
    X(merge_partners)                                                                              \
    X(mark_leaders)                                                                                \
    X(number_clusters)                                                                             \
    X(unpack_cluster_links)                                                                        \
    X(weigh_cluster_links)                                                                         \
    X(place_by_keys)                                                                               \
    /* numbering.h */                                                                              \
    X(mark_foreign_indices)                                                                        \
    X(globalize_indices)                                                                           \
    X(localize_indices)                                                                            \
    X(renumber_indices)                                                                            \
    /* offsets.h */                                                                                \
    X(count_offsets)                                                                               \
    /* packed_prepare.h */                                                                         \
    X(size_panels)                                                                                 \
    X(place_panels)                                                                                \
    X(sample_uses)                                                                                 \
    X(find_most_uses)                                                                              \
    X(mark_used_columns)                                                                           \
    X(key_uses)                                                                                    \
    X(order_columns)                                                                               \
    /* packed_write.h */                                                                           \
    X(write_slices)                                                                                \
    /* permute.h */                                                                                \
    X(measure_placed_rows)                                                                         \
    X(carry_table)                                                                                 \
    /* range.h */                                                                                  \
    X(find_peaks)                                                                                  \
    X(raise_peaks)                                                                                 \
    X(find_unfit_values)                                                                           \
    /* rows.h */                                                                                   \
    X(row_weights)                                                                                 \
    /* shard.h */                                                                                  \
    X(read_entries)                                                                                \
    X(count_own_entries)                                                                           \
    /* shard_transpose.h */                                                                        \
    X(key_entries)                                                                                 \
    X(find_row_starts)                                                                             \
    X(transpose_pattern)                                                                           \
    /* structure.h */                                                                              \
    X(measure_rows)                                                                                \
    X(sample_nodes)                                                                                \
    X(sample_gathers)                                                                              \
    X(mark_new_patterns)                                                                           \
    X(count_repeats)                                                                               \
    X(mark_nodes)                                                                                  \
    /* subset.h */                                                                                 \
    X(count_members)                                                                               \
    X(list_members)                                                                                \
    X(mark_rows_with_members)                                                                      \
    X(offsets_of_members)                                                                          \
    X(offsets_of_others)                                                                           \
    X(split_columns)                                                                               \
    X(split_values)                                                                                \
    /* tiled/classify.h */                                                                         \
    X(count_stored_links)                                                                          \
    X(measure_tiles)                                                                               \
    /* tiled/cut.h */                                                                              \
    X(start_tiles)                                                                                 \
    X(count_tiles)                                                                                 \
    X(list_tiles)                                                                                  \
    X(find_stretch_nodes)                                                                          \
    /* tiled/deal.h */                                                                             \
    X(keep_tiles)                                                                                  \
    X(list_outer_nodes)                                                                            \
    X(start_threads)                                                                               \
    X(open_nodes)                                                                                  \
    /* tiled/pad.h */                                                                              \
    X(pad_nodes)                                                                                   \
    /* tiled/sample.h */                                                                           \
    X(sample_links)                                                                                \
    /* traits.h */                                                                                 \
    X(solve_lone_rows)                                                                             \
    X(invert_diagonal_sizes)                                                                       \
    X(fill_hollow_rows)                                                                            \
    /* transpose.h */                                                                              \
    X(list_local_entries)                                                                          \
    X(list_received_entries)                                                                       \
    X(offsets_from_keys)                                                                           \
    X(transpose_columns)                                                                           \
    X(transpose_values)                                                                            \
    /* vectors.h */                                                                                \
    X(narrow_vector)                                                                               \
    X(narrow_and_sweep)                                                                            \
    X(widen_vector)                                                                                \
    X(shift_columns)                                                                               \
    X(survey_reals)

typedef enum hsp_loop {
#define HSP_LOOP_CONSTANT(name) HSP_LOOP_##name,
    HSP_LOOPS(HSP_LOOP_CONSTANT)
#undef HSP_LOOP_CONSTANT
} hsp_loop;

static inline bool hsp_is_chained(hsp_loop loop) {
#define HSP_IS_LOOP(name) loop == HSP_LOOP_##name ||
    return HSP_CHAINED_LOOPS(HSP_IS_LOOP) false;
#undef HSP_IS_LOOP
}

typedef struct hsp_lanes {
    int own;
    int count; /* a power of two */
} hsp_lanes;

typedef struct hsp_loop_call {
    hsp_loop loop;
    int32_t length; /* of a typical item, in the steps that its lanes share */
    bool large;     /* each item takes hundreds of steps */
    bool shuffled;  /* on the CPU: run the items one by one, in a scattered order */
    int64_t items;
    uint64_t arguments[28]; /* the bytes of the loop's struct */
} hsp_loop_call;

#endif
