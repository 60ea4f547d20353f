#include "io/streams/output.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    NAMES_TO_TRY = 1000
};

static hsp_status refuse(hsp_status status, const char *path, int error) {
    return hsp_fail(status, "%s: cannot write: %s", path, strerror(error));
}

/* A path that leads to an open file, even one without a name. */
typedef struct descriptor_path {
    char text[32];
} descriptor_path;

static descriptor_path path_of(int descriptor) {
    descriptor_path path;
    snprintf(path.text, sizeof path.text, "/proc/self/fd/%d", descriptor);
    return path;
}

/* Gives a hidden name beside the target to a file that has none, or with -1 to a new file. Returns
 * -1 on failure, and else the file's descriptor. Not mkstemp, whose files ignore the umask.
 * docs/files.md promises the form of the name, so that a program's signal handler can remove it. */
static int name_beside(hsp_output *output, int unnamed) {
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, HOST_NAME_MAX);
    int descriptor = -1;
    errno = EEXIST;
    for (int name = 0; name < NAMES_TO_TRY && descriptor < 0 && errno == EEXIST; name++) {
        snprintf(output->temporary, sizeof output->temporary, "%s/.halosparse-%s-%ld-%d",
                 output->target.folder, host, (long)getpid(), name);
        if (unnamed < 0) {
            descriptor = open(output->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        } else if (linkat(AT_FDCWD, path_of(unnamed).text, AT_FDCWD, output->temporary,
                          AT_SYMLINK_FOLLOW) == 0) {
            descriptor = unnamed;
        }
    }
    if (descriptor < 0) {
        output->temporary[0] = '\0';
    }
    return descriptor;
}

/* Creates a file in the target's folder, without a name if it can. That fails on most network file
 * systems. It is not tried without /proc, which is needed to give the file a name later. */
static int create_beside(hsp_output *output) {
    const int unnamed = access("/proc/self/fd", X_OK) == 0
                            ? open(output->target.folder, O_WRONLY | O_TMPFILE | O_CLOEXEC, 0666)
                            : -1;
    return unnamed >= 0 ? unnamed : name_beside(output, -1);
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

/* The open descriptor that the path names, or else standard output or error if it leads to the same
 * file, or else -1. That file may be a job's log, which must be added to and not replaced. */
static int find_open_descriptor(const hsp_output *output, const struct stat *about) {
    if (output->target.descriptor >= 0) {
        return output->target.descriptor;
    }
    for (int standard = STDOUT_FILENO; about->st_mode != 0 && standard <= STDERR_FILENO;
         standard++) {
        struct stat stream;
        if (fstat(standard, &stream) == 0 && stream.st_dev == about->st_dev &&
            stream.st_ino == about->st_ino) {
            return standard;
        }
    }
    return -1;
}

static int open_descriptor(hsp_output *output, const struct stat *about) {
    const int existing = find_open_descriptor(output, about);
    if (existing >= 0) {
        return fcntl(existing, F_DUPFD_CLOEXEC, 0);
    }
    if (is_device_or_pipe(about)) {
        return open(output->path, O_WRONLY | O_CLOEXEC);
    }
    output->replaces = true;
    const int descriptor = create_beside(output);
    if (descriptor >= 0 && about->st_mode != 0) {
        fchmod(descriptor, about->st_mode & 0777); /* some file systems have no modes to keep */
    }
    return descriptor;
}

/* Finds what is at the path, and refuses one that plainly cannot be written. */
static hsp_status locate(hsp_output *output, const char *path, struct stat *about) {
    *output = (hsp_output){.path = path};
    if (strcmp(path, "-") == 0) {
        return hsp_fail(HSP_ERROR_INPUT, "-: cannot write: this does not stand for standard output "
                                         "here; name a file, or write ./- for one of this name");
    }
    int error = hsp_find_target(path, &output->target);
    const int descriptor = output->target.descriptor;
    if (descriptor >= 0) { /* how it was opened counts, and not who owns it */
        const bool writable = (fcntl(descriptor, F_GETFL) & O_ACCMODE) != O_RDONLY;
        error = writable && fstat(descriptor, about) == 0 ? 0 : EBADF;
    } else {
        const int obstacle = inspect(path, about);
        error = obstacle != 0 ? obstacle : error;
    }
    return error == 0 ? HSP_OK : refuse(HSP_ERROR_INPUT, path, error);
}

hsp_status hsp_output_open(hsp_output *output, const char *path) {
    struct stat about = {0};
    HSP_TRY(locate(output, path, &about));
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
    const bool replaces = output->replaces && status == HSP_OK;
    note_failure(output, fflush(output->file) != 0);
    note_failure(output, replaces && fsync(fileno(output->file)) != 0);
    if (replaces && output->error == 0 && output->temporary[0] == '\0') {
        /* Only a rename can replace a file in one step, and that needs a name to start from. */
        note_failure(output, name_beside(output, fileno(output->file)) < 0);
    }
    note_failure(output, fclose(output->file) != 0);
    if (replaces && output->error == 0) {
        note_failure(output, rename(output->temporary, output->target.path) != 0);
    }
    if (status == HSP_OK && output->error != 0) {
        status = refuse(HSP_ERROR_SYSTEM, output->path, output->error);
    }
    if (status != HSP_OK && output->temporary[0] != '\0') {
        unlink(output->temporary);
    }
    return status;
}

hsp_status hsp_output_check(const char *path) {
    hsp_output output;
    struct stat about = {0};
    HSP_TRY(locate(&output, path, &about));
    if (is_device_or_pipe(&about)) {
        return HSP_OK; /* opening and closing a pipe would end its reader */
    }
    HSP_TRY(hsp_output_open(&output, path));
    (void)hsp_output_close(&output, HSP_ERROR_DECLINED); /* any failure discards the file */
    return HSP_OK;
}
