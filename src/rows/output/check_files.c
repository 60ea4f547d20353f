/* Checks the files of a whole run against each other, before any is read or written. */
#include "base/option_table.h"
#include "comm/context.h"
#include "comm/entry.h"
#include "io/formats/extension.h"
#include "io/generators/generator.h"
#include "io/reader/name.h"
#include "io/streams/output.h"
#include "io/streams/stream.h"

#include <string.h>
#include <sys/stat.h>

/* The files, with each source and each text of options replaced by the paths in it. */
typedef struct file_list {
    hsp_arena arena;
    hsp_file *files;
    int count;
} file_list;

static bool is_output(const hsp_file *file) {
    return file->use <= HSP_WRITE_TEXT;
}

static void add_file(file_list *list, hsp_file_use use, const char *path, const char *role) {
    if (path != NULL) {
        list->files[list->count++] = (hsp_file){use, path, role ? role : "another file"};
    }
}

/* Every option that takes a path reads it, unless it is named like crsd-dump. Paths that `listed`
 * has too are left out. */
static void add_options(file_list *list, const hsp_options *options, const hsp_options *listed) {
    for (int i = 0; i < options->table->count; i++) {
        const hsp_option *option = &options->table->options[i];
        const char *path = (const char *)options + option->offset;
        if (option->type == HSP_TYPE_PATH && *path != '\0' &&
            (listed == NULL || strcmp(path, (const char *)listed + option->offset) != 0)) {
            const bool written = strstr(option->name, "-dump") != NULL;
            add_file(list, written ? HSP_WRITE_TEXT : HSP_READ_FILE, path, option->name);
        }
    }
}

static hsp_status add_entry(file_list *list, const hsp_options *defaults, const hsp_file *file) {
    if ((unsigned)file->use > HSP_USE_OPTIONS) {
        return hsp_fail(HSP_ERROR_INPUT, "%s: its use is no hsp_file_use", file->path);
    }
    if (file->use == HSP_USE_OPTIONS) {
        hsp_options *options = hsp_arena_copy(&list->arena, defaults, sizeof *defaults);
        HSP_TRY(options ? hsp_options_parse(options, HSP_SCOPE_CONTEXT, file->path)
                        : HSP_ERROR_MEMORY);
        add_options(list, options, defaults);
    } else {
        const bool source = file->use == HSP_READ_SOURCE;
        add_file(list, file->use, source ? hsp_source_file(file->path) : file->path, file->role);
    }
    return HSP_OK;
}

static bool is_same_inode(const struct stat *one, const struct stat *other) {
    return one->st_dev == other->st_dev && one->st_ino == other->st_ino;
}

/* Whatever the links and the spelling. Files that do not exist yet are compared by where they
 * would be, and /dev/null has nothing to lose. */
static bool is_same_file(const char *one, const char *other) {
    struct stat about[3];
    if (stat(one, &about[0]) == 0 && stat(other, &about[1]) == 0) {
        const bool discards = stat("/dev/null", &about[2]) == 0 && is_same_inode(about, &about[2]);
        return is_same_inode(&about[0], &about[1]) && !discards;
    }
    hsp_target targets[2];
    return hsp_find_target(one, &targets[0]) == 0 && hsp_find_target(other, &targets[1]) == 0 &&
           strcmp(targets[0].path, targets[1].path) == 0;
}

/* An input may be a choice within a file, or have several parts. */
static bool would_replace(const hsp_file *output, const hsp_file *other) {
    if (is_output(other)) {
        return is_same_file(output->path, other->path);
    }
    hsp_input_name name;
    hsp_resolve_name(other->path, &name);
    /* Vectors may replace the guess, but not a file that may hold more than that. */
    if (other->use == HSP_READ_GUESS && output->use == HSP_WRITE_VECTORS &&
        strcmp(name.file, other->path) == 0 && !hsp_has_extension(name.file, ".npz") &&
        is_same_file(output->path, name.file)) {
        return false;
    }
    bool replaces = is_same_file(output->path, name.file);
    hsp_part_set parts = {0};
    struct stat about;
    if (stat(output->path, &about) == 0 && hsp_find_part_set(name.file, &parts)) {
        for (int part = 0; part < parts.count && !replaces; part++) {
            replaces = is_same_file(output->path, hsp_path_of_part(&parts, part).text);
        }
    }
    return replaces;
}

static hsp_status check_output(const file_list *list, const hsp_file *output) {
    for (const hsp_file *other = list->files; other < list->files + list->count; other++) {
        if (other != output && would_replace(output, other)) {
            return hsp_fail(HSP_ERROR_INPUT, "%s: %s would replace %s (%s); name another file",
                            output->path, output->role, other->role, other->path);
        }
    }
    HSP_TRY(hsp_output_check(output->path));
    hsp_output_format format;
    return hsp_format_of_name(output->path, output->use, &format);
}

static hsp_status check_all(const hsp_options *defaults, int count, const hsp_file *files,
                            file_list *list) {
    if (count < 0 || (count > 0 && files == NULL)) {
        return hsp_fail(HSP_ERROR_INPUT, "the list of files is NULL, or its count is negative");
    }
    list->files = HSP_ARRAY(&list->arena, hsp_file, ((int64_t)count + 1) * defaults->table->count);
    HSP_TRY(list->files ? HSP_OK : HSP_ERROR_MEMORY);
    for (int i = 0; i < count; i++) {
        HSP_TRY(files[i].path ? add_entry(list, defaults, &files[i]) : HSP_OK);
    }
    add_options(list, defaults, NULL);
    for (int i = 0; i < list->count; i++) {
        HSP_TRY(is_output(&list->files[i]) ? check_output(list, &list->files[i]) : HSP_OK);
    }
    return HSP_OK;
}

hsp_status hsp_check_files(hsp_context *context, int count, const hsp_file *files) {
    HSP_ENTER(context);
    file_list list = {0};
    const hsp_status status =
        context->team.rank == 0 ? check_all(&context->options, count, files, &list) : HSP_OK;
    hsp_arena_release(&list.arena);
    return hsp_agree(&context->team, status);
}
