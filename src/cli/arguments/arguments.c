#include "cli/arguments/command.h"
#include "cli/arguments/nearest.h"

#include <stdlib.h>
#include <string.h>

static hsp_status check_operands(const arguments *given) {
    const command *chosen = given->command;
    if (given->operand_count < chosen->least_operands) {
        return fail(HSP_ERROR_INPUT, "%s needs %s, as in: halosparse %s %s", chosen->name,
                    chosen->operands, chosen->name, chosen->example);
    }
    if (given->operand_count > chosen->most_operands) {
        return fail(HSP_ERROR_INPUT, "%s takes only %s, so '%s' is one word too many", chosen->name,
                    chosen->most_operands > 0 ? chosen->operands : "flags",
                    given->operands[chosen->most_operands]);
    }
    return HSP_OK;
}

static hsp_status find_command(const char *name, const command **chosen) {
    nearest search = {.typed = name};
    for (int i = 0; commands[i] != NULL; i++) {
        if (strcmp(name, commands[i]->name) == 0) {
            *chosen = commands[i];
            return HSP_OK;
        }
        nearest_consider(&search, commands[i]->name);
    }
    if (name[0] == '-' || name[0] == '\0' || strpbrk(name, "./:") != NULL) {
        return fail(HSP_ERROR_INPUT,
                    "a subcommand comes first, as in: halosparse solve %s; "
                    "halosparse --help lists them",
                    solve_command.example);
    }
    return fail(HSP_ERROR_INPUT, "unknown subcommand '%s'; the nearest is '%s'", name, search.word);
}

hsp_status arguments_parse(int argc, char **argv, arguments *given) {
    *given = (arguments){.element_size = sizeof(double)};
    for (int i = 1; i < argc && strcmp(argv[i], "--") != 0; i++) {
        given->json |= strcmp(argv[i], "--json") == 0;
    }
    const char *first = argc > 1 ? argv[1] : "";
    if (strcmp(first, "--version") == 0) {
        given->request = REQUEST_VERSION;
        return HSP_OK;
    }
    if (strcmp(first, "help") == 0 || strcmp(first, "--help") == 0 || strcmp(first, "-h") == 0) {
        const bool topic = argc > 2 && argv[2][0] != '-';
        const bool reference = topic && strcmp(argv[2], "options") == 0;
        given->request = reference ? REQUEST_REFERENCE : REQUEST_HELP;
        return topic && !reference ? find_command(argv[2], &given->command) : HSP_OK;
    }
    TRY(find_command(first, &given->command));
    TRY(parse_flags(argc - 1, argv + 1, given));
    if (given->request == REQUEST_RUN) {
        TRY(check_operands(given));
        TRY(hsp_options_check(given->options));
    }
    return HSP_OK;
}

void arguments_release(arguments *given) {
    free(given->operands);
    free(given->options);
}
