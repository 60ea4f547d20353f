/* PETSc's ways of changing a matrix. */
#ifndef HSP_TESTS_PETSC_CHANGES_H
#define HSP_TESTS_PETSC_CHANGES_H

#include "fixture.h"

typedef struct scene {
    MatType type;
    Mat mat;    /* the one that changes */
    Mat source; /* what it is computed from, or NULL */
    int round;  /* 0 while preparing, and then the number of the change */
} scene;

typedef struct change {
    const char *name;
    void (*prepare)(scene *self); /* makes the matrices */
    void (*apply)(scene *self);
} change;

/* Both end with an entry that has no name. The neutral ones keep the products of a real matrix. */
extern const change changes[];
extern const change neutral_changes[];

#endif
