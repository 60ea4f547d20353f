#include "io/text/print.h"

#include <charconv>

char *hsp_print_integer(char *text, int64_t value, char after) {
    char *end = std::to_chars(text, text + HSP_PRINTED_BYTES - 1, value).ptr;
    *end = after;
    return end + 1;
}

char *hsp_print_real(char *text, double value, char after) {
    char *end =
        std::to_chars(text, text + HSP_PRINTED_BYTES - 1, value, std::chars_format::general, 17)
            .ptr;
    *end = after;
    return end + 1;
}

void hsp_print_shortest(char *text, double value) {
    *std::to_chars(text, text + HSP_PRINTED_BYTES - 1, value, std::chars_format::general).ptr = 0;
}
