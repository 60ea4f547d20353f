/* The table of options, and the public calls that need it. */
#include "base/arithmetic.h"
#include "base/option_table.h"
#include "comm/context.h"
#include "comm/entry.h"

#define FIELD(kind, field) .type = HSP_TYPE_##kind, .offset = offsetof(hsp_options, field)
#define CHOICE(field, list) FIELD(CHOICE, field), .choice = (list)
#define INTEGER(field, low, high) FIELD(INTEGER, field), .minimum = #low, .maximum = #high
#define REAL(field, low, high) FIELD(REAL, field), .minimum = #low, .maximum = #high

static const char *switch_name(int index) {
    static const char *const names[] = {"off", "on"};
    return index < HSP_COUNT(names) ? names[index] : NULL;
}

static const char *buffer_name(int index) {
    static const char *const names[] = {"full", "reduced"};
    return index < HSP_COUNT(names) ? names[index] : NULL;
}

static const char *norm_name(int index) {
    static const char *const names[] = {"true", "preconditioned", "natural"};
    return index < HSP_COUNT(names) ? names[index] : NULL;
}

static const char *guess_name(int index) {
    static const char *const names[] = {"zero", "given"};
    return index < HSP_COUNT(names) ? names[index] : NULL;
}

static const char *keep_name(int index) {
    static const char *const names[] = {[HSP_KEEP_BEST] = "best", [HSP_KEEP_LAST] = "last"};
    return index < HSP_COUNT(names) ? names[index] : NULL;
}

static const char *compile_name(int index) {
    static const char *const names[] = {
        [HSP_COMPILE_IN_BACKGROUND] = "background", [HSP_COMPILE_AND_WAIT] = "wait"};
    return index < HSP_COUNT(names) ? names[index] : NULL;
}

static const char *cycle_precision_name(int index) {
    return index == 0 ? "full" : NULL;
}

static const char *reuse_name(int index) {
    static const char *const names[] = {[HSP_REUSE_NONE] = "none", [HSP_REUSE_ALL] = "all"};
    return index < HSP_COUNT(names) ? names[index] : NULL;
}

static const char *smoother_name(int index) {
    static const char *const names[] = {
        [HSP_SMOOTHER_POLYNOMIAL] = "polynomial", [HSP_SMOOTHER_ILU] = "ilu"};
    return index < HSP_COUNT(names) ? names[index] : NULL;
}

static const char *elimination_order_name(int index) {
    static const char *const names[] = {
        [HSP_ORDER_GIVEN] = "given", [HSP_ORDER_COLOURS] = "colours"};
    return index < HSP_COUNT(names) ? names[index] : NULL;
}

static const char *row_order_name(int index) {
    static const char *const names[] = {
        [HSP_ROWS_GIVEN] = "given", [HSP_ROWS_FOR_LOCALITY] = "locality"};
    return index < HSP_COUNT(names) ? names[index] : NULL;
}

static const char *value_order_name(int index) {
    static const char *const names[] = {
        [HSP_VALUES_BY_ROWS] = "rows", [HSP_VALUES_OWN_FIRST] = "own-first"};
    return index < HSP_COUNT(names) ? names[index] : NULL;
}

static const char *bits_name(int index) {
    static const char *const names[] = {[HSP_32_BITS] = "32", [HSP_64_BITS] = "64"};
    return index < HSP_COUNT(names) ? names[index] : NULL;
}

static const hsp_option all[] = {
    {"device", HSP_SCOPE_CONTEXT, CHOICE(device, hsp_device_name), .fallback = "auto",
     .shapes_vectors = true,
     .help = "Where products and solves run. auto takes cuda if every rank has a GPU. strict is "
             "a slow CPU device that exposes missing waits."},
    {"transport", HSP_SCOPE_CONTEXT, CHOICE(transport, hsp_transport_name), .fallback = "auto",
     .help =
         "How halos and sums travel. auto takes nccl if every rank has a GPU of its own, "
         "and peer for the CPU ranks of one node or for ranks that share one GPU under MPS. queued "
         "stands in for nccl on the strict device."},
    {"gpu", HSP_SCOPE_CONTEXT, INTEGER(gpu, 0, 1023), .fallback = "auto", .shapes_vectors = true,
     .by_rank = true,
     .help = "This rank's GPU among those that it sees. auto keeps the one that the program has "
             "chosen, or else deals them to the job's ranks on a node in turn."},
    {"cuda-aware-mpi", HSP_SCOPE_CONTEXT, CHOICE(cuda_aware_mpi, switch_name), .fallback = "auto",
     .help = "Whether MPI takes GPU memory. auto asks it, which only Open MPI and MPICH answer."},
    {"phases", HSP_SCOPE_CONTEXT, CHOICE(phases, switch_name), .fallback = "off",
     .help = "Time the phases of each product and sum, and mark them as NVTX ranges. The host then "
             "waits after each."},
    {"timeout", HSP_SCOPE_CONTEXT, REAL(timeout, 0, 1e9), .fallback = "0",
     .help = "Seconds that a rank waits for another before it gives up. 0 waits for ever. The "
             "command's default is 600."},

    {"partitioner", HSP_SCOPE_PARTITION, CHOICE(partitioner, hsp_partitioner_name),
     .fallback = "auto", .shapes_vectors = true,
     .help = "How rows are dealt to ranks. auto keeps diagonal structure or a small halo, and "
             "otherwise partitions the graph."},
    {"partition-file", HSP_SCOPE_PARTITION, FIELD(PATH, partition_file), .fallback = "",
     .shapes_vectors = true,
     .help = "A saved partition with one part number per row, used in place of a partitioner."},

    {"format", HSP_SCOPE_MATRIX, CHOICE(format, hsp_format_name), .fallback = "auto",
     .help = "How each rank stores its block. auto decides from the block's attributes."},
    {"precision", HSP_SCOPE_MATRIX, CHOICE(precision, hsp_precision_name), .fallback = "f64",
     .shapes_vectors = true, .help = "The type of the matrix's values and of its vectors."},

    {"expected-k", HSP_SCOPE_MATRIX, INTEGER(expected_k, 1, 16777216), .fallback = "1",
     .help = "The columns that most products will have. auto chooses for it, and set-up prepares "
             "for it."},
    {"model", HSP_SCOPE_MATRIX, FIELD(PATH, model), .fallback = "",
     .help = "A file from the selection study, which auto uses in place of its built-in costs."},
    {"clustered-height", HSP_SCOPE_MATRIX, INTEGER(clustered_height, 1, 3), .fallback = "auto",
     .help = "The rows in a group of clustered. auto follows the unknowns of a node."},
    {"cmrs-height", HSP_SCOPE_MATRIX, INTEGER(cmrs_height, 1, 16), .fallback = "auto",
     .help = "The rows in a strip of cmrs."},
    {"cmrs-buffer", HSP_SCOPE_MATRIX, CHOICE(cmrs_buffer, buffer_name), .fallback = "auto",
     .help = "Whether cmrs sums a row in 32 slots, or in 8 with arranged and padded batches."},
    {"cmrs-sort", HSP_SCOPE_MATRIX, CHOICE(cmrs_sort, switch_name), .fallback = "off",
     .help = "Sort each strip of cmrs by column, with the full buffer."},
    {"hyb-fraction", HSP_SCOPE_MATRIX, REAL(hyb_fraction, 0, 1), .fallback = "0.3333333333333333",
     .help = "The share of the rows that must reach an ELL column of hyb."},
    {"hyb-rows", HSP_SCOPE_MATRIX, INTEGER(hyb_rows, 1, 2000000000), .fallback = "4096",
     .help = "The number of rows that must reach an ELL column of hyb."},
    {"crsd-segment", HSP_SCOPE_MATRIX, INTEGER(crsd_segment, 32, 4096), .fallback = "auto",
     .help = "The rows in a segment of crsd, rounded down to a power of two."},
    {"crsd-codelets", HSP_SCOPE_MATRIX, INTEGER(crsd_codelets, 0, 64), .fallback = "8",
     .help = "The most patterns of crsd that get code of their own. 0 compiles nothing."},
    {"crsd-compile", HSP_SCOPE_MATRIX, CHOICE(crsd_compile, compile_name), .fallback = "background",
     .help =
         "Whether set-up waits for that code, so that the first product is as fast as the rest."},
    {"crsd-dump", HSP_SCOPE_MATRIX, FIELD(PATH, crsd_dump), .fallback = "",
     .help = "A file for the CUDA source that crsd generates for the block of rank 0."},
    {"packed-window", HSP_SCOPE_MATRIX, INTEGER(packed_window, 32, 4096), .fallback = "auto",
     .help = "The rows that packed sorts together."},
    {"packed-steps", HSP_SCOPE_MATRIX, INTEGER(packed_steps, 1, 255), .fallback = "auto",
     .help = "The most entries that one lane of packed takes. Longer rows get more lanes."},
    {"packed-batch", HSP_SCOPE_MATRIX, INTEGER(packed_batch, 6, 8), .fallback = "auto",
     .help = "The entries that a lane of packed has in flight: 8, or else 6."},
    {"packed-mirror", HSP_SCOPE_MATRIX, CHOICE(packed_mirror, switch_name), .fallback = "auto",
     .help = "Let packed store one triangle of a symmetric matrix, as blocks of nodes."},
    {"packed-reorder", HSP_SCOPE_MATRIX, CHOICE(packed_reorder, switch_name), .fallback = "auto",
     .help = "Let packed gather x so that its most used elements lie together."},
    {"tiled-nodes", HSP_SCOPE_MATRIX, INTEGER(tiled_nodes, 32, 16384), .fallback = "auto",
     .help = "The most nodes in a tile of tiled."},

    {"index-bits", HSP_SCOPE_CSR, CHOICE(index_bits, bits_name), .fallback = "32", .pinned = true,
     .help = "The size of the integers in the offsets and the columns."},
    {"index-base", HSP_SCOPE_CSR, INTEGER(index_base, 0, 1), .fallback = "0", .pinned = true,
     .help = "What the offsets and the columns count from."},
    {"value-bits", HSP_SCOPE_CSR, CHOICE(value_bits, bits_name), .fallback = "64", .pinned = true,
     .help = "Whether the values are floats or doubles, whatever the matrix's precision."},
    {"value-order", HSP_SCOPE_CSR, CHOICE(value_order, value_order_name), .fallback = "rows",
     .pinned = true,
     .help = "own-first lists the values in the rank's own columns before all others, as if its "
             "diagonal and off-diagonal blocks lay end to end."},

    {"method", HSP_SCOPE_SOLVER, CHOICE(method, hsp_method_name), .fallback = "auto",
     .help = "The Krylov method. auto decides from the matrix, and goes on with another if that "
             "fails."},
    {"precond", HSP_SCOPE_SOLVER, CHOICE(precond, hsp_precond_name), .fallback = "auto",
     .help = "The preconditioner. auto decides from the matrix, and goes on with a stronger one if "
             "that fails or is slow."},
    {"order", HSP_SCOPE_SOLVER, CHOICE(order, row_order_name), .fallback = "auto",
     .shapes_vectors = true, .partitions = true,
     .help = "The order of each rank's rows. A solver applies it unseen, and auto takes locality "
             "where that pays. hsp_rows_partition takes locality too, and then renumbers openly."},
    {"guess", HSP_SCOPE_SOLVER, CHOICE(guess, guess_name), .fallback = "zero", .pinned = true,
     .help = "Whether a solve starts from zero or from the x that it is given."},
    {"keep", HSP_SCOPE_SOLVER, CHOICE(keep, keep_name), .fallback = "best",
     .help = "The x that a failed solve returns: the best that it checked, or the last iterate, as "
             "a smoother wants."},
    {"find-null-space", HSP_SCOPE_SOLVER, CHOICE(find_null_space, switch_name), .fallback = "on",
     .help = "Take the constants for the null space if every row sums to zero and none is given."},
    {"rtol", HSP_SCOPE_SOLVER, REAL(rtol, 0, 1), .fallback = "auto",
     .help = "The residual to reach, relative to the norm of b. auto is 1e-8, or 1e-5 in f32, and "
             "up to 100 times that at the rounding floor."},
    {"atol", HSP_SCOPE_SOLVER, REAL(atol, 0, 1e308), .fallback = "0",
     .help = "A residual norm that is small enough whatever b is."},
    {"dtol", HSP_SCOPE_SOLVER, REAL(dtol, 1, 1e100), .fallback = "1e10",
     .help = "The growth of the residual at which a solve has diverged."},
    {"max-iterations", HSP_SCOPE_SOLVER, INTEGER(max_iterations, 0, 2000000000),
     .fallback = "50000", .help = "The most iterations that a solve may take."},
    {"norm", HSP_SCOPE_SOLVER, CHOICE(norm, norm_name), .fallback = "auto",
     .help = "What the tolerances measure: r, M^-1 r, or the root of r . M^-1 r. auto measures r "
             "both as it is and with the rows scaled to one size. With "
             "preconditioned, bicgstab and gmres precondition on the left."},
    {"restart", HSP_SCOPE_SOLVER, INTEGER(restart, 1, 1000), .fallback = "30",
     .help = "The iterations of gmres and fgmres between restarts."},
    {"block-size", HSP_SCOPE_SOLVER, INTEGER(block_size, 1, 16), .fallback = "auto",
     .help = "The rows in a node, for amg, ilu and point-block-jacobi. auto finds it from the "
             "pattern."},
    {"chebyshev-degree", HSP_SCOPE_SOLVER, INTEGER(chebyshev_degree, 1, 100), .fallback = "2",
     .help = "The products in one application of chebyshev."},
    {"chebyshev-upper", HSP_SCOPE_SOLVER, REAL(chebyshev_upper, 1e-300, 1e300), .fallback = "auto",
     .help = "A bound on the eigenvalues of D^-1 A for chebyshev. auto estimates it."},
    {"chebyshev-lower", HSP_SCOPE_SOLVER, REAL(chebyshev_lower, 1e-300, 1e300), .fallback = "auto",
     .help =
         "The lowest eigenvalue that chebyshev damps. auto follows from the bound and the degree."},
    {"amg-strength", HSP_SCOPE_SOLVER, REAL(amg_strength, 0, 1), .fallback = "auto",
     .help = "The share of a row's heaviest link that makes a link strong. auto is 0.3, or for "
             "blocks 0.15, which is halved on each level."},
    {"amg-degree", HSP_SCOPE_SOLVER, INTEGER(amg_degree, 1, 3), .fallback = "2",
     .help = "The smoother's sweeps before and after each coarse correction."},
    {"amg-precision", HSP_SCOPE_SOLVER, CHOICE(amg_precision, cycle_precision_name),
     .fallback = "auto",
     .help = "full cycles in the matrix's precision. auto cycles in f32 unless that fails."},
    {"amg-reuse", HSP_SCOPE_SOLVER, CHOICE(amg_reuse, reuse_name), .fallback = "auto",
     .help = "What new values keep of the hierarchy. auto keeps its patterns until they go stale."},
    {"amg-smoother", HSP_SCOPE_SOLVER, CHOICE(amg_smoother, smoother_name),
     .fallback = "polynomial",
     .help = "The smoother of the finest level. The others have a polynomial."},
    {"ilu-order", HSP_SCOPE_SOLVER, CHOICE(ilu_order, elimination_order_name), .fallback = "auto",
     .help =
         "The order of elimination. auto takes colours on a GPU if the given one is too serial."},
    {"ilu-overlap", HSP_SCOPE_SOLVER, INTEGER(ilu_overlap, 0, 1), .fallback = "auto",
     .help =
         "The layers of other ranks' rows that a rank factorises with its own. auto is 0 if the "
         "matrix may be definite, and else 1."},
    {"history", HSP_SCOPE_SOLVER, CHOICE(history, switch_name), .fallback = "off",
     .help = "Keep the residual norm of each of the first million iterations."},
    {"graphs", HSP_SCOPE_SOLVER, CHOICE(graphs, switch_name), .fallback = "on",
     .help = "Replay chunks of iterations as CUDA graphs, where the transport allows it."},
};

static const hsp_option_table table = {all, HSP_COUNT(all)};
_Static_assert(HSP_COUNT(all) <= 64, "hsp_options.pinned has a bit for each");

hsp_status hsp_context_create(MPI_Comm comm, const char *options, hsp_context **context) {
    HSP_ENTER(context);
    return hsp_context_open(comm, &table, options, context);
}

/* MPI converts no handle outside its lifetime. */
hsp_status hsp_context_create_fortran(MPI_Fint comm, const char *options, hsp_context **context) {
    return hsp_context_create(hsp_mpi_is_running() ? MPI_Comm_f2c(comm) : MPI_COMM_NULL, options,
                              context);
}

hsp_status hsp_options_check(const char *options) {
    hsp_options parsed = {.table = &table};
    return hsp_options_parse(&parsed, HSP_SCOPE_CONTEXT, options);
}

const char *hsp_option_describe(int option, hsp_option_field field) {
    static const char *const types[] = {"choice", "integer", "real", "path"};
    if (option < 0 || option >= table.count || (unsigned)field > HSP_OPTION_MAXIMUM) {
        return NULL;
    }
    const hsp_option *entry = &all[option];
    const char *const fields[] = {
        [HSP_OPTION_NAME] = entry->name,        [HSP_OPTION_SCOPE] = hsp_scope_name(entry->scope),
        [HSP_OPTION_TYPE] = types[entry->type], [HSP_OPTION_DEFAULT] = entry->fallback,
        [HSP_OPTION_HELP] = entry->help,        [HSP_OPTION_MINIMUM] = entry->minimum,
        [HSP_OPTION_MAXIMUM] = entry->maximum,
    };
    return fields[field] ? fields[field] : "";
}

const char *hsp_option_choice(int option, int choice) {
    if (option < 0 || option >= table.count || choice < 0) {
        return NULL;
    }
    const hsp_option *entry = &all[option];
    if (entry->type != HSP_TYPE_CHOICE) {
        return NULL;
    }
    const int index = choice - hsp_option_takes_auto(entry);
    return index == HSP_AUTO ? "auto" : entry->choice(index);
}
