#include "cli/progress.h"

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
            fprintf(stderr, "\r%s... %.0f s\033[K", ticker.stage, elapsed);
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
    ticker.since = omp_get_wtime();
    pthread_mutex_unlock(&lock);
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
