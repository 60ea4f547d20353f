#include "io/reader/name.h"

#include "base/arithmetic.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    LEAST_DIGITS = 5,
    MOST_DIGITS = 7
};

/* Reads text like ".00012.gz". Returns the number, or -1 if the text is not of that form. */
static int read_suffix(const char *text, const char **ending) {
    static const char *const endings[] = {"", ".gz", ".bz2", ".xz", ".zst", ".bin"};
    const size_t digits = text[0] == '.' ? strspn(text + 1, "0123456789") : 0;
    for (int i = 0; digits >= LEAST_DIGITS && digits <= MOST_DIGITS && i < HSP_COUNT(endings);
         i++) {
        /* A longer number is not padded. */
        if (strcmp(text + 1 + digits, endings[i]) == 0 &&
            (digits == LEAST_DIGITS || text[1] != '0')) {
            *ending = endings[i];
            return (int)strtol(text + 1, NULL, 10);
        }
    }
    return -1;
}

static const char *find_suffix(const char *file) {
    const char *ending;
    const char *dot = strchr(file, '.');
    while (dot != NULL && read_suffix(dot, &ending) < 0) {
        dot = strchr(dot + 1, '.');
    }
    return dot;
}

/* Lists the prefix's folder. Raises the set's count to cover the parts that have its ending, and
 * gives the path of the lowest part of any ending, or "". */
static hsp_part_path list_parts(hsp_part_set *set) {
    const char *stem = basename(set->prefix);
    const size_t length = strlen(stem);
    hsp_part_path path;
    snprintf(path.text, sizeof path.text, "%.*s.", (int)(stem - set->prefix), set->prefix);
    DIR *folder = opendir(path.text);
    path.text[0] = '\0';
    if (folder == NULL) {
        return path;
    }
    for (const struct dirent *entry; (entry = readdir(folder)) != NULL;) {
        const char *ending = "";
        const bool related = strncmp(entry->d_name, stem, length) == 0;
        const int number = related ? read_suffix(entry->d_name + length, &ending) : -1;
        if (number < 0) {
            continue;
        }
        if (strcmp(ending, set->ending) == 0) {
            set->count = HSP_MAX(set->count, number + 1);
        }
        hsp_part_path part;
        snprintf(part.text, sizeof part.text, "%s.%05d%s", set->prefix, number, ending);
        if (path.text[0] == '\0' || strcmp(part.text, path.text) < 0) {
            path = part;
        }
    }
    closedir(folder);
    return path;
}

static bool exists(const char *path) {
    return access(path, F_OK) == 0;
}

void hsp_resolve_name(const char *path, hsp_input_name *name) {
    snprintf(name->file, sizeof name->file, "%s", path);
    name->choice = "";
    if (exists(path)) {
        return;
    }
    char *colon = strrchr(name->file, ':');
    if (colon != NULL) {
        *colon = '\0';
        if (exists(name->file)) {
            name->choice = path + (colon - name->file) + 1;
            return;
        }
        *colon = ':';
    }
    hsp_part_set set = {0};
    memcpy(set.prefix, name->file, sizeof set.prefix);
    const hsp_part_path lowest = list_parts(&set);
    if (lowest.text[0] != '\0') {
        snprintf(name->file, sizeof name->file, "%.*s", PATH_MAX, lowest.text);
    }
}

bool hsp_is_part_name(const char *file) {
    return find_suffix(file) != NULL;
}

bool hsp_find_part_set(const char *file, hsp_part_set *set) {
    const char *suffix = find_suffix(file);
    if (suffix == NULL) {
        return false;
    }
    const char *ending = "";
    set->count = read_suffix(suffix, &ending) + 1;
    snprintf(set->prefix, sizeof set->prefix, "%.*s", (int)(suffix - file), file);
    snprintf(set->ending, sizeof set->ending, "%s", ending);
    list_parts(set);
    while (exists(hsp_path_of_part(set, set->count).text)) { /* if the folder cannot be listed */
        set->count++;
    }
    return true;
}

hsp_part_path hsp_path_of_part(const hsp_part_set *set, int number) {
    hsp_part_path path;
    snprintf(path.text, sizeof path.text, "%s.%05d%s", set->prefix, number, set->ending);
    return path;
}
