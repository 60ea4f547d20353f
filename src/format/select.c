#include "format/select.h"

#include "format/attributes.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum {
    /* Below this many entries, compiling codelets would take longer than 100,000 products gain. */
    WORTH_COMPILING = 500000,
    /* One thread adds up the pieces of a row of clustered. */
    LONGEST_CLUSTERED = 1 << 14
};

typedef struct contest {
    const hsp_source *source;
    hsp_choice *winner;
    bool timed;
    double best; /* microseconds */
    char field[HSP_REASON_SIZE - 64];
} contest;

static void note(contest *c, const char *name, const char *options, double time) {
    const size_t used = strlen(c->field);
    snprintf(c->field + used, sizeof c->field - used, "%s%s%s%s %.1f", used > 0 ? ", " : "", name,
             *options ? " " : "", options, time);
}

/* A variant that declines the block is passed over. */
static hsp_status enter(contest *c, const hsp_variant *variant, hsp_choice *entry) {
    hsp_source source = *c->source;
    entry->options = *source.options;
    source.options = &entry->options;
    HSP_TRY(hsp_options_parse(&entry->options, HSP_SCOPE_MATRIX, variant->options));
    const hsp_status status = hsp_format_plan(variant->format, &source, &entry->plan);
    if (status != HSP_OK) {
        return status == HSP_ERROR_DECLINED || status == HSP_ERROR_UNAVAILABLE ? HSP_OK : status;
    }
    /* Diagonals with so many gaps are the model's weak spot, and packed does as well on them. */
    if (variant->format == &hsp_crsd_format && !c->timed &&
        2 * entry->plan.padding > hsp_csr_entries(&source.csr)) {
        return HSP_OK;
    }
    double time = hsp_predict(variant, hsp_plan_features(&source, &entry->plan));
    if (c->timed) {
        HSP_TRY(hsp_time_plan(&source, &entry->plan, &time));
        time *= 1e6;
    }
    note(c, variant->format->name, variant->options, time);
    if (time < c->best) {
        const hsp_plan beaten = c->winner->plan;
        *c->winner = *entry;
        entry->plan = beaten;
        c->best = time;
    }
    return HSP_OK;
}

static hsp_status hold_contest(const hsp_source *source, const hsp_model *model, bool timed,
                               hsp_choice *choice) {
    contest c = {source, choice, timed, INFINITY, ""};
    const bool slight = source->device->ops->gpu && hsp_csr_entries(&source->csr) < WORTH_COMPILING;
    for (int i = 0; i < model->count; i++) {
        if (model->variants[i].format == &hsp_crsd_format && slight && !timed) {
            continue;
        }
        hsp_choice entry = {0};
        const hsp_status status = enter(&c, &model->variants[i], &entry);
        hsp_arena_release(&entry.plan.arena);
        HSP_TRY(status);
    }
    if (choice->plan.format == NULL) {
        snprintf(choice->reason, sizeof choice->reason, "no variant of the model takes this block");
        return hsp_format_plan(hsp_plain_format(source), source, &choice->plan);
    }
    snprintf(choice->reason, sizeof choice->reason, "the least %s microseconds per product: %s",
             timed ? "measured" : "predicted", c.field);
    return HSP_OK;
}

/* Keeps the plan if it was made and is `wanted`. */
static hsp_status settle(hsp_status planned, bool wanted, const char *reason, hsp_choice *choice) {
    if (planned == HSP_OK && wanted) {
        snprintf(choice->reason, sizeof choice->reason, "%s", reason);
        return HSP_OK;
    }
    hsp_arena_release(&choice->plan.arena);
    choice->plan.format = NULL;
    return planned == HSP_ERROR_DECLINED || planned == HSP_ERROR_UNAVAILABLE ? HSP_OK : planned;
}

/* For a block that comes from the GPU's memory, not from its cache. */
static hsp_status choose_for_large(const hsp_source *source, hsp_choice *choice) {
    const hsp_attributes attributes = hsp_measure_attributes(&source->csr);
    const size_t row_bytes = source->options->expected_k * hsp_element_size(source->precision);
    const bool nodes = hsp_mean_node_size(&source->csr) >= 2.5;
    hsp_plan *plan = &choice->plan;
    if (!nodes && (row_bytes == 16 || (row_bytes <= 32 && attributes.mean_row < 16))) {
        const hsp_status status = hsp_format_plan(&hsp_crsd_format, source, plan);
        HSP_TRY(settle(status, plan->extra_launches == 0,
                       "with few columns, its smaller storage decides", choice));
    }
    /* With long rows of X, csr-binned reads A less often, and shares X among a node's rows too. */
    const bool wide = row_bytes > (nodes && source->precision == HSP_F64 ? 128 : 256);
    if (plan->format != NULL || (wide && nodes) ||
        hsp_is_scattered(attributes, source->device->cache_bytes) || attributes.mean_row > 128 ||
        attributes.longest_row > LONGEST_CLUSTERED) {
        return HSP_OK;
    }
    const hsp_status status = hsp_format_plan(&hsp_clustered_format, source, plan);
    return settle(status, hsp_csr_entries(&source->csr) >= (wide ? 3 : 2) * plan->fetches,
                  "its rows form clusters that share rows of X", choice);
}

/* The advice of the sparsity study. With many columns the traffic of X decides, not that of A. */
static hsp_status choose_for_columns(const hsp_source *source, hsp_choice *choice) {
    const hsp_csr *csr = &source->csr;
    const int k = source->options->expected_k;
    hsp_plan *plan = &choice->plan;
    const double density = hsp_csr_entries(csr) / ((double)csr->rows * csr->width);
    if (source->precision == HSP_F16 && k >= 32 && density >= 0.1) {
        HSP_TRY(settle(hsp_format_plan(&hsp_two_four_format, source, plan), true,
                       "the pattern is 2:4 and dense enough for the tensor cores", choice));
    }
    if (source->precision != HSP_F16 && source->device->ops->gpu &&
        hsp_csr_bytes(csr, sizeof(float)) > source->device->cache_bytes) {
        HSP_TRY(choose_for_large(source, choice));
    }
    if (plan->format == NULL) {
        return settle(hsp_format_plan(&hsp_csr_binned_format, source, plan), true,
                      k > 1 ? "it is the fastest for several columns" : "it takes any f16 matrix",
                      choice);
    }
    return HSP_OK;
}

/* The cost model is for one column, so tune times those formats that have a kernel for several. */
static hsp_status choose(const hsp_source *source, bool timed, hsp_choice *choice) {
    static const hsp_model for_columns = {5,
                                          {{.format = &hsp_csr_binned_format},
                                           {.format = &hsp_clustered_format},
                                           {.format = &hsp_crsd_format},
                                           {.format = &hsp_packed_format},
                                           {.format = &hsp_two_four_format}}};
    if (source->options->expected_k > 1 || source->precision == HSP_F16) {
        return timed ? hold_contest(source, &for_columns, true, choice)
                     : choose_for_columns(source, choice);
    }
    hsp_model model;
    HSP_TRY(hsp_load_model(source, &model));
    return hold_contest(source, &model, timed, choice);
}

hsp_status hsp_select_format(const hsp_source *source, hsp_choice *choice) {
    *choice = (hsp_choice){.options = *source->options};
    const int asked = source->options->format;
    if (hsp_csr_entries(&source->csr) == 0) {
        snprintf(choice->reason, sizeof choice->reason, "the block has no entries to store");
        return hsp_format_plan(hsp_plain_format(source), source, &choice->plan);
    }
    if (asked == HSP_AUTO || hsp_format_at(asked) == NULL) {
        return choose(source, asked != HSP_AUTO, choice);
    }
    snprintf(choice->reason, sizeof choice->reason, "it was asked for");
    return hsp_format_plan(hsp_format_at(asked), source, &choice->plan);
}
