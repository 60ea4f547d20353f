/* Probes: a few products that tell why a method fails. */
#include "solver/check.h"

void hsp_measure_nullity(hsp_solver *solver, const void *v, double *nullity) {
    enum {
        OF_V = 0,
        OF_IMAGE = 3
    };
    const hsp_scaling *scaling = &solver->scaling;
    void *image = hsp_vector(solver, 0);
    hsp_queue_product(solver, v, image, NULL, 0);
    HSP_QUEUE_PLAIN_STEP(solver, norm, OF_V, .x = v, .y = v);
    HSP_QUEUE_PLAIN_STEP(solver, weighted_norm, OF_IMAGE, .x = image, .weight = scaling->weights);
    const double *sums = hsp_read_sums(solver);
    const double row_size = scaling->weights ? scaling->middle : scaling->smallest;
    for (int c = 0; c < solver->work.k; c++, sums += HSP_STEP_SUMS) {
        nullity[c] =
            hsp_norm_from_sums(sums + OF_IMAGE) / hsp_norm_from_sums(sums + OF_V) / row_size;
    }
}

/* Collective. A callback that has failed on any rank may be in no state for another call. */
static void precondition(hsp_solver *solver, const void *r, void *z) {
    const hsp_context *context = solver->matrix->context;
    if (hsp_team_all(&context->team, context->pending == HSP_OK)) {
        hsp_precondition_any_size(solver, r, z);
    }
}

/* If b is not in A's range, CG's correction grows along a null vector. The residual of a
 * least-squares method becomes one, as it is or after preconditioning. */
void hsp_probe_failure(hsp_solver *solver, hsp_column *columns) {
    const hsp_workspace *work = &solver->work;
    double correction[HSP_STEP_COLUMNS] = {0};
    double residual[HSP_STEP_COLUMNS] = {0};
    double preconditioned[HSP_STEP_COLUMNS] = {0};
    hsp_measure_nullity(solver, work->e, correction);
    hsp_measure_nullity(solver, work->r, residual);
    precondition(solver, work->r, work->e);
    hsp_measure_nullity(solver, work->e, preconditioned);
    for (int c = 0; c < work->k; c++) {
        columns[c].correction_nullity = correction[c];
        columns[c].earlier_nullity = columns[c].residual_nullity;
        columns[c].residual_nullity = fmin(residual[c], preconditioned[c]);
    }
}

double hsp_symmetry_noise(const hsp_solver *solver) {
    return solver->matrix->precision == HSP_F64 ? 1e-9 : 1e-4;
}

static void multiply(hsp_solver *solver, const void *x, void *y) {
    hsp_queue_product(solver, x, y, NULL, 0);
}

/* For a symmetric matrix r . A v equals v . v, where v = A r. */
static double asymmetry_of(hsp_solver *solver, void (*apply)(hsp_solver *, const void *, void *)) {
    enum {
        R_AV,
        V_V,
        R_R,
        AV_AV
    };
    const hsp_workspace *work = &solver->work;
    void *v = work->e;
    void *av = hsp_vector(solver, 0);
    apply(solver, work->r, v);
    apply(solver, v, av);
    HSP_QUEUE_PLAIN_STEP(solver, dot, R_AV, .x = work->r, .y = av);
    HSP_QUEUE_PLAIN_STEP(solver, square, V_V, .x = v);
    HSP_QUEUE_PLAIN_STEP(solver, square, R_R, .x = work->r);
    HSP_QUEUE_PLAIN_STEP(solver, square, AV_AV, .x = av);
    const double *sums = hsp_read_sums(solver);
    double asymmetry = 0;
    for (int c = 0; c < work->k; c++, sums += HSP_STEP_SUMS) {
        const double size = sqrt(sums[R_R]) * sqrt(sums[AV_AV]);
        if (isnormal(size)) {
            asymmetry = fmax(asymmetry, fabs(sums[R_AV] - sums[V_V]) / size);
        }
    }
    return asymmetry;
}

double hsp_measure_asymmetry(hsp_solver *solver) {
    return asymmetry_of(solver, multiply);
}

hsp_status hsp_probe_preconditioner(hsp_solver *solver, bool *symmetric) {
    hsp_context *context = solver->matrix->context;
    HSP_SCRATCH_POOL(scratch, solver->device);
    void *noise = NULL;
    HSP_TRY(hsp_agree(&context->team, hsp_operator_upload_noise(solver->matrix, &scratch, &noise)));
    HSP_QUEUE_PLAIN_STEP(solver, spread, 0, .x = solver->work.r, .vector = noise, .factor = 1);
    *symmetric = asymmetry_of(solver, precondition) <= hsp_symmetry_noise(solver);
    return hsp_context_wait(context);
}
