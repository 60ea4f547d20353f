#include "format/select.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum {
    /* Below this many entries, codelets would gain less in 100,000 products than they cost. */
    WORTH_COMPILING = 500000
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
    entry->options.crsd_compile = c->timed ? HSP_COMPILE_AND_WAIT : entry->options.crsd_compile;
    source.competes = !c->timed;
    const bool may_well_lose =
        c->winner->plan.format != NULL ||
        (source.has_locality && variant->format->needs != HSP_NEEDS_LOCALITY);
    source.may_estimate = !c->timed && may_well_lose;
    HSP_TRY(hsp_options_parse(&entry->options, HSP_SCOPE_MATRIX, variant->options));
    const hsp_status status = hsp_format_plan(variant->format, &source, &entry->plan);
    if (status != HSP_OK) {
        return status == HSP_ERROR_DECLINED || status == HSP_ERROR_UNAVAILABLE ? HSP_OK : status;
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

/* Whether auto can leave a format out without planning it. */
static bool is_hopeless(const hsp_format *format, const hsp_source *source) {
    const bool slight = source->device->ops->gpu && source->csr.entries < WORTH_COMPILING;
    return (format->compiles && slight) ||
           (format->needs == HSP_NEEDS_DIAGONALS && source->has_locality);
}

static hsp_status hold_contest(const hsp_source *source, const hsp_model *model, bool timed,
                               hsp_choice *choice) {
    contest c = {source, choice, timed, INFINITY, ""};
    for (int i = 0; i < model->count; i++) {
        if (!timed && is_hopeless(model->variants[i].format, source)) {
            continue;
        }
        hsp_choice entry = {0};
        const hsp_status status = enter(&c, &model->variants[i], &entry);
        hsp_plan_release(&entry.plan);
        HSP_TRY(status);
    }
    if (choice->plan.format == NULL) {
        snprintf(choice->reason, sizeof choice->reason, "no variant of the model takes this block");
        return hsp_format_plan(hsp_plain_format(source), source, &choice->plan);
    }
    snprintf(choice->reason, sizeof choice->reason, "the least %s microseconds per product: %s",
             timed ? "measured" : "predicted", c.field);
    if (!choice->plan.estimated) {
        return HSP_OK;
    }
    hsp_source whole = *source;
    whole.options = &choice->options;
    hsp_plan_release(&choice->plan);
    const hsp_status status = hsp_format_plan(choice->plan.format, &whole, &choice->plan);
    if (status != HSP_ERROR_DECLINED) {
        return status;
    }
    snprintf(choice->reason, sizeof choice->reason, "%.400s", hsp_last_error());
    hsp_plan_release(&choice->plan);
    return hsp_format_plan(hsp_plain_format(source), source, &choice->plan);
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
                     : hsp_choose_for_columns(source, choice);
    }
    hsp_model model;
    HSP_TRY(hsp_load_model(source, &model));
    return hold_contest(source, &model, timed, choice);
}

hsp_status hsp_select_format(const hsp_source *source, hsp_choice *choice) {
    *choice = (hsp_choice){.options = *source->options};
    const int asked = source->options->format;
    if (source->csr.entries == 0) {
        snprintf(choice->reason, sizeof choice->reason, "the block has no entries to store");
        return hsp_format_plan(hsp_plain_format(source), source, &choice->plan);
    }
    if (asked == HSP_AUTO || hsp_format_at(asked) == NULL) {
        return choose(source, asked != HSP_AUTO, choice);
    }
    snprintf(choice->reason, sizeof choice->reason, "it was asked for");
    return hsp_format_plan(hsp_format_at(asked), source, &choice->plan);
}
