#include "cli/output/progress.h"

#include <inttypes.h>
#include <omp.h>
#include <pthread.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t stopped = PTHREAD_COND_INITIALIZER;

static struct {
    bool speaking;
    bool ticking;
    bool visible;
    pthread_t thread;
    const char *stage;
    double since;
    int64_t iteration; /* 0 if there is none to show */
    double norm;
} ticker;

static void erase(void) {
    if (ticker.visible) {
        fputs("\r\033[K", stderr);
        ticker.visible = false;
    }
}

static void *tick(void *unused) {
    pthread_mutex_lock(&lock);
    while (ticker.ticking) {
        const double elapsed = omp_get_wtime() - ticker.since;
        if (elapsed >= 0.5) {
            fprintf(stderr, "\r\033[K%s... %.0f s", ticker.stage, elapsed);
            if (ticker.iteration > 0) {
                fprintf(stderr, ", iteration %" PRId64 ", residual norm %.1e", ticker.iteration,
                        ticker.norm);
            }
            ticker.visible = true;
        }
        struct timespec wake;
        clock_gettime(CLOCK_REALTIME, &wake);
        wake.tv_sec++;
        pthread_cond_timedwait(&stopped, &lock, &wake);
    }
    erase();
    pthread_mutex_unlock(&lock);
    return unused;
}

void progress_start(bool speaking) {
    progress_stage("starting");
    pthread_mutex_lock(&lock);
    ticker.speaking = speaking;
    ticker.ticking =
        speaking && isatty(STDERR_FILENO) && pthread_create(&ticker.thread, NULL, tick, NULL) == 0;
    pthread_mutex_unlock(&lock);
}

void progress_stage(const char *stage) {
    pthread_mutex_lock(&lock);
    erase();
    ticker.stage = stage;
    ticker.iteration = 0;
    ticker.since = omp_get_wtime();
    pthread_mutex_unlock(&lock);
}

void progress_iteration(int64_t iteration, double norm) {
    pthread_mutex_lock(&lock);
    ticker.iteration = iteration;
    ticker.norm = norm;
    pthread_mutex_unlock(&lock);
}

bool progress_is_shown(void) {
    return ticker.ticking;
}

void progress_line(const char *line) {
    pthread_mutex_lock(&lock);
    if (ticker.speaking) {
        erase();
        fprintf(stderr, "%s\n", line);
    }
    pthread_mutex_unlock(&lock);
}

void progress_stop(void) {
    pthread_mutex_lock(&lock);
    const bool ticking = ticker.ticking;
    ticker.ticking = false;
    pthread_cond_signal(&stopped);
    pthread_mutex_unlock(&lock);
    if (ticking) {
        pthread_join(ticker.thread, NULL);
    }
}
