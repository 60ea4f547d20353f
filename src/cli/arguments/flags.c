#include "cli/arguments/command.h"
#include "cli/arguments/nearest.h"

#include <getopt.h>
#include <stdlib.h>
#include <string.h>

/* What getopt_long returns, beside the letters. */
enum {
    OPERAND = 1,
    JSON = 256,
    LIBRARY_OPTION,
    OWN_FLAG /* plus its index */
};

/* Builds getopt_long's table of long flags, and its string of short ones in `letters`. The
 * library's options are accepted even where they have no effect, since scripts pass the same
 * device, partitioner and format to every subcommand. Only the solver's are left out there. */
static struct option *list_flags(const command *chosen, char *letters) {
    int options = 0;
    while (hsp_option_describe(options, HSP_OPTION_NAME) != NULL) {
        options++;
    }
    struct option *list = calloc(MOST_FLAGS + options + 3, sizeof *list);
    if (list == NULL) {
        return NULL;
    }
    struct option *next = list;
    letters = stpcpy(letters, "-:h");
    for (int i = 0; chosen->flags[i].name != NULL; i++) {
        const flag *own = &chosen->flags[i];
        *next++ = (struct option){own->name, required_argument, NULL, OWN_FLAG + i};
        letters += own->letter ? sprintf(letters, "%c:", own->letter) : 0;
    }
    for (int i = 0; i < options; i++) {
        if (command_takes(chosen, i) ||
            strcmp(hsp_option_describe(i, HSP_OPTION_SCOPE), "solver") != 0) {
            const char *name = hsp_option_describe(i, HSP_OPTION_NAME);
            *next++ = (struct option){name, required_argument, NULL, LIBRARY_OPTION};
        }
    }
    *next++ = (struct option){"json", no_argument, NULL, JSON};
    *next = (struct option){"help", no_argument, NULL, 'h'};
    return list;
}

/* Refuses an unknown flag, and suggests the nearest. `code` is what getopt_long made of the word.
 * That accepts abbreviations, but this does not: a new option could make one ambiguous, and break a
 * script. */
static hsp_status check_spelling(const command *chosen, const struct option *list, const char *word,
                                 int code) {
    const int dashes = (int)strspn(word, "-");
    char name[64];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(word + dashes, "="), word + dashes);
    nearest search = {.typed = name};
    for (; list->name != NULL; list++) {
        nearest_consider(&search, list->name);
    }
    const bool exact = search.distance == 0;
    if (dashes == 2 && exact && code == '?') {
        return fail(HSP_ERROR_INPUT, "--%s takes no value", name);
    }
    if (dashes == 2 ? exact : code != '?' && (!exact || strlen(name) == 1)) {
        return HSP_OK;
    }
    if (!exact && find_option(name) >= 0) {
        return fail(HSP_ERROR_INPUT, "--%s has no effect on %s", name, chosen->name);
    }
    return fail(HSP_ERROR_INPUT, "%s has no flag %.*s%s; the nearest is --%s", chosen->name, dashes,
                word, name, search.word);
}

static hsp_status read_flags(int argc, char **argv, const struct option *list, const char *letters,
                             FILE *options, arguments *given) {
    const command *chosen = given->command;
    for (;;) {
        const char *word = argv[optind];
        int index = 0;
        const int code = getopt_long(argc, argv, letters, list, &index);
        if (code == -1) {
            return HSP_OK;
        }
        if (code == OPERAND) {
            given->operands[given->operand_count++] = optarg;
            continue;
        }
        TRY(check_spelling(chosen, list, word, code));
        if (code == 'h') {
            given->request = REQUEST_HELP;
            return HSP_OK;
        }
        if (code == JSON) {
            continue;
        }
        if (code == ':' || *optarg == '\0' ||
            (optarg == argv[optind - 1] && strncmp(optarg, "--", 2) == 0)) {
            return fail(HSP_ERROR_INPUT, "%s needs a value", word);
        }
        if (code == LIBRARY_OPTION) {
            write_option(options, list[index].name, optarg);
            given->named |= option_bit(list[index].name);
            if (strcmp(list[index].name, "precision") == 0) {
                given->element_size = precision_size(optarg);
            }
        }
        for (int i = 0; chosen->flags[i].name != NULL; i++) {
            if (code == OWN_FLAG + i || code == chosen->flags[i].letter) {
                given->values[i] = optarg;
            }
        }
    }
}

hsp_status parse_flags(int argc, char **argv, arguments *given) {
    char letters[2 * MOST_FLAGS + 4];
    struct option *list = list_flags(given->command, letters);
    size_t length;
    FILE *options = open_memstream(&given->options, &length);
    given->operands = calloc(argc, sizeof *given->operands);
    hsp_status status = HSP_ERROR_MEMORY;
    if (list != NULL && options != NULL && given->operands != NULL) {
        fputs("timeout=600 ", options); /* the library waits for ever, but a job must end */
        fputs(given->command->presets ? given->command->presets : "", options);
        status = read_flags(argc, argv, list, letters, options, given);
    }
    free(list);
    if (options == NULL || fclose(options) != 0 || status == HSP_ERROR_MEMORY) {
        return out_of_memory("the command line");
    }
    while (optind < argc && status == HSP_OK) {
        given->operands[given->operand_count++] = argv[optind++];
    }
    return status;
}
