#include "cli/arguments/command.h"

#include <string.h>

enum {
    INDENT = 26,
    WIDTH = 100
};

static const char sources[] =
    "SOURCE is a matrix file (Matrix Market, Harwell-Boeing, PETSc binary or METIS graph, plain "
    "or\n"
    "compressed) or a generator such as poisson3d:64, diffusion27:32, elasticity:20 or rmat:16.\n";

/* Prints the words from the given column on, wrapped at WIDTH. Returns the column reached. */
static int print_words(FILE *out, int column, const char *text) {
    while (*text != '\0') {
        const int length = (int)strcspn(text, " ");
        if (column + 1 + length > WIDTH) {
            column = fprintf(out, "\n%*s", INDENT - 1, "") - 1;
        }
        column += fprintf(out, " %.*s", length, text);
        text += length + strspn(text + length, " ");
    }
    return column;
}

static int print_flag(FILE *out, const flag *shown) {
    int column = fprintf(out, "  ");
    column += shown->letter ? fprintf(out, "-%c, ", shown->letter) : 0;
    column += fprintf(out, "--%s %s", shown->name, shown->value);
    if (column >= INDENT - 1) {
        fputc('\n', out);
        column = 0;
    }
    fprintf(out, "%*s", INDENT - 1 - column, "");
    return print_words(out, INDENT - 1, shown->help);
}

static void print_option(FILE *out, int option) {
    const char *type = hsp_option_describe(option, HSP_OPTION_TYPE);
    const flag shown = {.name = hsp_option_describe(option, HSP_OPTION_NAME),
                        .value = strcmp(type, "choice") == 0    ? "NAME"
                                 : strcmp(type, "integer") == 0 ? "N"
                                 : strcmp(type, "real") == 0    ? "X"
                                                                : "PATH",
                        .help = hsp_option_describe(option, HSP_OPTION_HELP)};
    int column = print_flag(out, &shown);
    char text[128];
    for (int i = 0; hsp_option_choice(option, i) != NULL; i++) {
        snprintf(text, sizeof text, "%s%s%c", i == 0 ? "One of " : "", hsp_option_choice(option, i),
                 hsp_option_choice(option, i + 1) ? ',' : '.');
        column = print_words(out, column, text);
    }
    const char *fallback = hsp_option_describe(option, HSP_OPTION_DEFAULT);
    if (*fallback != '\0') {
        snprintf(text, sizeof text, "[%s]", fallback);
        print_words(out, column, text);
    }
    fputc('\n', out);
}

void print_help(const command *chosen, FILE *out) {
    if (chosen->most_operands == 0) {
        fprintf(out, "Usage: halosparse %s [FLAG...]\n\n%s.\n\n", chosen->name, chosen->summary);
    } else {
        fprintf(out, "Usage: halosparse %s %s [FLAG...]\n\n%s.\n\n%s\n", chosen->name,
                chosen->operands, chosen->summary, sources);
    }
    for (const flag *own = chosen->flags; own->name != NULL; own++) {
        print_flag(out, own);
        fputc('\n', out);
    }
    print_flag(out, &(flag){"json", 0, "", "Print the result as one JSON object."});
    fputc('\n', out);

    const char *heading = "";
    for (int option = 0; hsp_option_describe(option, HSP_OPTION_NAME) != NULL; option++) {
        const char *scope = hsp_option_describe(option, HSP_OPTION_SCOPE);
        if (command_takes(chosen, option)) {
            if (strcmp(scope, heading) != 0) {
                heading = scope;
                fprintf(out, "\nOptions of the %s:\n", heading);
            }
            print_option(out, option);
        }
    }
    fprintf(out, "\nExample: halosparse %s %s\n", chosen->name, chosen->example);
}

void print_overview(FILE *out) {
    fputs("Usage: [mpirun -n RANKS] halosparse SUBCOMMAND SOURCE [FLAG...]\n\n"
          "Sparse products and Krylov solvers on many GPUs.\n\n",
          out);
    for (int i = 0; commands[i] != NULL; i++) {
        fprintf(out, "  %-11s %s\n", commands[i]->name, commands[i]->summary);
    }
    fprintf(
        out,
        "\n%s\n"
        "  halosparse SUBCOMMAND --help   the flags of a subcommand\n"
        "  halosparse help options        every option of the library, as Markdown\n"
        "  halosparse --version\n\n"
        "Exit status: 0 done, 1 not converged, 2 wrong usage or bad input, 3 the machine lacks\n"
        "something or failed.\n",
        sources);
}
