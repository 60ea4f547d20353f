#include "cli/commands/bench/syntax.h"

#include <stdlib.h>
#include <string.h>

hsp_status split(const char *text, const char *separator, list *made) {
    made->storage = strdup(text);
    if (made->storage == NULL) {
        return out_of_memory("a list");
    }
    for (char *rest = made->storage; rest != NULL;) {
        char *item = strsep(&rest, separator);
        item += strspn(item, " ");
        for (size_t length = strlen(item); length > 0 && item[length - 1] == ' '; length--) {
            item[length - 1] = '\0';
        }
        if (*item == '\0') {
            return fail(HSP_ERROR_INPUT, "the list '%s' has an empty item", text);
        }
        if (made->count == MOST_ITEMS) {
            return fail(HSP_ERROR_INPUT, "a list holds at most %d items", MOST_ITEMS);
        }
        made->items[made->count++] = item;
    }
    return HSP_OK;
}

static hsp_status choose(const char *name, const char *item, const char *const *names, int count,
                         bool *chosen) {
    char known[128] = "";
    for (int i = 0, length = 0; i < count; i++) {
        if (strcmp(item, names[i]) == 0) {
            chosen[i] = true;
            return HSP_OK;
        }
        length += snprintf(known + length, sizeof known - length, ", %s", names[i]);
    }
    return fail(HSP_ERROR_INPUT, "--%s cannot be '%s'; the choices are%s", name, item, known + 1);
}

hsp_status parse_choices(const char *name, const char *text, const char *const *names, int count,
                         bool *chosen) {
    list words = {0};
    hsp_status status = split(text, ",", &words);
    for (int i = 0; i < words.count && status == HSP_OK; i++) {
        status = choose(name, words.items[i], names, count, chosen);
    }
    free(words.storage);
    return status;
}

hsp_status add_option(char **options, const char *key, const char *value) {
    char *longer = NULL;
    size_t length;
    FILE *stream = open_memstream(&longer, &length);
    if (stream == NULL) {
        return out_of_memory("a list");
    }
    fputs(*options ? *options : "", stream);
    write_option(stream, key, value);
    const bool written = fclose(stream) == 0;
    free(*options);
    *options = longer;
    return written ? hsp_options_check(longer) : out_of_memory("a list");
}

static hsp_status add_setting(contender *entry, const char *setting) {
    char key[64];
    const int length = (int)strcspn(setting, "=");
    snprintf(key, sizeof key, "%.*s", length, setting);
    if (setting[length] != '=') {
        return fail(HSP_ERROR_INPUT, "in '%s', '%s' has no value; write FORMAT:key=value",
                    entry->name, setting);
    }
    /* The library explains a key that it does not know. */
    const int option = find_option(key);
    const char *scope = option < 0 ? "matrix" : hsp_option_describe(option, HSP_OPTION_SCOPE);
    const bool for_solver = strcmp(scope, "solver") == 0;
    if (!for_solver && strcmp(scope, "matrix") != 0) {
        return fail(HSP_ERROR_INPUT, "in '%s', %s cannot vary within a run; give it as --%s",
                    entry->name, key, key);
    }
    return add_option(for_solver ? &entry->solver_options : &entry->matrix_options, key,
                      setting + length + 1);
}

hsp_status parse_contender(const char *name, contender *entry) {
    entry->name = name;
    list words = {0};
    hsp_status status = split(name, ":", &words);
    for (int i = 0; i < words.count && status == HSP_OK; i++) {
        status = i == 0 ? add_option(&entry->matrix_options, "format", words.items[0])
                        : add_setting(entry, words.items[i]);
    }
    free(words.storage);
    return status;
}
