/* The halosparse command. It parses the command line, runs one subcommand on all ranks, and prints
 * the result on rank 0. It sees only the library's public header.
 *   arguments/  the command line and the help
 *   commands/   a file or a folder for each subcommand
 *   session/    the stages, files and vectors that subcommands share
 *   output/     results, progress and failures, as JSON or as text
 *   process/    the start of MPI, collective calls and signals */
#include "cli/output/json.h"
#include "cli/output/progress.h"
#include "cli/process/launch.h"
#include "cli/session/files.h"
#include "cli/session/session.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

static int exit_status(hsp_status status) {
    switch (status) {
    case HSP_OK:
        return 0;
    case HSP_NOT_CONVERGED:
        return 1;
    case HSP_ERROR_INPUT:
    case HSP_ERROR_DECLINED:
        return 2;
    default:
        return 3;
    }
}

/* METIS and NCCL print to standard output, which would corrupt JSON or data written there. So this
 * redirects standard output to standard error, and returns a private stream to the original. */
static FILE *reserve_standard_output(void) {
    const int copy = dup(STDOUT_FILENO);
    FILE *reserved = copy < 0 ? NULL : fdopen(copy, "w");
    if (reserved == NULL) {
        return stdout;
    }
    dup2(STDERR_FILENO, STDOUT_FILENO);
    return reserved;
}

/* Prints the message, if there is one. Output that was lost is a failure too. */
static hsp_status conclude(FILE *out, hsp_status status) {
    if ((fflush(out) != 0 || ferror(out)) && exit_status(status) < 2) {
        status = fail(HSP_ERROR_SYSTEM, "cannot write to standard output: %s", strerror(errno));
    }
    if (status != HSP_OK) {
        failure_print();
    }
    return status;
}

static hsp_status describe_program(const arguments *given) {
    if (!launched_first()) {
        return HSP_OK;
    }
    if (given->request == REQUEST_VERSION) {
        printf(given->json ? "{\"version\": \"%s\"}\n" : "halosparse %s\n", hsp_version());
    } else if (given->request == REQUEST_REFERENCE) {
        print_reference(stdout);
    } else if (given->command != NULL) {
        print_help(given->command, stdout);
    } else {
        print_overview(stdout);
    }
    return conclude(stdout, HSP_OK);
}

static hsp_status print_result(const session *run, hsp_status status, FILE *out) {
    if (run->given->json) {
        if (status != HSP_OK) {
            const char *key = status == HSP_NOT_CONVERGED ? "advice" : "error";
            cJSON_AddStringToObject(run->result, key, failure_message());
        }
        if (!json_write(run->result, out)) {
            fputs("{\"error\": \"out of host memory\"}\n", out);
            status = out_of_memory("the result");
        }
    } else if (exit_status(status) < 2 || json_item(run->result, "results") != NULL) {
        run->given->command->print(run->result, out);
    }
    return conclude(out, status);
}

/* Collective. Refuses ranks that were started with different subcommands or flags, since each would
 * wait for calls that the others never make. Options and the names of files are left out here: the
 * library compares those. */
static hsp_status check_same_work(const arguments *given) {
    const command *chosen = given->command;
    char work[FAILURE_SIZE];
    snprintf(work, sizeof work, "%s %d", chosen->name, given->operand_count);
    for (int i = 0; chosen->flags[i].name != NULL; i++) {
        const bool file = strcmp(chosen->flags[i].value, "FILE") == 0;
        const char *value = given->values[i] == NULL ? "" : file ? "FILE" : given->values[i];
        snprintf(work + strlen(work), sizeof work - strlen(work), "|%s", value);
    }
    uint32_t digest = 0;
    for (const char *letter = work; *letter != '\0'; letter++) {
        digest = digest * 1000003 + (unsigned char)*letter;
    }
    if (largest_of_ranks(digest) != digest) {
        return fail(HSP_ERROR_INPUT, "the ranks were started with different subcommands or flags; "
                                     "give all the same command line");
    }
    return HSP_OK;
}

/* `parsed` is the status of parsing the command line. MPI is started even if that failed, so that
 * one rank reports the mistake and not all of them. */
static hsp_status run_command(arguments *given, hsp_status parsed) {
    const char **output = parsed == HSP_OK ? output_of(given) : NULL;
    const bool piped = output != NULL && *output != NULL && means_standard_output(*output);
    if (piped && given->json) {
        parsed = fail(HSP_ERROR_INPUT,
                      "%s: with --json, standard output holds the JSON object "
                      "alone; name a file",
                      *output);
    }
    FILE *out = given->json || piped ? reserve_standard_output() : stdout;
    launch();
    session run = {.given = given, .result = cJSON_CreateObject()};
    MPI_Comm_rank(MPI_COMM_WORLD, &run.rank);
    snprintf(run.standard_output, sizeof run.standard_output, "/dev/fd/%d", fileno(out));
    if (piped && !given->json) {
        *output = run.standard_output;
        out = stdout; /* which now leads to standard error */
    }

    hsp_status status = agree(parsed);
    if (status == HSP_OK) {
        status = agree(check_same_work(given));
    }
    if (status == HSP_OK) {
        progress_start(run.rank == 0);
        status = given->command->run(&run);
        failure_note(status);
        progress_stop();
    }
    if (piped && json_item(run.result, "output") != NULL) {
        cJSON_SetValuestring(json_item(run.result, "output"), "standard output");
    }
    if (run.rank == 0) {
        status = print_result(&run, status, out);
    }
    /* A launcher ends the job when one rank exits with an error, so all wait for the output. */
    status = agree(status);
    session_close(&run);
    MPI_Finalize();
    return status;
}

int main(int argc, char **argv) {
    arguments given;
    hsp_status status = arguments_parse(argc, argv, &given);
    if (status == HSP_OK && given.request != REQUEST_RUN) {
        status = describe_program(&given);
    } else {
        status = run_command(&given, status);
    }
    arguments_release(&given);
    return exit_status(status);
}
