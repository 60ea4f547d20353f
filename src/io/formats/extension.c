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
    {"mtx", MATRIX | VECTORS | PARTITION, {.encoding = HSP_AS_MARKET}},
    {"mm", MATRIX | VECTORS | PARTITION, {.encoding = HSP_AS_MARKET}},
    {"txt", MATRIX | VECTORS | PARTITION | TEXT, {HSP_AS_PLAIN_TEXT, .separator = ' '}},
    {"csv", MATRIX | VECTORS | PARTITION, {HSP_AS_PLAIN_TEXT, .separator = ','}},
    {"npy", VECTORS, {.encoding = HSP_AS_NUMPY}},
    {"npz", MATRIX | VECTORS, {HSP_AS_NUMPY, .packing = HSP_ZIP}},
    {"petsc", MATRIX | VECTORS, {HSP_AS_PETSC, .widths = {4, 8}}},
    {"petsc-int64", MATRIX | VECTORS, {HSP_AS_PETSC, .widths = {8, 8}}},
    {"petsc-float32", MATRIX | VECTORS, {HSP_AS_PETSC, .widths = {4, 4}}},
    {"petsc-int64-float32", MATRIX | VECTORS, {HSP_AS_PETSC, .widths = {8, 4}}},
};

static const char *const written_compressions[] = {
    [HSP_GZIP] = "gz", [HSP_BZIP2] = "bz2", [HSP_XZ] = "xz", [HSP_ZSTD] = "zst"};

static const char compressions[] = "gz gzip bz2 xz zst zstd lz lz4 lzma lzo z br zip 7z rar tar "
                                   "tgz tbz tbz2 txz tzst";

/* Whoever opened a file of such a name would expect something that we do not write. */
static const char other_formats[] =
    "pkl pickle pt pth safetensors mat m jld jld2 rds rda rdata h5 hdf hdf5 he5 nc cdf "
    "zarr bp fits parquet feather arrow db sqlite tsv json jsonl xml yaml yml toml html xls "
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

/* The last extension of the path up to `end`, without its dot. It is empty if there is none. */
static hsp_span extension_before(const char *path, const char *end) {
    const char *dot = memrchr(path, '.', (size_t)(end - path));
    return (hsp_span){dot && strchr(dot, '/') == NULL ? dot + 1 : end, end};
}

static hsp_status choose_format(const char *path, hsp_span extension, hsp_file_use use,
                                hsp_output_format *format) {
    static const char *const remedies[] = {
        [HSP_WRITE_VECTORS] = "vectors can be written; use .mtx, .npy, .txt, .csv or .petsc",
        [HSP_WRITE_MATRIX] = "a matrix can be written; use .mtx, .npz, .txt, .csv or .petsc",
        [HSP_WRITE_PARTITION] = "a partition can be written; use .part, .txt or .mtx",
        [HSP_WRITE_TEXT] = "this text can be written; use .txt"};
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
        return hsp_fail(
            HSP_ERROR_INPUT,
            "%s: this compression or archive is not written%s; leave out .%s, and pack the file "
            "afterwards",
            path, use == HSP_WRITE_TEXT ? " for text" : ", only one of .gz, .bz2, .xz and .zst",
            extension.first);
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

hsp_status hsp_format_of_name(const char *path, hsp_file_use use, hsp_output_format *format) {
    hsp_span extension = extension_before(path, path + strlen(path));
    hsp_packing compression = HSP_UNPACKED;
    for (int packing = HSP_GZIP; use != HSP_WRITE_TEXT && packing <= HSP_ZSTD; packing++) {
        compression = hsp_word_is(extension, written_compressions[packing]) ? (hsp_packing)packing
                                                                            : compression;
    }
    if (compression != HSP_UNPACKED) {
        extension = extension_before(path, extension.first - 1);
    }
    HSP_TRY(choose_format(path, extension, use, format));
    if (compression != HSP_UNPACKED && format->packing == HSP_ZIP) {
        return hsp_fail(
            HSP_ERROR_INPUT,
            "%s: NumPy could not open a .npz that is compressed from outside; end the name in .npz",
            path);
    }
    format->packing = compression != HSP_UNPACKED ? compression : format->packing;
    return hsp_check_packing(path, format->packing);
}
