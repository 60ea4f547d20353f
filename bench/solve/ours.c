#include "contestants.h"

#include <stdio.h>

static double time_solve(hsp_solver *solver, const linear_system *system) {
    const double start = start_clock();
    const hsp_status status = hsp_solve(solver, system->b, system->x);
    require(status == HSP_NOT_CONVERGED ? HSP_OK : status);
    return seconds_since(start);
}

static hsp_status set_up(hsp_context *context, const linear_system *system, const char *format,
                         hsp_matrix **matrix, hsp_solver **solver) {
    char options[OPTIONS_SIZE];
    write_matrix_options(options, format);
    hsp_status status = hsp_matrix_from_csr(context, system->count, system->count, system->offsets,
                                            system->columns, system->values, options, matrix);
    status = status ? status
                    : hsp_matrix_set_coordinates(*matrix, system->dimensions, system->nodes,
                                                 system->coordinates);
    char wanted[64];
    snprintf(wanted, sizeof wanted, "method=%s precond=amg rtol=%g",
             system->symmetric ? "cg" : "bicgstab", TOLERANCE);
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

bool run_ours(hsp_context *context, const linear_system *system, const char *format, bool twice,
              attempt *made, cJSON *result) {
    hsp_matrix *matrix = NULL;
    hsp_solver *solver = NULL;
    const double start = start_clock();
    const hsp_status status = set_up(context, system, format, &matrix, &solver);
    const bool suits = status != HSP_ERROR_DECLINED && status != HSP_ERROR_UNAVAILABLE;
    if (suits) {
        require(status);
        made->setup = seconds_since(start);
        made->solve = time_solve(solver, system);
        made->again = twice ? time_solve(solver, system) : 0;
        made->iterations = hsp_solver_iterations(solver);
    }
    if (suits && result != NULL) {
        add_chosen_format(result, matrix);
        add_chosen_solver(result, solver);
    }
    hsp_solver_destroy(solver);
    hsp_matrix_destroy(matrix);
    return suits;
}
