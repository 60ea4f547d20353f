#include "cli/session/files.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

const char **output_of(arguments *given) {
    const command *chosen = given->command;
    if (chosen->output_operand > 0) {
        return &given->operands[chosen->output_operand];
    }
    const int index = find_flag(chosen, "output");
    return index < 0 ? NULL : &given->values[index];
}

static bool leads_to(const char *path, const struct stat *file) {
    struct stat about;
    return stat(path, &about) == 0 && about.st_dev == file->st_dev && about.st_ino == file->st_ino;
}

/* A name with an extension asks for a format, and standard output has only the usual one. */
bool means_standard_output(const char *path) {
    struct stat stream;
    return strcmp(path, "-") == 0 ||
           (strchr(basename(path), '.') == NULL && fstat(STDOUT_FILENO, &stream) == 0 &&
            leads_to(path, &stream) && !leads_to("/dev/null", &stream));
}

typedef struct flag_role {
    char text[48];
} flag_role;

/* Returns the end of the list. */
static hsp_file *list_inputs(const arguments *given, flag_role *roles, hsp_file *next) {
    const command *chosen = given->command;
    const int sources = chosen->output_operand > 0 ? chosen->output_operand : given->operand_count;
    for (int i = 0; i < sources; i++) {
        *next++ = (hsp_file){HSP_READ_SOURCE, given->operands[i], "the matrix"};
    }
    for (int i = 0; chosen->flags[i].name != NULL; i++) {
        const flag *own = &chosen->flags[i];
        if (strcmp(own->value, "FILE") == 0 && strcmp(own->name, "output") != 0) {
            const bool guess = strcmp(own->name, "guess") == 0;
            snprintf(roles[i].text, sizeof roles[i].text, "the file of --%s", own->name);
            *next++ =
                (hsp_file){guess ? HSP_READ_GUESS : HSP_READ_FILE, given->values[i], roles[i].text};
        }
    }
    return next;
}

hsp_status check_files(session *run, const char *output, int more_count, const hsp_file *more) {
    pool memory = {0};
    const int most = run->given->operand_count + MOST_FLAGS + 2 + more_count;
    hsp_file *files = pool_host(&memory, most, sizeof *files);
    hsp_status status = agree(memory.status);
    if (status == HSP_OK) {
        flag_role roles[MOST_FLAGS];
        hsp_file *next = list_inputs(run->given, roles, files);
        *next++ = (hsp_file){run->given->command->writes, output, "the output"};
        /* Like an input, standard output is a file that nothing else may be written to. */
        if (output != run->standard_output) {
            *next++ = (hsp_file){HSP_READ_FILE, run->standard_output, "standard output"};
        }
        for (int i = 0; i < more_count; i++) {
            *next++ = more[i];
        }
        status = hsp_check_files(run->context, (int)(next - files), files);
    }
    pool_release(&memory);
    return status;
}
