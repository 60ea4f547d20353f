/* Text whose numbers are separated by commas or semicolons, as in a .csv file. */
#ifndef HSP_IO_TEXT_SEPARATOR_H
#define HSP_IO_TEXT_SEPARATOR_H

#include "io/text/token.h"

/* The separator that some lines of numbers use: a comma, a semicolon, or 0 for blanks alone. A
 * comma counts only if one stands where no number could have it, as 1,5 and 1,234.5 could.
 * Otherwise *doubtful says whether each line is a single word with such a comma. */
char hsp_find_separator(hsp_span lines, bool *doubtful);

/* Overwrites separators and quotation marks with blanks. A separator stays if it is quoted, or if
 * it ends an empty field that is not at the end of its line. That word is then not a number. */
void hsp_blank_separators(char *first, const char *last, char separator);

#endif
