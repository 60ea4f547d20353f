#include "contestants.h"

#include <stdio.h>
#include <string.h>

static double time_solve(hsp_solver *solver, const linear_system *system) {
    const double start = start_clock();
    const hsp_status status = hsp_solve(solver, system->device.b, system->device.x);
    require(status == HSP_NOT_CONVERGED ? HSP_OK : status);
    return seconds_since(start);
}

static double time_update(hsp_matrix *matrix, hsp_solver *solver, const linear_system *system) {
    const double start = start_clock();
    require(hsp_matrix_set_values(matrix, system->device.values));
    time_solve(solver, system);
    return seconds_since(start);
}

/* Generated code would come too late for a program's first solves, and would outlast a round. */
static hsp_status set_up(const linear_system *system, const char *format, hsp_matrix **matrix,
                         hsp_solver **solver) {
    static const char no_codelets[] = " crsd-codelets=0";
    char options[OPTIONS_SIZE + sizeof no_codelets];
    write_matrix_options(options, format);
    memcpy(options + strlen(options), no_codelets, sizeof no_codelets);
    hsp_status status =
        hsp_matrix_from_csr(system->context, system->count, system->count, system->device.offsets,
                            system->device.columns, system->device.values, options, matrix);
    status = status ? status
                    : hsp_matrix_set_coordinates(*matrix, system->dimensions, system->nodes,
                                                 system->coordinates);
    char wanted[64];
    snprintf(wanted, sizeof wanted, "rtol=%g", TOLERANCE);
    write_solver_options(options, wanted, format);
    status = status ? status : hsp_solver_create(*matrix, options, solver);
    return status;
}

static void add_chosen_solver(cJSON *result, hsp_solver *solver) {
    const char *json;
    require(hsp_solver_report(solver, &json));
    cJSON *report = cJSON_Parse(json);
    cJSON_AddItemToObject(result, "method", cJSON_DetachItemFromObject(report, "method"));
    cJSON_AddItemToObject(result, "precond", cJSON_DetachItemFromObject(report, "precond"));
    cJSON_Delete(report);
}

static void add_peak(cJSON *result, hsp_context *context) {
    const char *json;
    require(hsp_context_report(context, &json));
    cJSON *report = cJSON_Parse(json);
    cJSON_DeleteItemFromObject(result, "bytes");
    cJSON_AddItemToObject(result, "bytes", cJSON_DetachItemFromObject(report, "peak_bytes"));
    cJSON_Delete(report);
}

bool run_ours(const linear_system *system, const char *format, bool twice, attempt *made,
              cJSON *result) {
    hsp_matrix *matrix = NULL;
    hsp_solver *solver = NULL;
    const double start = start_clock();
    const hsp_status status = set_up(system, format, &matrix, &solver);
    const bool suits = status != HSP_ERROR_DECLINED && status != HSP_ERROR_UNAVAILABLE;
    if (suits) {
        require(status);
        made->setup = seconds_since(start);
        made->solve = time_solve(solver, system);
        made->again = twice ? time_solve(solver, system) : 0;
        made->iterations = hsp_solver_iterations(solver);
        made->first_update = twice ? time_update(matrix, solver, system) : 0;
        made->update = twice ? time_update(matrix, solver, system) : 0;
    }
    if (suits && result != NULL) {
        add_chosen_format(result, matrix);
        add_chosen_solver(result, solver);
        add_peak(result, system->context);
    }
    hsp_solver_destroy(solver);
    hsp_matrix_destroy(matrix);
    return suits;
}
