/* Names the kinds of file that no format reads, and says what to do instead. */
#include "io/reader/file_format.h"

#include "base/arithmetic.h"

#include <string.h>

enum {
    CHECKED_BYTES = 1024
};

#define WIDE_TEXT "the text is UTF-16 or UTF-32; save it as UTF-8"
#define STRUCT                                                                                     \
    "this is hypre's Struct or SStruct format, which is not read; give the object the type "       \
    "HYPRE_PARCSR, and print it with HYPRE_IJMatrixPrint or HYPRE_IJVectorPrint"
#define PETSC_TEXT "this is PETSc's view as text, which is not read; use its viewer binary:FILE"

static const struct {
    const char *signature;
    const char *refusal;
} kinds[] = {
    {"\xff\xfe", WIDE_TEXT},
    {"\xfe\xff", WIDE_TEXT},
    {"\x1f\x8b", "the file is packed twice; unpack it once"},
    {"\x80\x02", HSP_PICKLE_REFUSAL},
    {"\x80\x03", HSP_PICKLE_REFUSAL},
    {"\x80\x04", HSP_PICKLE_REFUSAL},
    {"\x80\x05", HSP_PICKLE_REFUSAL},
    {"ccopy_reg\n", HSP_PICKLE_REFUSAL},
    {"cnumpy.", HSP_PICKLE_REFUSAL},
    {"\x89HDF", "this is HDF5, which is read only as MATLAB writes it with -v7.3; save it as .npz "
                "or Matrix Market, or in Octave with -v7"},
    {"Octave-1-", "this is Octave's own binary format, which is not read; save with -v7 or -text"},
    {"StructMatrix", STRUCT},
    {"StructVector", STRUCT},
    {"SStructMatrix", STRUCT},
    {"SStructVector", STRUCT},
    {"%%NVAMGBinary", "this is AmgX's binary format, which is not read; write it with "
                      "matrix_writer=matrixmarket"},
    {"%%MatrixNVAMG", "this is AmgX's old MatrixNVAMG format, which is not read; load it in AmgX, "
                      "and write it with matrix_writer=matrixmarket"},
    {"#LIS ", "this is Lis's own format, which is not read; write it with LIS_FMT_MM"},
    {"Mat Object:", PETSC_TEXT},
    {"Vec Object:", PETSC_TEXT},
    {"%Mat Object:", PETSC_TEXT},
    {"%Vec Object:", PETSC_TEXT},
};

static hsp_status refuse_binary(const hsp_reader *reader, hsp_span head) {
    if (hsp_begins_with(head, "%%MatrixMarket")) {
        return hsp_fail(HSP_ERROR_INPUT, "binary data follows the banner, as in Lis's LIS_FMT_MMB, "
                                         "which is not read; write it as text, with LIS_FMT_MM");
    }
    if (hsp_is_part_name(reader->name.file)) {
        return hsp_fail(HSP_ERROR_INPUT,
                        "this looks like hypre's binary IJ format, which is not read; print it "
                        "with HYPRE_IJMatrixPrint or HYPRE_IJVectorPrint");
    }
    return hsp_fail(HSP_ERROR_INPUT, "the file is neither UTF-8 text nor PETSc, NumPy or MATLAB "
                                     "binary; save it as one of those, or as Matrix Market");
}

hsp_status hsp_check_text(const hsp_reader *reader, hsp_span head) {
    const size_t length = (size_t)HSP_MIN(hsp_span_length(head), CHECKED_BYTES);
    if (length == 0) {
        return hsp_fail(HSP_ERROR_INPUT, "the file is empty; check what wrote it");
    }
    for (int i = 0; i < HSP_COUNT(kinds); i++) {
        if (hsp_begins_with(head, kinds[i].signature)) {
            return hsp_fail(HSP_ERROR_INPUT, "%s", kinds[i].refusal);
        }
    }
    if (memchr(head.first, '\0', length) != NULL) {
        return refuse_binary(reader, head);
    }
    const char *carriage_return = memchr(head.first, '\r', length - 1);
    if (carriage_return != NULL && carriage_return[1] != '\n' && carriage_return[1] != '\r') {
        return hsp_fail(HSP_ERROR_INPUT, "lines end in a bare CR; save them with LF or CRLF");
    }
    return HSP_OK;
}
