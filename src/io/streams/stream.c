#include "io/streams/stream.h"

#include "base/arithmetic.h"
#include "io/identity.h"
#include "io/streams/unpack.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

hsp_status hsp_stream_open_archive(hsp_stream *stream, const char *path) {
    *stream = (hsp_stream){.descriptor = open(path, O_RDONLY | O_CLOEXEC)};
    stream->open = stream->descriptor >= 0;
    struct stat about;
    if (!stream->open || fstat(stream->descriptor, &about) != 0) {
        return hsp_fail(HSP_ERROR_INPUT, "cannot open: %s", strerror(errno));
    }
    if (S_ISDIR(about.st_mode)) {
        return hsp_fail(HSP_ERROR_INPUT, "this is a folder; name a file in it");
    }
    stream->regular = S_ISREG(about.st_mode);
    stream->size = about.st_size;
    stream->identity = hsp_file_identity(&about);
    return hsp_unpack_open(stream);
}

bool hsp_has_extension(const char *name, const char *extension) {
    const char *dot = strrchr(name, '.');
    return dot != NULL && strcasecmp(dot, extension) == 0;
}

static bool has_matrix_extension(const char *member) {
    static const char *const extensions[] = {".mtx", ".mm",  ".rb",  ".hb",    ".rua",  ".rsa",
                                             ".rra", ".pua", ".psa", ".graph", ".petsc"};
    for (int i = 0; i < HSP_COUNT(extensions); i++) {
        if (hsp_has_extension(member, extensions[i])) {
            return true;
        }
    }
    return false;
}

static bool is_named_like_rhs(const char *member) {
    const size_t length = strlen(member);
    return length >= 6 && strcmp(member + length - 6, "_b.mtx") == 0;
}

/* NAME/NAME.EXT, as the SuiteSparse collection packs a matrix. */
static bool is_named_after_folder(const char *member) {
    const char *slash = strrchr(member, '/');
    if (slash == NULL) {
        return false;
    }
    const ptrdiff_t length = strrchr(member, '.') - (slash + 1);
    const ptrdiff_t start = slash - member - length;
    return start >= 0 && (start == 0 || member[start - 1] == '/') &&
           memcmp(member + start, slash + 1, (size_t)length) == 0;
}

/* Searches from the present member on. Leaves the member "" if there is none of that name. */
static hsp_status find_member(hsp_stream *stream, const char *name) {
    while (stream->member[0] != '\0' && strcmp(stream->member, name) != 0) {
        stream->passed_rhs |= is_named_like_rhs(stream->member);
        HSP_TRY(hsp_unpack_next_member(stream));
    }
    return HSP_OK;
}

static hsp_status reopen_at(hsp_stream *stream, const char *path, const char *name) {
    if (!stream->regular) {
        return hsp_fail(HSP_ERROR_INPUT, "this archive must be read twice, and a pipe cannot be; "
                                         "save it to a file");
    }
    hsp_stream_close(stream);
    HSP_TRY(hsp_stream_open_archive(stream, path));
    return find_member(stream, name);
}

/* The matrix is the member named after its folder, or else the only one that could be it. */
static hsp_status find_matrix(hsp_stream *stream, const char *path) {
    char candidates[2][HSP_MEMBER_SIZE] = {"", ""};
    char first_array[HSP_MEMBER_SIZE] = "";
    bool pickled = false;
    int count = 0;
    while (stream->member[0] != '\0') {
        if (has_matrix_extension(stream->member) && is_named_after_folder(stream->member)) {
            return HSP_OK;
        }
        if (is_named_like_rhs(stream->member)) {
            stream->passed_rhs = true;
        } else if (has_matrix_extension(stream->member) && count < 2) {
            memcpy(candidates[count++], stream->member, HSP_MEMBER_SIZE);
        } else if (hsp_has_extension(stream->member, ".npy") && first_array[0] == '\0') {
            memcpy(first_array, stream->member, HSP_MEMBER_SIZE);
        }
        pickled |= hsp_has_extension(stream->member, ".pkl"); /* as PyTorch saves */
        HSP_TRY(hsp_unpack_next_member(stream));
    }
    if (count == 0 && first_array[0] != '\0') {
        return reopen_at(stream, path, first_array);
    }
    if (count == 0 && pickled) {
        return hsp_fail(HSP_ERROR_INPUT, HSP_PICKLE_REFUSAL);
    }
    if (count == 0) {
        return hsp_fail(HSP_ERROR_INPUT, "the archive holds no matrix named like NAME.mtx or "
                                         "NAME.rb; unpack it and name the file");
    }
    if (count > 1) {
        return hsp_fail(HSP_ERROR_INPUT,
                        "the archive holds several matrices, such as %s and %s; unpack it and "
                        "name one",
                        candidates[0], candidates[1]);
    }
    return reopen_at(stream, path, candidates[0]);
}

hsp_status hsp_stream_open(hsp_stream *stream, const char *path, const char *member) {
    HSP_TRY(hsp_stream_open_archive(stream, path));
    if (stream->member[0] == '\0') {
        return HSP_OK;
    }
    HSP_TRY(member[0] == '\0' ? find_matrix(stream, path) : find_member(stream, member));
    if (hsp_has_extension(stream->member, ".npy")) {
        hsp_unpack_expose(stream);
    }
    return HSP_OK;
}

hsp_status hsp_stream_find_rhs(hsp_stream *stream, const char *path, bool *found) {
    const char *extension = strrchr(stream->member, '.');
    *found = false;
    if (extension != NULL) {
        char name[HSP_MEMBER_SIZE + 8];
        snprintf(name, sizeof name, "%.*s_b.mtx", (int)(extension - stream->member),
                 stream->member);
        HSP_TRY(stream->passed_rhs ? reopen_at(stream, path, name) : find_member(stream, name));
        *found = stream->member[0] != '\0';
    }
    return HSP_OK;
}

void hsp_stream_close(hsp_stream *stream) {
    hsp_unpack_close(stream);
    if (stream->open) {
        close(stream->descriptor);
    }
    *stream = (hsp_stream){0};
}
