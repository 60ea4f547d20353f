#include "cli/output/display.h"
#include "cli/session/session.h"

#include <limits.h>
#include <string.h>
#include <sys/stat.h>

/* The dot of the extension that names the format, which that of a compression may follow; or NULL.
 */
static const char *find_extension(const char *output) {
    static const char *const compressions[] = {".gz", ".bz2", ".xz", ".zst"};
    const char *name = basename(output);
    const char *dot = strrchr(name, '.');
    for (size_t i = 0; dot != NULL && i < sizeof compressions / sizeof *compressions; i++) {
        if (strcasecmp(dot, compressions[i]) == 0) {
            return memrchr(name, '.', (size_t)(dot - name));
        }
    }
    return dot;
}

/* NAME_b.mtx beside NAME.mtx, as SuiteSparse names it, or "" beside anything but a regular file. */
static void name_rhs_file(const session *run, const char *output, char path[PATH_MAX]) {
    struct stat about;
    const char *dot = find_extension(output);
    const bool regular = dot != NULL && stat(output, &about) == 0 && S_ISREG(about.st_mode);
    path[0] = '\0';
    if (regular && run->rank == 0) {
        snprintf(path, PATH_MAX, "%.*s_b.mtx", (int)(dot - output), output);
    }
}

/* A text file holds the matrix alone. The user did not name the file beside it, so one
 * that is already there is left as it is. Only rank 0 looks at the paths. */
static hsp_status keep_rhs(session *run, const char *output) {
    const char *dot = find_extension(output);
    const bool included = dot != NULL && (strncasecmp(dot, ".petsc", strlen(".petsc")) == 0 ||
                                          strcasecmp(dot, ".npz") == 0);
    if (largest_of_ranks(run->rank == 0 && included) > 0) {
        return HSP_OK;
    }
    int k;
    double *values;
    TRY(hsp_rows_stored_rhs(run->rows, &k, &values));
    pool_adopt(&run->memory, values);
    if (k == 0) {
        return HSP_OK;
    }
    char path[PATH_MAX];
    name_rhs_file(run, output, path);
    struct stat about;
    if (largest_of_ranks(path[0] != '\0' && lstat(path, &about) != 0) > 0) {
        TRY(hsp_rows_write_vectors(run->rows, HSP_AXIS_ROWS, path, k, values));
        cJSON_AddStringToObject(run->result, "rhs_output", path);
        return HSP_OK;
    }
    char warning[PATH_MAX + 128];
    snprintf(warning, sizeof warning, "the source's right-hand sides were not written: %s%s", path,
             path[0] ? " is already there; remove it, and convert again"
                     : "name a .mtx, .npz or .petsc file to keep them");
    session_warn(run, warning);
    return HSP_OK;
}

static hsp_status warn_of_guess(session *run) {
    int k;
    double *values;
    TRY(hsp_rows_stored_guess(run->rows, &k, &values));
    pool_adopt(&run->memory, values);
    if (k > 0) {
        session_warn(run,
                     "the source's guess was not written; --guess SOURCE:x reads it from there");
    }
    return HSP_OK;
}

static hsp_status run_convert(session *run) {
    const char *output = run->given->operands[1];
    TRY(session_load(run, output));
    stage_begin(run, "writing");
    TRY(hsp_rows_write(run->rows, output));
    cJSON_AddStringToObject(run->result, "output", output);
    TRY(keep_rhs(run, output));
    TRY(warn_of_guess(run));
    stage_end(run, "run");
    return HSP_OK;
}

static void print_convert(const cJSON *result, FILE *out) {
    show_source(out, result);
    show_ending(out, result, "write");
    if (json_item(result, "rhs_output") != NULL) {
        show(out, "", "%s, with the right-hand sides", json_text(result, "rhs_output"));
    }
}

const command convert_command = {
    .name = "convert",
    .operands = "SOURCE OUTPUT",
    .least_operands = 2,
    .most_operands = 2,
    .summary = "Write a matrix as .mtx, .npz, .petsc, .txt or .csv",
    .example = "poisson2d:100 poisson.petsc",
    .scopes = "",
    .presets = "device=cpu",
    .writes = HSP_WRITE_MATRIX,
    .output_operand = 1,
    .run = run_convert,
    .print = print_convert,
};
