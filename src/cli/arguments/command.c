#include "cli/arguments/command.h"

#include <stdlib.h>
#include <string.h>

const command *const commands[] = {
    &solve_command,   &multiply_command, &info_command,   &partition_command,
    &convert_command, &bench_command,    &doctor_command, NULL};

void write_option(FILE *options, const char *key, const char *value) {
    fprintf(options, " %s=\"", key);
    for (; *value != '\0'; value++) {
        if (*value == '"' || *value == '\\') {
            fputc('\\', options);
        }
        fputc(*value, options);
    }
    fputc('"', options);
}

int find_option(const char *name) {
    for (int option = 0; hsp_option_describe(option, HSP_OPTION_NAME) != NULL; option++) {
        if (strcmp(name, hsp_option_describe(option, HSP_OPTION_NAME)) == 0) {
            return option;
        }
    }
    return -1;
}

int find_flag(const command *chosen, const char *name) {
    for (int index = 0; chosen->flags[index].name != NULL; index++) {
        if (strcmp(chosen->flags[index].name, name) == 0) {
            return index;
        }
    }
    return -1;
}

/* The solver's `order` matters to any command that partitions rows for a matrix. */
bool command_takes(const command *chosen, int option) {
    const char *name = hsp_option_describe(option, HSP_OPTION_NAME);
    const char *scope =
        strcmp(name, "order") == 0 ? "matrix" : hsp_option_describe(option, HSP_OPTION_SCOPE);
    return find_flag(chosen, name) < 0 && strstr(chosen->scopes, scope) != NULL;
}

uint64_t option_bit(const char *name) {
    int option = 0;
    while (strcmp(hsp_option_describe(option, HSP_OPTION_NAME), name) != 0) {
        option++;
    }
    return UINT64_C(1) << option;
}

size_t precision_size(const char *name) {
    return strcmp(name, "f16") == 0 ? 2 : strcmp(name, "f32") == 0 ? sizeof(float) : sizeof(double);
}

hsp_status parse_count(const char *name, const char *text, int most, int *count) {
    char *end;
    const long number = strtol(text, &end, 10);
    if (*end != '\0' || number < 1 || number > most) {
        return fail(HSP_ERROR_INPUT, "--%s cannot be '%s'; it takes a whole number from 1 to %d",
                    name, text, most);
    }
    *count = (int)number;
    return HSP_OK;
}
