/* The program that reads a file of version 7.3 for the library: see isolated.h. */
#include "io/formats/matlab/isolated.h"

#include "base/arithmetic.h"

#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

/* The processor time after which HDF5 is taken to be in an endless loop. It allows for data that
 * was compressed a thousand times. */
enum {
    LEAST_SECONDS = 10,
    BYTES_PER_SECOND = 50000
};

static void lower_limit(int resource, rlim_t value) {
    struct rlimit limit;
    if (getrlimit(resource, &limit) == 0) {
        limit.rlim_cur = HSP_MIN(limit.rlim_cur, value);
        setrlimit(resource, &limit);
    }
}

static bool write_bytes(const void *data, int64_t bytes) {
    return bytes == 0 || fwrite(data, (size_t)bytes, 1, stdout) == 1;
}

int main(int count, char **words) {
    struct stat about;
    if (fstat(STDIN_FILENO, &about) != 0 || !S_ISREG(about.st_mode)) {
        fputs("This program reads MATLAB's files for HaloSparse, which starts it.\n", stderr);
        return 2;
    }
    lower_limit(RLIMIT_CORE, 0);
    lower_limit(RLIMIT_CPU, LEAST_SECONDS + about.st_size / BYTES_PER_SECOND);

    const bool lists = count < 2;
    hsp_matlab_file file = {0};
    hsp_matlab_reply reply = {.status = hsp_matlab_open("/proc/self/fd/0", &file)};
    if (reply.status == HSP_OK && !lists) {
        reply.status = hsp_matlab_read(&file, strtoll(words[1], NULL, 10), &reply.contents);
    }
    snprintf(reply.message, sizeof reply.message, "%s",
             reply.status == HSP_OK ? file.listing_error : hsp_last_error());
    reply.count = lists ? file.count : 0;
    bool written = write_bytes(&reply, sizeof reply) &&
                   write_bytes(file.variables, reply.count * (int64_t)sizeof *file.variables);
    for (int i = 0; written && i < HSP_STORED_ARRAYS; i++) {
        written = write_bytes(reply.contents.arrays[i], reply.contents.bytes[i]);
    }
    /* Closing a damaged file could only crash. */
    _exit(written && fflush(stdout) == 0 ? 0 : 1);
}
