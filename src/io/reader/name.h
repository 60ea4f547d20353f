/* What the name of an input stands for. Besides a file's path, it may be
 *   FILE:CHOICE   where the choice is one of the file's arrays, or one of two ways to read it
 *   PREFIX        for the parts PREFIX.00000, PREFIX.00001 and so on, as hypre writes them */
#ifndef HSP_IO_READER_NAME_H
#define HSP_IO_READER_NAME_H

#include <limits.h>
#include <stdbool.h>

typedef struct hsp_input_name {
    char file[PATH_MAX + 1]; /* for a prefix, its lowest part */
    const char *choice;      /* "" if there is none */
} hsp_input_name;

/* A file that has the whole name comes first. If nothing exists, the file is the whole name. */
void hsp_resolve_name(const char *path, hsp_input_name *name);

/* The files PREFIX.NUMBER, where the number has at least five digits. An ending such as .gz may
 * follow it. */
typedef struct hsp_part_set {
    char prefix[PATH_MAX + 1];
    char ending[8];
    int count; /* one more than the highest number that exists */
} hsp_part_set;

bool hsp_is_part_name(const char *file);

/* Finds the set that a file belongs to. Returns false if it is not named like a part. */
bool hsp_find_part_set(const char *file, hsp_part_set *set);

typedef struct hsp_part_path {
    char text[PATH_MAX + 32];
} hsp_part_path;

hsp_part_path hsp_path_of_part(const hsp_part_set *set, int number);

#endif
