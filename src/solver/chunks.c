/* Running a method in chunks of iterations, without letting the device fall idle.
 *
 * Chunk c + 1 is queued before the status of chunk c is read. After the stop, kernels do nothing,
 * so x and the count are exact. The status is a snapshot taken at the chunk's end, never a live
 * flag: every rank reads the same one, and so queues the same number of chunks. */
#include "base/arithmetic.h"
#include "solver/method.h"

/* Whether the host has to see each iteration before the next. */
static bool is_watched(const hsp_solver *solver) {
    return solver->device->ops->immediate || solver->monitored || solver->precond.ops->waits ||
           solver->matrix->phases.device != NULL;
}

/* Whether a chunk of many iterations can be queued with no wait inside it. */
static bool runs_ahead(const hsp_solver *solver) {
    const hsp_context *context = solver->matrix->context;
    return !is_watched(solver) && (context->team.size == 1 || context->transport->queued);
}

/* A recorded chunk names the two copies of the scalars, so it must begin and end on the first. */
static void return_to_first_copy(hsp_solver *solver) {
    if (solver->work.current != 0) {
        HSP_QUEUE_SCALAR_STEP(solver, idle);
    }
}

static void queue_iterations(hsp_solver *solver, int first, int count) {
    for (int i = first; i < first + count; i++) {
        solver->method->iterate(solver, i);
    }
}

/* A whole period is recorded, and from then on replayed. */
static void queue_chunk(hsp_solver *solver, int first, int count) {
    hsp_workspace *work = &solver->work;
    hsp_device *device = solver->device;
    if (count < work->period || !work->warm || !solver->options.graphs || !runs_ahead(solver)) {
        queue_iterations(solver, first, count);
        work->warm = true;
        return;
    }
    return_to_first_copy(solver);
    if (work->chunk.graph == NULL) {
        device->ops->record(device);
        queue_iterations(solver, 0, count);
        return_to_first_copy(solver);
        hsp_operator_add_recording(solver->matrix, &work->chunk,
                                   device->ops->end_recording(device));
    }
    if (work->chunk.graph != NULL) {
        device->ops->replay(device, work->chunk.graph);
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

static void tell_monitor(const hsp_solver *solver, const hsp_scalars *snapshot) {
    for (int column = 0; solver->monitor != NULL && column < solver->work.k; column++) {
        hsp_outcome *outcome = &solver->outcomes[solver->first_column + column];
        if (snapshot[column].iteration > outcome->iterations) {
            outcome->iterations = snapshot[column].iteration;
            solver->monitor(solver->monitor_user, solver->first_column + column,
                            outcome->iterations, snapshot[column].norm / snapshot[column].unit);
        }
    }
}

static bool goes_on(hsp_solver *solver, int turn) {
    const hsp_scalars *snapshot = solver->work.snapshots + (ptrdiff_t)turn * solver->work.k;
    if (hsp_device_await(solver->device, HSP_EVENT_CHUNK + turn) != HSP_OK) {
        return false;
    }
    tell_monitor(solver, snapshot);
    for (int column = 0; column < solver->work.k; column++) {
        if (snapshot[column].reason == HSP_RUNNING) {
            return true;
        }
    }
    return false;
}

/* The method then stops by itself, and so leaves a sound iterate. */
static void queue_end(const hsp_solver *solver) {
    const hsp_workspace *work = &solver->work;
    hsp_scalars *scalars = work->scalars + (ptrdiff_t)work->current * work->k;
    for (int column = 0; column < work->k; column++) {
        solver->device->ops->clear(solver->device, &scalars[column].limit, sizeof scalars->limit);
    }
}

/* Runs at most `budget` iterations from a position in the period. NULL if the machine failed. */
static const hsp_scalars *run_chunks(hsp_solver *solver, int position, int32_t budget) {
    hsp_workspace *work = &solver->work;
    int turn = 0;
    queue_snapshot(solver, turn);
    work->phase = HSP_ITERATING;
    for (bool going = true; going && budget > 0;) {
        const int length = HSP_MIN(runs_ahead(solver) ? work->period - position : 1, budget);
        if (solver->interrupted) {
            queue_end(solver);
        }
        queue_chunk(solver, position, length);
        position = (position + length) % work->period;
        budget -= length;
        turn = !turn;
        queue_snapshot(solver, turn);
        going = goes_on(solver, is_watched(solver) ? turn : !turn);
    }
    const bool sound = hsp_device_await(solver->device, HSP_EVENT_CHUNK + turn) == HSP_OK;
    return sound ? work->snapshots + (ptrdiff_t)turn * work->k : NULL;
}

const hsp_scalars *hsp_solver_iterate(hsp_solver *solver, int32_t budget) {
    hsp_workspace *work = &solver->work;
    solver->method->start(solver);
    const hsp_scalars *last = run_chunks(solver, 0, budget);
    if (last != NULL && last->reason == HSP_PAUSED) {
        hsp_operator_discard_recording(solver->matrix, &work->chunk);
        work->warm = false;
        budget = solver->options.max_iterations - last->iteration;
        last = run_chunks(solver, solver->method->resume(solver, last), budget);
    }
    work->phase = HSP_FINISHING;
    if (last != NULL && solver->method->finish != NULL) {
        solver->method->finish(solver, last);
    }
    work->phase = HSP_PREPARING;
    return last;
}
