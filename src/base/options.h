/* Options: "key=value" text, parsed into one plain struct by the table in api/options.c. */
#ifndef HSP_BASE_OPTIONS_H
#define HSP_BASE_OPTIONS_H

#include "base/status.h"

#include <stdbool.h>

/* The choice "auto", or a number left to the library. */
enum {
    HSP_AUTO = -1
};

enum {
    HSP_PATH_SIZE = 4096
};

enum {
    HSP_KEEP_BEST,
    HSP_KEEP_LAST
};

enum {
    HSP_COMPILE_IN_BACKGROUND,
    HSP_COMPILE_AND_WAIT
};

enum {
    HSP_REUSE_NONE,
    HSP_REUSE_ALL
};

enum {
    HSP_SMOOTHER_POLYNOMIAL,
    HSP_SMOOTHER_ILU
};

enum {
    HSP_ORDER_GIVEN,
    HSP_ORDER_COLOURS
};

enum {
    HSP_ROWS_GIVEN,
    HSP_ROWS_FOR_LOCALITY
};

enum {
    HSP_32_BITS,
    HSP_64_BITS
};

enum {
    HSP_VALUES_BY_ROWS,
    HSP_VALUES_OWN_FIRST
};

typedef enum hsp_scope {
    HSP_SCOPE_CONTEXT, /* takes every option, as a default for its handles */
    HSP_SCOPE_PARTITION,
    HSP_SCOPE_MATRIX,
    HSP_SCOPE_SOLVER,
    HSP_SCOPE_CSR /* takes those of a matrix too */
} hsp_scope;

/* A choice is held as its index in the list that it comes from. */
typedef struct hsp_options {
    const struct hsp_option_table *table;

    int device;
    int transport;
    int gpu;
    int cuda_aware_mpi;
    int phases;
    double timeout;

    int partitioner;
    char partition_file[HSP_PATH_SIZE];

    int format;
    int precision;
    int expected_k;
    char model[HSP_PATH_SIZE];
    int clustered_height;
    int cmrs_height;
    int cmrs_buffer;
    int cmrs_sort;
    double hyb_fraction;
    int hyb_rows;
    int crsd_segment;
    int crsd_codelets;
    int crsd_compile;
    char crsd_dump[HSP_PATH_SIZE];
    int packed_window;
    int packed_steps;
    int packed_batch;
    int packed_mirror;
    int packed_reorder;
    int tiled_nodes;

    int index_bits;
    int index_base;
    int value_bits;
    int value_order;

    int method;
    int precond;
    int order;
    int guess;
    int keep;
    int find_null_space;
    int max_iterations;
    int graphs;
    int norm;
    int restart;
    int history;
    int block_size;
    int chebyshev_degree;
    double chebyshev_lower;
    double chebyshev_upper;
    double amg_strength;
    int amg_degree;
    int amg_precision;
    int amg_reuse;
    int amg_smoother;
    int ilu_order;
    int ilu_overlap;
    double rtol;
    double atol;
    double dtol;

    uint64_t pinned; /* a bit per option, in the table's order, that HSP_OPTIONS leaves alone */
} hsp_options;

void hsp_options_default(hsp_options *options, const struct hsp_option_table *table);

/* Applies text (which may be NULL) and then HSP_OPTIONS on top of what options holds. */
hsp_status hsp_options_parse(hsp_options *options, hsp_scope scope, const char *text);

/* Equal for equal options, so that ranks can compare theirs. */
uint64_t hsp_options_digest(const hsp_options *options);

/* The lists that choices come from, each defined beside its interface. NULL past the end. */
const char *hsp_device_name(int index);
const char *hsp_transport_name(int index);
const char *hsp_partitioner_name(int index);
const char *hsp_format_name(int index);
const char *hsp_precision_name(int index);
const char *hsp_method_name(int index);
const char *hsp_precond_name(int index);

#endif
