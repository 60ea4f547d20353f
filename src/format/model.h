/* The cost model behind format=auto: a product's time is a sum of features times measured costs. */
#ifndef HSP_FORMAT_MODEL_H
#define HSP_FORMAT_MODEL_H

#include "format/format.h"

typedef enum hsp_feature {
    HSP_FEATURE_LAUNCHES,
    HSP_FEATURE_BYTES,     /* of the matrix, x and y, unless they fit in the cache */
    HSP_FEATURE_POSITIONS, /* entries and padding */
    HSP_FEATURE_ROWS,
    HSP_FEATURE_GATHERS, /* sectors of x that are not near one just read */
    HSP_FEATURE_DETOURS,
    HSP_FEATURES
} hsp_feature;

typedef struct hsp_features {
    double counts[HSP_FEATURES];
} hsp_features;

typedef struct hsp_variant {
    const hsp_format *format;
    char options[128];
    double costs[HSP_FEATURES]; /* in microseconds */
} hsp_variant;

typedef struct hsp_model {
    int count;
    hsp_variant variants[16];
} hsp_model;

/* The file that the `model` option names, or else the built-in model for the device. */
hsp_status hsp_load_model(const hsp_source *source, hsp_model *model);

hsp_features hsp_plan_features(const hsp_source *source, const hsp_plan *plan);
double hsp_predict(const hsp_variant *variant, hsp_features features);
void hsp_add_features(cJSON *report, hsp_features features);

#endif
