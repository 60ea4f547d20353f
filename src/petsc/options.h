/* The library's options in PETSc's database: expected-k=8 is -hsp_expected_k 8. */
#ifndef HSP_PETSC_OPTIONS_H
#define HSP_PETSC_OPTIONS_H

#include "petsc/plugin.h"

enum {
    OPTIONS_SIZE = 2 * PETSC_MAX_PATH_LEN
};

/* The key=value text of one scope's options under an object's prefix, or under none for NULL. */
PetscErrorCode options_read(PetscObject object, const char *scope, char text[OPTIONS_SIZE]);
/* One option's value, which is left alone if the option is not set. */
PetscErrorCode options_read_one(PetscObject object, const char *key, char *value, size_t size);
/* Lists the options for -help, and refuses a -hsp_* under the object's prefix that is not one. */
PetscErrorCode options_list(PetscObject object, option_items PetscOptionsObject);

#endif
