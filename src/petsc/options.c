#include "petsc/options.h"

#include <petsc/private/petscimpl.h>

enum {
    NAME_SIZE = 256
};

/* What PETSc has a setting of its own for. */
static const char *petsc_counterpart(const char *key) {
    static const char *const pairs[][2] = {
        {"rtol", "-ksp_rtol"},
        {"atol", "-ksp_atol"},
        {"dtol", "-ksp_divtol"},
        {"max-iterations", "-ksp_max_it"},
        {"guess", "-ksp_initial_guess_nonzero"},
        {"norm", "-ksp_norm_type"},
        {"history", "KSPSetResidualHistory"},
        {"keep", "-ksp_max_it, after which x is the last iterate"},
        {"find-null-space", "MatSetNullSpace"},
        {"precision", "the precision that PETSc was built with"},
        {"index-bits", "the integers that PETSc was built with"},
        {"index-base", "indices from 0"},
        {"value-bits", "the precision that PETSc was built with"},
    };
    for (size_t i = 0; i < PETSC_STATIC_ARRAY_LENGTH(pairs); i++) {
        if (strcmp(key, pairs[i][0]) == 0) {
            return pairs[i][1];
        }
    }
    return NULL;
}

static void replace(char *text, char from, char to) {
    while ((text = strchr(text, from)) != NULL) {
        *text = to;
    }
}

static void flag_of(const char *key, char flag[NAME_SIZE]) {
    snprintf(flag, NAME_SIZE, "-hsp_%s", key);
    replace(flag + 1, '-', '_');
}

static PetscErrorCode look_up(PetscObject object, const char *key, const char **value) {
    char flag[NAME_SIZE];
    flag_of(key, flag);
    PetscBool set;
    *value = NULL;
    PetscCall(PetscOptionsFindPair(object ? object->options : NULL, object ? object->prefix : NULL,
                                   flag, value, &set));
    MPI_Comm comm = object ? object->comm : PETSC_COMM_SELF;
    PetscCheck(!set || petsc_counterpart(key) == NULL, comm, PETSC_ERR_SUP,
               "HaloSparse: %s is PETSc's to decide; use %s", flag, petsc_counterpart(key));
    PetscCheck(!set || *value != NULL, comm, PETSC_ERR_ARG_WRONG, "HaloSparse: %s needs a value",
               flag);
    return PETSC_SUCCESS;
}

PetscErrorCode options_read_one(PetscObject object, const char *key, char *value, size_t size) {
    const char *found;
    PetscCall(look_up(object, key, &found));
    if (found != NULL) {
        PetscCall(PetscStrncpy(value, found, size));
    }
    return PETSC_SUCCESS;
}

/* Quoted, so that any value stays one value, and pinned against HSP_OPTIONS. */
static PetscErrorCode append(char text[OPTIONS_SIZE], const char *key, const char *value) {
    char *end = text + strlen(text);
    PetscCheck(strlen(key) + 2 * strlen(value) + 6 <= (size_t)(text + OPTIONS_SIZE - end),
               PETSC_COMM_SELF, PETSC_ERR_ARG_WRONG, "HaloSparse: the value of %s is too long",
               key);
    end += sprintf(end, "%s:=\"", key);
    for (; *value != '\0'; value++) {
        if (*value == '"' || *value == '\\') {
            *end++ = '\\';
        }
        *end++ = *value;
    }
    sprintf(end, "\" ");
    return PETSC_SUCCESS;
}

PetscErrorCode options_read(PetscObject object, const char *scope, char text[OPTIONS_SIZE]) {
    text[0] = '\0';
    const char *key;
    for (int i = 0; (key = hsp_option_describe(i, HSP_OPTION_NAME)) != NULL; i++) {
        const char *value = NULL;
        if (strcmp(hsp_option_describe(i, HSP_OPTION_SCOPE), scope) == 0) {
            PetscCall(look_up(object, key, &value));
        }
        if (value != NULL) {
            PetscCall(append(text, key, value));
        }
    }
    return PETSC_SUCCESS;
}

/* Every option that the object takes has been looked up, so one that is left is a mistake. */
static PetscErrorCode refuse_unused(PetscObject object) {
    char start[NAME_SIZE];
    char key[NAME_SIZE] = "";
    const size_t length =
        snprintf(start, sizeof start, "%shsp_", object->prefix ? object->prefix : "");
    PetscInt count;
    char **names;
    char **values;
    PetscCall(PetscOptionsLeftGet(object->options, &count, &names, &values));
    for (PetscInt i = 0; i < count; i++) {
        if (strncmp(names[i], start, length) == 0) {
            snprintf(key, sizeof key, "%s", names[i] + length);
        }
    }
    PetscCall(PetscOptionsLeftRestore(object->options, &count, &names, &values));
    if (key[0] == '\0') {
        return PETSC_SUCCESS;
    }
    char text[OPTIONS_SIZE] = "";
    PetscCall(append(text, key, "auto"));
    replace(text, '_', '-');
    const bool unknown = hsp_options_check(text) != HSP_OK && strstr(hsp_last_error(), "unknown");
    SETERRQ(object->comm, PETSC_ERR_ARG_WRONG, "HaloSparse: -%s%s is not taken: %s", start, key,
            unknown ? hsp_last_error()
                    : "names have underscores, and options of the context have no prefix");
}

PetscErrorCode options_list(PetscObject object, option_items PetscOptionsObject) {
    const char *key;
    for (int i = 0; (key = hsp_option_describe(i, HSP_OPTION_NAME)) != NULL; i++) {
        const bool global = strcmp(hsp_option_describe(i, HSP_OPTION_SCOPE), "context") == 0;
        char flag[NAME_SIZE];
        char unused[NAME_SIZE];
        flag_of(key, flag);
        if (petsc_counterpart(key) == NULL && !(global && object->prefix != NULL)) {
            PetscCall(PetscOptionsString(flag, hsp_option_describe(i, HSP_OPTION_HELP), NULL,
                                         hsp_option_describe(i, HSP_OPTION_DEFAULT), unused,
                                         sizeof unused, NULL));
        }
    }
    return refuse_unused(object);
}
