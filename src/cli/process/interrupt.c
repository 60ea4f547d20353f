#include "cli/process/interrupt.h"

#include <libgen.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static char hidden[PATH_MAX + 128];
static struct sigaction earlier[NSIG];

static void remove_hidden_file(int number) {
    unlink(hidden);
    sigaction(number, &earlier[number], NULL);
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
        /* A signal that is ignored, as under nohup, stays so. A library's handler gets its turn. */
        if (sigaction(numbers[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN &&
            action.sa_handler != remove_hidden_file) {
            earlier[numbers[i]] = action;
            sigaction(numbers[i], &(struct sigaction){.sa_handler = remove_hidden_file}, NULL);
        }
    }
}
