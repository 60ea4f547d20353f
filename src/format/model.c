#include "format/model.h"

#include "base/arithmetic.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

enum {
    MODEL_VERSION = 1,
    LARGEST_FILE = 1 << 16,
    CPU_CACHE_BYTES = 16 << 20 /* a typical share, so that every host makes the same choice */
};

static const char *const names[HSP_FEATURES] = {"launches", "bytes",   "positions",
                                                "rows",     "gathers", "detours"};

/* Fitted by the selection study on an H100. tiled's are then fitted to choose best beside them. */
static const hsp_model gpu_model = {
    4,
    {{&hsp_crsd_format, "", {3.838, 3.258e-07, 5.183e-09, 5.27e-07, 6.81e-08, 3.675e-06}},
     {&hsp_packed_format, "", {3.836, 3.037e-07, 8.451e-08, 6.226e-07, 3.518e-06, 4.153e-07}},
     {&hsp_tiled_format, "", {4, 2.96e-07, 2.95e-07, 1.3e-06, 9.2e-07, 4.04e-06}},
     {&hsp_csr_adaptive_format, "", {3.509, 1.539e-07, 1.963e-06, 9.804e-08, 4.866e-06, 0}}},
};

/* And on two cores of an AMD EPYC. crsd comes last, where an estimate may stand in for its plan. */
static const hsp_model cpu_model = {
    2,
    {{&hsp_csr_adaptive_format, "", {3.786, 1.607e-06, 0.000209, 0.002351, 0.0002961, 0}},
     {&hsp_crsd_format, "", {5.228, 1.39e-05, 0.000127, 0.000355, 0, 0.0006251}}},
};

static hsp_status read_variant(const cJSON *object, const hsp_options *defaults,
                               hsp_variant *variant) {
    const char *format = cJSON_GetStringValue(cJSON_GetObjectItem(object, "format"));
    const char *options = cJSON_GetStringValue(cJSON_GetObjectItem(object, "options"));
    variant->format = NULL;
    for (int i = 0; format != NULL && hsp_format_at(i) != NULL; i++) {
        variant->format =
            strcmp(format, hsp_format_name(i)) == 0 ? hsp_format_at(i) : variant->format;
    }
    if (variant->format == NULL || options == NULL || strlen(options) >= sizeof variant->options) {
        return hsp_fail(HSP_ERROR_INPUT,
                        "a variant needs a known \"format\", and \"options\" under %zu bytes",
                        sizeof variant->options);
    }
    snprintf(variant->options, sizeof variant->options, "%s", options);
    for (int i = 0; i < HSP_FEATURES; i++) {
        variant->costs[i] = cJSON_GetNumberValue(
            cJSON_GetObjectItem(cJSON_GetObjectItem(object, "costs"), names[i]));
        if (!(variant->costs[i] >= 0)) {
            return hsp_fail(HSP_ERROR_INPUT, "%s needs a cost of 0 or more for \"%s\"", format,
                            names[i]);
        }
    }
    hsp_options parsed = *defaults;
    return hsp_options_parse(&parsed, HSP_SCOPE_CONTEXT, options);
}

static hsp_status read_model(const cJSON *root, const hsp_options *defaults, hsp_model *model) {
    const cJSON *variants = cJSON_GetObjectItem(root, "variants");
    model->count = cJSON_GetArraySize(variants);
    if (cJSON_GetNumberValue(cJSON_GetObjectItem(root, "version")) != MODEL_VERSION) {
        return hsp_fail(HSP_ERROR_INPUT, "it is not JSON under %d bytes with \"version\": %d",
                        LARGEST_FILE, MODEL_VERSION);
    }
    if (model->count < 1 || model->count > HSP_COUNT(model->variants)) {
        return hsp_fail(HSP_ERROR_INPUT, "it needs 1 to %d \"variants\"",
                        HSP_COUNT(model->variants));
    }
    for (int i = 0; i < model->count; i++) {
        HSP_TRY(read_variant(cJSON_GetArrayItem(variants, i), defaults, &model->variants[i]));
    }
    return HSP_OK;
}

hsp_status hsp_load_model(const hsp_source *source, hsp_model *model) {
    const char *path = source->options->model;
    if (*path == '\0') {
        *model = source->device->ops->gpu ? gpu_model : cpu_model;
        return HSP_OK;
    }
    FILE *file = fopen(path, "r");
    if (file == NULL) {
        return hsp_fail(HSP_ERROR_INPUT, "the model %s cannot be opened: %s", path,
                        strerror(errno));
    }
    char text[LARGEST_FILE];
    cJSON *root = cJSON_ParseWithLength(text, fread(text, 1, sizeof text, file));
    fclose(file);
    const hsp_status status = read_model(root, source->options, model);
    cJSON_Delete(root);
    return status == HSP_OK ? HSP_OK
                            : hsp_fail(status, "the model %s is wrong: %s", path, hsp_last_error());
}

hsp_features hsp_plan_features(const hsp_source *source, const hsp_plan *plan) {
    const hsp_csr *csr = &source->csr;
    const size_t size = hsp_element_size(source->precision);
    const double bytes = (double)plan->bytes + ((double)csr->rows + csr->width) * (double)size;
    const int64_t cache = source->device->ops->gpu ? source->device->cache_bytes : CPU_CACHE_BYTES;
    return (hsp_features){{
        [HSP_FEATURE_LAUNCHES] = 1 + plan->extra_launches,
        [HSP_FEATURE_BYTES] = 2 * bytes > (double)cache ? bytes : 0,
        [HSP_FEATURE_POSITIONS] = (double)plan->padding + csr->entries,
        [HSP_FEATURE_ROWS] = csr->rows,
        [HSP_FEATURE_GATHERS] = source->attributes.gather_share * csr->entries,
        [HSP_FEATURE_DETOURS] = (double)plan->detours,
    }};
}

double hsp_predict(const hsp_variant *variant, hsp_features features) {
    double time = 0;
    for (int i = 0; i < HSP_FEATURES; i++) {
        time += variant->costs[i] * features.counts[i];
    }
    return time;
}

void hsp_add_features(cJSON *report, hsp_features features) {
    cJSON *object = cJSON_AddObjectToObject(report, "features");
    for (int i = 0; i < HSP_FEATURES; i++) {
        cJSON_AddNumberToObject(object, names[i], features.counts[i]);
    }
}
