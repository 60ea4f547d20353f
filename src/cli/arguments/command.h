/* A subcommand, and the command line that calls it. */
#ifndef HSP_CLI_ARGUMENTS_COMMAND_H
#define HSP_CLI_ARGUMENTS_COMMAND_H

#include "cli/output/failure.h"

#include <cjson/cJSON.h>
#include <stdbool.h>
#include <stdio.h>

enum {
    MOST_FLAGS = 12,
    MOST_COLUMNS = 65536
};

/* A flag that belongs to one subcommand, as opposed to an option of the library. If both have the
 * same name, the flag wins. A flag whose `value` is "FILE" names an input, which no output may
 * replace. The exception is the flag "output". */
typedef struct flag {
    const char *name;
    char letter;
    const char *value; /* what the help calls it */
    const char *help;
} flag;

struct session;

typedef struct command {
    const char *name;
    const char *operands; /* as the help shows them */
    int least_operands;
    int most_operands;
    const char *summary;
    const char *example;
    const char *scopes;  /* of the library options that matter to it */
    const char *presets; /* options that precede the user's */
    flag flags[MOST_FLAGS];
    hsp_file_use writes; /* to its output: vectors, unless this is set */
    int output_operand;  /* if not 0, this operand is the output, and no flag is */
    /* Collective, and agreed. Fills the session's result. */
    hsp_status (*run)(struct session *run);
    /* Shows that result to a person. */
    void (*print)(const cJSON *result, FILE *out);
} command;

extern const command solve_command, multiply_command, info_command, partition_command,
    convert_command, bench_command, doctor_command;
/* Ends with NULL. */
extern const command *const commands[];

typedef enum request {
    REQUEST_RUN,
    REQUEST_HELP, /* for the command, if there is one */
    REQUEST_REFERENCE,
    REQUEST_VERSION
} request;

typedef struct arguments {
    request request;
    bool json; /* valid even if the rest is not */
    const command *command;
    int operand_count;
    const char **operands;
    const char *values[MOST_FLAGS]; /* of the command's own flags, or NULL */
    char *options;                  /* all other flags, in the library's syntax */
    uint64_t named;                 /* a bit for each of those, by its number in the library */
    size_t element_size;            /* as --precision says */
} arguments;

/* Needs no MPI. Release the arguments after a failure too. */
hsp_status arguments_parse(int argc, char **argv, arguments *given);
void arguments_release(arguments *given);
/* The step of arguments_parse that reads the words after the subcommand, which is argv[0]. */
hsp_status parse_flags(int argc, char **argv, arguments *given);

/* Appends key="value", so that the library reads the value back unchanged. */
void write_option(FILE *options, const char *key, const char *value);
/* The index in the library's table, or -1. */
int find_option(const char *name);
/* Whether the option matters to the command, and is not hidden by one of its flags. */
bool command_takes(const command *chosen, int option);
/* The index of the command's own flag, or -1. */
int find_flag(const command *chosen, const char *name);
/* A library option's bit in arguments.named. */
uint64_t option_bit(const char *name);
/* The bytes of an element in a precision such as "f32". */
size_t precision_size(const char *name);
/* Reads the value of the flag --name as a whole number from 1 to most. */
hsp_status parse_count(const char *name, const char *text, int most, int *count);

void print_overview(FILE *out);
void print_help(const command *chosen, FILE *out);
/* The page docs/options.md. */
void print_reference(FILE *out);

#endif
