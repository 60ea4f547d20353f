/* Numbers as text, whatever locale the host program has set. */
#ifndef HSP_IO_TEXT_PRINT_H
#define HSP_IO_TEXT_PRINT_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum {
    HSP_PRINTED_BYTES = 25 /* the most that any writes */
};

/* Each writes the number and then one character, and returns the end. A real has 17 significant
 * digits, as with "%.17g". */
char *hsp_print_integer(char *text, int64_t value, char after);
char *hsp_print_real(char *text, double value, char after);

/* For messages: the fewest digits that read back as the value, and a NUL. */
void hsp_print_shortest(char *text, double value);

#ifdef __cplusplus
}
#endif

#endif
