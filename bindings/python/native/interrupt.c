/* Lets Ctrl-C end a solve. Python runs its own handlers only once a call has returned. */
#include <halosparse.h>
#include <signal.h>

static hsp_solver *_Atomic running;
static struct sigaction earlier;

static void interrupt(int number, siginfo_t *information, void *context) {
    hsp_solver_interrupt(running);
    if (earlier.sa_flags & SA_SIGINFO) {
        earlier.sa_sigaction(number, information, context);
    } else {
        earlier.sa_handler(number);
    }
}

/* hsp_solve_many, which SIGINT interrupts on its way to the program's own handler. A signal that
 * is ignored, or that ends the process, stays so. Only the main thread may call it. */
hsp_status hsp_python_solve_interruptibly(hsp_solver *solver, hsp_layout layout, int k,
                                          const void *b, int64_t ldb, void *x, int64_t ldx) {
    sigaction(SIGINT, NULL, &earlier);
    if (earlier.sa_handler == SIG_IGN || earlier.sa_handler == SIG_DFL) {
        return hsp_solve_many(solver, layout, k, b, ldb, x, ldx);
    }
    struct sigaction ours = earlier;
    ours.sa_flags |= SA_SIGINFO;
    ours.sa_sigaction = interrupt;
    running = solver;
    sigaction(SIGINT, &ours, NULL);
    const hsp_status status = hsp_solve_many(solver, layout, k, b, ldb, x, ldx);
    sigaction(SIGINT, &earlier, NULL);
    running = NULL;
    return status;
}
