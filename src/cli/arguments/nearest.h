/* Finds the known word that a mistyped one was meant to be. */
#ifndef HSP_CLI_ARGUMENTS_NEAREST_H
#define HSP_CLI_ARGUMENTS_NEAREST_H

typedef struct nearest {
    const char *typed;
    const char *word; /* the best so far; NULL at first */
    int distance;
} nearest;

/* Call it for each known word. The distance is 0 only if the typed word is one of them. */
void nearest_consider(nearest *search, const char *word);

#endif
