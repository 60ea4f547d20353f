#include "cli/command.h"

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

bool command_takes(const command *chosen, int option) {
    for (const flag *own = chosen->flags; own->name != NULL; own++) {
        if (strcmp(own->name, hsp_option_describe(option, HSP_OPTION_NAME)) == 0) {
            return false;
        }
    }
    return strstr(chosen->scopes, hsp_option_describe(option, HSP_OPTION_SCOPE)) != NULL;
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
