/* The lists in bench's flags. After a failure too, the caller frees the strings that it got. */
#ifndef HSP_CLI_COMMANDS_BENCH_SYNTAX_H
#define HSP_CLI_COMMANDS_BENCH_SYNTAX_H

#include "cli/arguments/command.h"

enum {
    MOST_ITEMS = 256
};

typedef struct list {
    int count;
    const char *items[MOST_ITEMS];
    char *storage;
} list;

/* An entry of --formats, such as crsd:graphs=off. */
typedef struct contender {
    const char *name;
    char *matrix_options;
    char *solver_options;
} contender;

/* Blanks around an item are dropped. */
hsp_status split(const char *text, const char *separator, list *made);
/* Marks the names that the value of the flag --name lists. */
hsp_status parse_choices(const char *name, const char *text, const char *const *names, int count,
                         bool *chosen);
/* Appends to a string from malloc, or to NULL, and has the library check the result. */
hsp_status add_option(char **options, const char *key, const char *value);
hsp_status parse_contender(const char *name, contender *entry);

#endif
