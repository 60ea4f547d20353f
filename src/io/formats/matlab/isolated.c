#include "io/formats/matlab/isolated.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    MOST_VARIABLES = 1 << 24
};

static const char helper_name[] = "halosparse-read-matlab";

typedef struct helper {
    pid_t process;
    FILE *output;
} helper;

/* It lies beside the shared library. A program with the static one looks for it on PATH. */
static void find_helper(char path[PATH_MAX]) {
    Dl_info library;
    const char *slash = dladdr(helper_name, &library) ? strrchr(library.dli_fname, '/') : NULL;
    const bool shared = slash != NULL && strstr(slash, "/libhalosparse.so") == slash;
    snprintf(path, PATH_MAX, "%.*s%s", shared ? (int)(slash + 1 - library.dli_fname) : 0,
             shared ? library.dli_fname : "", helper_name);
}

/* Unlike fork, posix_spawn copies no memory and runs no handlers, so it does not disturb the memory
 * that MPI has registered with the network, nor CUDA. Returns 0 or an error number. */
static int spawn(char *const *words, int input, int output, pid_t *process) {
    posix_spawn_file_actions_t actions;
    int error = posix_spawn_file_actions_init(&actions);
    if (error != 0) {
        return error;
    }
    error = posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
    error = error ? error : posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    error =
        error ? error
              : posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    error = error ? error : posix_spawnp(process, words[0], &actions, NULL, words, environ);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

/* The argument may be NULL. The helper needs stopping even after a failure. */
static hsp_status start(const char *path, char *argument, helper *started) {
    char program[PATH_MAX];
    find_helper(program);
    const int input = open(path, O_RDONLY | O_CLOEXEC);
    if (input < 0) {
        return hsp_fail(HSP_ERROR_SYSTEM, "cannot open it again: %s", strerror(errno));
    }
    int ends[2];
    int error = pipe2(ends, O_CLOEXEC) == 0 ? 0 : errno;
    if (error == 0) {
        started->output = fdopen(ends[0], "r");
        error = started->output
                    ? spawn((char *[]){program, argument, NULL}, input, ends[1], &started->process)
                    : errno;
        close(ends[1]);
        if (started->output == NULL) {
            close(ends[0]);
        }
    }
    close(input);
    if (error != 0) {
        return hsp_fail(
            error == ENOENT ? HSP_ERROR_UNAVAILABLE : HSP_ERROR_SYSTEM,
            "a MATLAB file of version 7.3 needs the program %s, which cannot be started "
            "(%s); it is installed in the library's folder, which a statically linked "
            "program needs on PATH; or save the file with -v7",
            program, strerror(error));
    }
    return HSP_OK;
}

/* A helper that is still writing ends when the pipe is closed. */
static void stop(const helper *started) {
    if (started->output != NULL) {
        fclose(started->output);
    }
    while (started->process > 0 && waitpid(started->process, NULL, 0) < 0 && errno == EINTR) {
    }
}

static hsp_status refuse_crash(void) {
    return hsp_fail(HSP_ERROR_INPUT, HSP_DAMAGED_MATLAB,
                    "HDF5 crashed, ran out of memory or did not finish on it");
}

static hsp_status receive(const helper *started, void *data, int64_t bytes) {
    for (int64_t done = 0; done < bytes;) {
        clearerr(started->output);
        done += (int64_t)fread((char *)data + done, 1, (size_t)(bytes - done), started->output);
        if (done < bytes && (feof(started->output) || errno != EINTR)) {
            return refuse_crash();
        }
    }
    return HSP_OK;
}

/* The helper's memory may have been overwritten, so nothing that it says is taken on trust. */
static hsp_status receive_reply(const helper *started, hsp_matlab_reply *reply) {
    HSP_TRY(receive(started, reply, sizeof *reply));
    reply->message[sizeof reply->message - 1] = '\0';
    if (reply->status >= HSP_ERROR_INPUT && reply->status <= HSP_ERROR_SYSTEM) {
        return hsp_fail((hsp_status)reply->status, "%s", reply->message);
    }
    const bool possible =
        reply->status == HSP_OK && reply->count >= 0 && reply->count <= MOST_VARIABLES;
    return possible ? HSP_OK : refuse_crash();
}

static hsp_status receive_list(const helper *started, hsp_matlab_file *file) {
    hsp_matlab_reply reply;
    HSP_TRY(receive_reply(started, &reply));
    memcpy(file->listing_error, reply.message, sizeof file->listing_error - 1);
    file->variables = calloc((size_t)reply.count + 1, sizeof *file->variables);
    HSP_TRY(file->variables ? HSP_OK : hsp_fail(HSP_ERROR_MEMORY, HSP_MATLAB_MEMORY_REFUSAL));
    for (; file->count < reply.count; file->count++) {
        hsp_matlab_variable *variable = &file->variables[file->count];
        HSP_TRY(receive(started, variable, sizeof *variable));
        variable->name[sizeof variable->name - 1] = '\0';
        HSP_TRY(variable->rows >= 0 && variable->columns >= 0 ? HSP_OK : refuse_crash());
    }
    return HSP_OK;
}

static hsp_status receive_contents(const helper *started, hsp_arena *arena,
                                   hsp_matlab_contents *contents) {
    hsp_matlab_reply reply;
    HSP_TRY(receive_reply(started, &reply));
    *contents = reply.contents;
    const int width = contents->width;
    const bool real = contents->kind == 'f' && (width == 4 || width == 8);
    const bool whole = (contents->kind == 'i' || contents->kind == 'u') &&
                       (width == 1 || width == 2 || width == 4 || width == 8);
    HSP_TRY(real || whole || width == 0 ? HSP_OK : refuse_crash());
    for (int i = 0; i < HSP_STORED_ARRAYS; i++) {
        HSP_TRY(contents->bytes[i] >= 0 ? HSP_OK : refuse_crash());
        void *array = hsp_arena_take(arena, contents->bytes[i], 1);
        HSP_TRY(array ? HSP_OK : hsp_fail(HSP_ERROR_MEMORY, HSP_MATLAB_MEMORY_REFUSAL));
        HSP_TRY(receive(started, array, contents->bytes[i]));
        contents->arrays[i] = array;
    }
    return HSP_OK;
}

hsp_status hsp_matlab_open_isolated(const char *path, hsp_matlab_file *file) {
    helper started = {0};
    hsp_status status = start(path, NULL, &started);
    status = status ? status : receive_list(&started, file);
    stop(&started);
    return status;
}

hsp_status hsp_matlab_read_isolated(const char *path, int64_t index, hsp_arena *arena,
                                    hsp_matlab_contents *contents) {
    char argument[24];
    snprintf(argument, sizeof argument, "%" PRId64, index);
    helper started = {0};
    hsp_status status = start(path, argument, &started);
    status = status ? status : receive_contents(&started, arena, contents);
    stop(&started);
    return status;
}
