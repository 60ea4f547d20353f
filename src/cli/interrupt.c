#include "cli/interrupt.h"

#include <libgen.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static char hidden[PATH_MAX + 128];

static void remove_hidden_file(int number) {
    unlink(hidden);
    signal(number, SIG_DFL);
    raise(number);
}

void clean_up_on_interrupt(const char *output) {
    char target[PATH_MAX];
    if (realpath(output, target) == NULL) {
        snprintf(target, sizeof target, "%s", output);
    }
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, HOST_NAME_MAX);
    snprintf(hidden, sizeof hidden, "%s/.halosparse-%s-%ld-0", dirname(target), host,
             (long)getpid());

    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
        struct sigaction action;
        /* A signal that is ignored, as under nohup, or that MPI handles, stays so. */
        if (sigaction(numbers[i], NULL, &action) == 0 && action.sa_handler == SIG_DFL) {
            action.sa_handler = remove_hidden_file;
            sigaction(numbers[i], &action, NULL);
        }
    }
}
