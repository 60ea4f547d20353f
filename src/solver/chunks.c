/* Running a method in chunks of iterations, without letting the device fall idle.
 *
 * Chunk c + 1 is queued before the status of chunk c is read. After the stop, kernels do nothing,
 * so x and the count are exact. The status is a snapshot taken at the chunk's end, never a live
 * flag: every rank reads the same one, and so queues the same number of chunks. */
#include "base/arithmetic.h"
#include "solver/method.h"

enum {
    CHUNK = 16
};

/* Whether a chunk of many iterations can be queued with no wait inside it. */
static bool runs_ahead(const hsp_solver *solver) {
    const hsp_context *context = solver->matrix->context;
    return !solver->device->ops->immediate &&
           (context->team.size == 1 || context->transport->ops->queued);
}

/* A recorded chunk names the two copies of the scalars, so it must begin and end on the first. */
static void return_to_first_copy(hsp_solver *solver) {
    if (solver->work.current != 0) {
        HSP_QUEUE_STEP(solver, idle, 0, NULL);
    }
}

static void queue_iterations(hsp_solver *solver, int count) {
    for (int i = 0; i < count; i++) {
        solver->method->iterate(solver);
    }
}

static void queue_chunk(hsp_solver *solver, int count) {
    hsp_workspace *work = &solver->work;
    hsp_device *device = solver->device;
    if (count < CHUNK || !work->warm || !solver->options.graphs) {
        queue_iterations(solver, count);
        work->warm = true;
        return;
    }
    return_to_first_copy(solver);
    if (work->graph == NULL) {
        device->ops->record(device);
        queue_iterations(solver, count);
        return_to_first_copy(solver);
        work->graph = device->ops->end_recording(device);
    }
    if (work->graph != NULL) {
        device->ops->replay(device, work->graph);
    }
}

static void queue_snapshot(hsp_solver *solver, int turn) {
    const hsp_workspace *work = &solver->work;
    hsp_device *device = solver->device;
    device->ops->copy(device, HSP_MAIN, work->snapshots + (ptrdiff_t)turn * work->k,
                      work->scalars + (ptrdiff_t)work->current * work->k,
                      work->k * sizeof(hsp_scalars));
    device->ops->mark(device, HSP_MAIN, HSP_EVENT_CHUNK + turn);
}

/* A rank whose device has failed goes on until the others know. */
static bool goes_on(hsp_solver *solver, int turn) {
    const hsp_scalars *snapshot = solver->work.snapshots + (ptrdiff_t)turn * solver->work.k;
    if (hsp_device_await(solver->device, HSP_EVENT_CHUNK + turn) != HSP_OK) {
        return !hsp_transport_halted(solver->matrix->context->transport);
    }
    for (int column = 0; column < solver->work.k; column++) {
        if (snapshot[column].reason == HSP_RUNNING) {
            return true;
        }
    }
    return false;
}

const hsp_scalars *hsp_solver_iterate(hsp_solver *solver, int32_t budget) {
    const int length = runs_ahead(solver) ? CHUNK : 1;
    const bool lags = !solver->device->ops->immediate;
    int turn = 0;
    solver->method->start(solver);
    queue_snapshot(solver, turn);
    for (bool going = true; going && budget > 0; budget -= length) {
        queue_chunk(solver, HSP_MIN(length, budget));
        turn = !turn;
        queue_snapshot(solver, turn);
        going = goes_on(solver, lags ? !turn : turn);
    }
    if (hsp_device_await(solver->device, HSP_EVENT_CHUNK + turn) != HSP_OK) {
        return NULL;
    }
    return solver->work.snapshots + (ptrdiff_t)turn * solver->work.k;
}
