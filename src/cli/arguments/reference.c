#include "cli/arguments/command.h"

#include <string.h>

static const char introduction[] =
    "# Options\n\n"
    "An option is `key=value` in the library and `--key value` on the [command line](command.md).\n"
    "In the library, a value with spaces goes in double quotes, and options given to a context "
    "are\n"
    "defaults for its handles. `HSP_OPTIONS` in the environment overrides both, but may not "
    "change\n"
    "the type, location or numbering of a program's vectors.\n\n"
    "`halosparse help options` prints this page. After a change to the option table,\n"
    "`cmake --build build --target options-page` rewrites it.\n";

static const struct section {
    const char *scope;
    const char *title;
    const char *call;
} sections[] = {
    {"context", "Context", "hsp_context_create"}, {"partition", "Partition", "hsp_rows_partition"},
    {"matrix", "Matrix", "hsp_matrix_create"},    {"csr", "CSR arrays", "hsp_matrix_from_csr"},
    {"solver", "Solver", "hsp_solver_create"},
};

/* A bar would end the table's cell, and a star or an angle bracket start markup. */
static void print_cell(FILE *out, const char *text) {
    for (; *text != '\0'; text++) {
        if (strchr("|*<", *text) != NULL) {
            fputc('\\', out);
        }
        fputc(*text, out);
    }
}

static void print_values(FILE *out, int option) {
    const char *type = hsp_option_describe(option, HSP_OPTION_TYPE);
    const char *minimum = hsp_option_describe(option, HSP_OPTION_MINIMUM);
    if (*minimum != '\0') {
        fprintf(out, "%s, %s to %s", type, minimum,
                hsp_option_describe(option, HSP_OPTION_MAXIMUM));
    } else if (hsp_option_choice(option, 0) == NULL) {
        fputs(type, out);
    }
    for (int i = 0; hsp_option_choice(option, i) != NULL; i++) {
        fprintf(out, "%s`%s`", i > 0 ? ", " : "", hsp_option_choice(option, i));
    }
}

static void print_row(FILE *out, int option) {
    const char *fallback = hsp_option_describe(option, HSP_OPTION_DEFAULT);
    fprintf(out, "| `%s` | ", hsp_option_describe(option, HSP_OPTION_NAME));
    print_values(out, option);
    fprintf(out, *fallback != '\0' ? " | `%s` | " : " | %s| ", fallback);
    print_cell(out, hsp_option_describe(option, HSP_OPTION_HELP));
    fputs(" |\n", out);
}

void print_reference(FILE *out) {
    fputs(introduction, out);
    for (size_t i = 0; i < sizeof sections / sizeof *sections; i++) {
        fprintf(out, "\n## %s\n\nTaken by `%s`.\n\n", sections[i].title, sections[i].call);
        fputs("| Option | Values | Default | Meaning |\n|---|---|---|---|\n", out);
        for (int option = 0; hsp_option_describe(option, HSP_OPTION_NAME) != NULL; option++) {
            if (strcmp(hsp_option_describe(option, HSP_OPTION_SCOPE), sections[i].scope) == 0) {
                print_row(out, option);
            }
        }
    }
}
