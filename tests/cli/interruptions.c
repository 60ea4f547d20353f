/* Stands in for two calls of the C library. With INTERRUPT set to a signal's number, the process
 * gets that signal when an output is written but not yet in place. With NAMED_FILES_ONLY set, the
 * file system has no files without a name, like NFS. */
#undef _FORTIFY_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#define EXPORTED __attribute__((visibility("default")))

EXPORTED int interrupted_fsync(int descriptor) __asm__("fsync");
EXPORTED int restricted_open(const char *path, int flags, ...) __asm__("open");

int interrupted_fsync(int descriptor) {
    const char *number = getenv("INTERRUPT");
    if (number != NULL) {
        raise((int)strtol(number, NULL, 10));
    }
    return (int)syscall(SYS_fsync, descriptor);
}

int restricted_open(const char *path, int flags, ...) {
    const bool unnamed = (flags & O_TMPFILE) == O_TMPFILE;
    if (unnamed && getenv("NAMED_FILES_ONLY") != NULL) {
        errno = EOPNOTSUPP;
        return -1;
    }
    va_list arguments;
    va_start(arguments, flags);
    const int mode = unnamed || (flags & O_CREAT) != 0 ? va_arg(arguments, int) : 0;
    va_end(arguments);
    return (int)syscall(SYS_openat, AT_FDCWD, path, flags, mode);
}
