#include "cli/commands/bench/trial.h"
#include "cli/output/json.h"

#include <math.h>

static hsp_status multiply(const trial *current) {
    const probe *vectors = &current->vectors;
    hsp_matrix *matrix = current->run->matrix;
    if (vectors->k == 1) {
        return hsp_spmv(matrix, 1, vectors->x, 0, vectors->y);
    }
    return hsp_spmm(matrix, vectors->layout, vectors->k, 1, vectors->x, vectors->ldx, 0, vectors->y,
                    vectors->ldy);
}

hsp_status check_product(trial *current, const double *factors) {
    TRY(probe_poison(&current->vectors));
    double seconds;
    TRY(time_batch(current, multiply, 1, &seconds));
    TRY(hsp_context_wait(current->run->context));
    if (json_item(current->result, "first_product_ms") == NULL) {
        cJSON_AddNumberToObject(current->result, "first_product_ms", 1e3 * seconds);
    }
    double error = NAN;
    const hsp_status status = probe_check(&current->vectors, factors, &error);
    error = fmax(error, json_number(current->result, "error"));
    cJSON_DeleteItemFromObjectCaseSensitive(current->result, "error");
    cJSON_AddNumberToObject(current->result, "error", error);
    return status;
}

hsp_status measure_product(trial *current) {
    TRY(check_product(current, NULL));
    return time_calls(current, multiply);
}
