#include "io/formats/extension.h"

#include "base/arithmetic.h"
#include "io/text/token.h"

#include <string.h>

/* Sets of uses. */
enum {
    VECTORS = 1 << HSP_WRITE_VECTORS,
    MATRIX = 1 << HSP_WRITE_MATRIX,
    PARTITION = 1 << HSP_WRITE_PARTITION,
    TEXT = 1 << HSP_WRITE_TEXT
};

static const struct {
    const char *extension;
    int uses;
    hsp_output_format format;
} written[] = {
    {"mtx", MATRIX | VECTORS | PARTITION, {HSP_AS_MARKET, {0, 0}}},
    {"mm", MATRIX | VECTORS | PARTITION, {HSP_AS_MARKET, {0, 0}}},
    {"txt", VECTORS | PARTITION | TEXT, {HSP_AS_PLAIN_TEXT, {0, 0}}},
    {"petsc", MATRIX | VECTORS, {HSP_AS_PETSC, {4, 8}}},
    {"petsc-int64", MATRIX | VECTORS, {HSP_AS_PETSC, {8, 8}}},
    {"petsc-float32", MATRIX | VECTORS, {HSP_AS_PETSC, {4, 4}}},
    {"petsc-int64-float32", MATRIX | VECTORS, {HSP_AS_PETSC, {8, 4}}},
};

static const char compressions[] = "gz gzip bz2 xz zst zstd lz lz4 lzma lzo z br zip 7z rar tar "
                                   "tgz tbz tbz2 txz tzst";

/* Whoever opened a file of such a name would expect something that we do not write. */
static const char other_formats[] =
    "npy npz pkl pickle pt pth safetensors mat m jld jld2 rds rda rdata h5 hdf hdf5 he5 nc cdf "
    "zarr bp fits parquet feather arrow db sqlite csv tsv json jsonl xml yaml yml toml html xls "
    "xlsx ods bin binary raw f32 f64 vtk vtu vti vtp vtr vts pvd pvtu xdmf xmf exo cgns msh gf plt "
    "rb hb rua rsa rra pua psa graph mgraph metis ij png jpg jpeg svg pdf";

static bool is_listed(hsp_span extension, const char *list) {
    hsp_span rest = {list, list + strlen(list)};
    while (rest.first < rest.last) {
        const hsp_span word = hsp_take_word(&rest);
        if (hsp_span_length(word) == hsp_span_length(extension) &&
            strncasecmp(word.first, extension.first, (size_t)hsp_span_length(word)) == 0) {
            return true;
        }
    }
    return false;
}

hsp_status hsp_format_of_name(const char *path, hsp_file_use use, hsp_output_format *format) {
    static const char *const remedies[] = {
        [HSP_WRITE_VECTORS] = "vectors can be written; use .mtx, .txt or .petsc",
        [HSP_WRITE_MATRIX] = "a matrix can be written; use .mtx or .petsc",
        [HSP_WRITE_PARTITION] = "a partition can be written; use .part, .txt or .mtx",
        [HSP_WRITE_TEXT] = "this text can be written; use .txt"};
    const char *end = path + strlen(path);
    const char *dot = strrchr(path, '.');
    const hsp_span extension = {dot && strchr(dot, '/') == NULL ? dot + 1 : end, end};
    bool promises = is_listed(extension, other_formats) ||
                    strncasecmp(extension.first, "petsc", strlen("petsc")) == 0;
    for (int i = 0; i < HSP_COUNT(written); i++) {
        if (hsp_word_is(extension, written[i].extension)) {
            *format = written[i].format;
            if ((written[i].uses & 1 << use) != 0) {
                return HSP_OK;
            }
            promises = true;
        }
    }
    if (is_listed(extension, compressions)) {
        return hsp_fail(HSP_ERROR_INPUT,
                        "%s: output is never compressed or archived; leave out .%s, and pack the "
                        "file afterwards",
                        path, extension.first);
    }
    /* A matrix is written in order to have it in some format, so no unknown name passes for one. */
    if (promises || (use == HSP_WRITE_MATRIX && hsp_span_length(extension) > 0)) {
        return hsp_fail(HSP_ERROR_INPUT, "%s: the extension names no format in which %s", path,
                        remedies[use]);
    }
    const bool market = use == HSP_WRITE_MATRIX || use == HSP_WRITE_VECTORS;
    *format = (hsp_output_format){.encoding = market ? HSP_AS_MARKET : HSP_AS_PLAIN_TEXT};
    return HSP_OK;
}
