/* Numbers in fixed fields, as a Fortran format such as (16I5) or (1P3D24.15) lays them out. */
#ifndef HSP_IO_FORMATS_FORTRAN_H
#define HSP_IO_FORMATS_FORTRAN_H

#include "io/reader/file_format.h"

typedef struct hsp_fortran_format {
    int per_line;
    int width;
    int decimals; /* digits after the point that a field without one implies */
    int scale;    /* kP: a field without an exponent is divided by 10^k */
} hsp_fortran_format;

/* Takes one format in parentheses off the front of a line. */
hsp_status hsp_take_fortran_format(hsp_span *line, hsp_fortran_format *format);

/* Reads a field as Fortran does. */
hsp_status hsp_fortran_real(const hsp_fortran_format *format, hsp_span field, double *value);

/* An array of fields that begins on a new line. */
typedef struct hsp_fields {
    hsp_cursor *cursor;
    hsp_fortran_format format;
    int64_t left;      /* fields still to come */
    int64_t on_line;   /* of those, on the present line */
    hsp_span rest;     /* of that line */
    int64_t narrowing; /* by how much the fields of the line before fell short of their width */
    bool by_words;
} hsp_fields;

/* The next field, without the blanks around it. */
hsp_status hsp_next_field(hsp_reader *reader, hsp_fields *fields, hsp_span *field);

/* Opens a cursor at the line after an array of which nothing has been read yet. */
hsp_status hsp_place_after_fields(hsp_reader *reader, const hsp_fields *fields, hsp_cursor *cursor);

#endif
