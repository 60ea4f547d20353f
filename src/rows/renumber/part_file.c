#include "rows/renumber/renumber.h"

hsp_status hsp_read_parts(const hsp_rows *rows, const char *path, int parts, int64_t *row_parts) {
    (void)rows;
    (void)parts;
    (void)row_parts;
    return hsp_fail(HSP_ERROR_UNAVAILABLE, "%s: partition files cannot be read yet", path);
}

hsp_status hsp_write_parts(const hsp_rows *rows, const char *path, const int64_t *row_parts) {
    (void)rows;
    (void)row_parts;
    return hsp_fail(HSP_ERROR_UNAVAILABLE, "%s: partition files cannot be written yet", path);
}
