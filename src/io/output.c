#include "io/output.h"

#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    NAMES_TO_TRY = 1000
};

static hsp_status refuse(hsp_status status, const char *path, int error) {
    return hsp_fail(status, "%s: cannot write: %s", path, strerror(error));
}

/* Not mkstemp, whose files ignore the umask. */
static int create_beside(hsp_output *output) {
    const char *slash = strrchr(output->target, '/');
    const int folder = slash ? (int)(slash + 1 - output->target) : 0;
    int descriptor = -1;
    errno = EEXIST;
    for (int name = 0; name < NAMES_TO_TRY && descriptor < 0 && errno == EEXIST; name++) {
        snprintf(output->temporary, sizeof output->temporary, "%.*s.halosparse-%ld-%d", folder,
                 output->target, (long)getpid(), name);
        descriptor = open(output->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    }
    return descriptor;
}

/* Returns 0 or an error number. The mode is 0 if nothing is there yet. */
static int inspect(const char *path, struct stat *about) {
    if (stat(path, about) != 0) {
        *about = (struct stat){0};
        return errno == ENOENT && path[0] != '\0' ? 0 : errno;
    }
    if (S_ISDIR(about->st_mode)) {
        return EISDIR;
    }
    return access(path, W_OK) == 0 ? 0 : errno;
}

static bool is_device_or_pipe(const struct stat *about) {
    return about->st_mode != 0 && !S_ISREG(about->st_mode);
}

/* /dev/stdout may be a job's log, which must be added to and not replaced. */
static int open_descriptor(hsp_output *output, const struct stat *about) {
    for (int standard = STDOUT_FILENO; about->st_mode != 0 && standard <= STDERR_FILENO;
         standard++) {
        struct stat stream;
        if (fstat(standard, &stream) == 0 && stream.st_dev == about->st_dev &&
            stream.st_ino == about->st_ino) {
            return fcntl(standard, F_DUPFD_CLOEXEC, 0);
        }
    }
    if (is_device_or_pipe(about)) {
        return open(output->path, O_WRONLY | O_CLOEXEC);
    }
    const int descriptor = create_beside(output);
    if (descriptor >= 0 && about->st_mode != 0) {
        fchmod(descriptor, about->st_mode & 0777); /* some file systems have no modes to keep */
    }
    return descriptor;
}

hsp_status hsp_output_open(hsp_output *output, const char *path) {
    *output = (hsp_output){.path = path};
    struct stat about;
    const int error = inspect(path, &about);
    if (error != 0) {
        return refuse(HSP_ERROR_INPUT, path, error);
    }
    if (realpath(path, output->target) == NULL) {
        snprintf(output->target, sizeof output->target, "%s", path);
    }
    const int descriptor = open_descriptor(output, &about);
    if (descriptor < 0) {
        return refuse(HSP_ERROR_INPUT, path, errno);
    }
    output->file = fdopen(descriptor, "w");
    if (output->file == NULL) {
        const hsp_status status = refuse(HSP_ERROR_SYSTEM, path, errno);
        close(descriptor);
        unlink(output->temporary);
        return status;
    }
    return HSP_OK;
}

static void note_failure(hsp_output *output, bool failed) {
    if (failed && output->error == 0) {
        output->error = errno != 0 ? errno : EIO;
    }
}

void hsp_output_write(hsp_output *output, const void *bytes, size_t count) {
    note_failure(output, output->error == 0 && fwrite(bytes, 1, count, output->file) != count);
}

hsp_status hsp_output_close(hsp_output *output, hsp_status status) {
    const bool replaces = output->temporary[0] != '\0';
    note_failure(output, fflush(output->file) != 0);
    note_failure(output, replaces && status == HSP_OK && fsync(fileno(output->file)) != 0);
    note_failure(output, fclose(output->file) != 0);
    if (replaces && status == HSP_OK && output->error == 0) {
        note_failure(output, rename(output->temporary, output->target) != 0);
    }
    if (status == HSP_OK && output->error != 0) {
        status = refuse(HSP_ERROR_SYSTEM, output->path, output->error);
    }
    if (replaces && status != HSP_OK) {
        unlink(output->temporary);
    }
    return status;
}

hsp_status hsp_output_check(const char *path) {
    struct stat about;
    if (inspect(path, &about) == 0 && is_device_or_pipe(&about)) {
        return HSP_OK; /* opening and closing a pipe would end its reader */
    }
    hsp_output output;
    HSP_TRY(hsp_output_open(&output, path));
    (void)hsp_output_close(&output, HSP_ERROR_DECLINED); /* any failure discards the file */
    return HSP_OK;
}
