#include "io/streams/pack.h"

#include <archive.h>
#include <archive_entry.h>

/* The output notes a failure for itself. */
static la_ssize_t pass_on(struct archive *archive, void *output, const void *bytes, size_t count) {
    (void)archive;
    hsp_output_write(output, bytes, count);
    return (la_ssize_t)count;
}

/* A warning means that libarchive would start a program in place of a library. The digits of
 * numbers shrink little more at higher levels of compression, which take several times as long. */
static bool configure(struct archive *archive, hsp_packing packing) {
    static const int filters[] = {[HSP_GZIP] = ARCHIVE_FILTER_GZIP,
                                  [HSP_BZIP2] = ARCHIVE_FILTER_BZIP2,
                                  [HSP_XZ] = ARCHIVE_FILTER_XZ,
                                  [HSP_ZSTD] = ARCHIVE_FILTER_ZSTD};
    if (packing == HSP_ZIP) {
        return archive_write_set_format_zip(archive) == ARCHIVE_OK &&
               archive_write_zip_set_compression_store(archive) == ARCHIVE_OK;
    }
    const char *options =
        packing == HSP_GZIP ? "compression-level=3,!timestamp" : "compression-level=3";
    return archive_write_set_format_raw(archive) == ARCHIVE_OK &&
           archive_write_add_filter(archive, filters[packing]) == ARCHIVE_OK &&
           archive_write_set_options(archive, options) == ARCHIVE_OK;
}

static hsp_status create(hsp_packer *packer, const char *path, hsp_packing packing) {
    *packer = (hsp_packer){.archive = archive_write_new()};
    if (packer->archive == NULL) {
        return hsp_fail(HSP_ERROR_MEMORY, "%s: out of host memory while packing", path);
    }
    if (!configure(packer->archive, packing)) {
        return hsp_fail(HSP_ERROR_UNAVAILABLE,
                        "%s: this libarchive lacks that compression; name another", path);
    }
    return HSP_OK;
}

hsp_status hsp_check_packing(const char *path, hsp_packing packing) {
    hsp_packer packer = {0};
    const hsp_status status = packing == HSP_UNPACKED ? HSP_OK : create(&packer, path, packing);
    archive_write_free(packer.archive);
    return status;
}

hsp_status hsp_pack_open(hsp_packer *packer, hsp_packing packing, hsp_output *output) {
    HSP_TRY(create(packer, output->path, packing));
    archive_write_set_bytes_per_block(packer->archive, 0); /* no padding */
    packer->failed = archive_write_open(packer->archive, output, NULL, pass_on, NULL) != ARCHIVE_OK;
    if (packing != HSP_ZIP) {
        hsp_pack_begin_member(packer, "data", 0); /* a compression has no use for either */
    }
    return HSP_OK;
}

void hsp_pack_begin_member(hsp_packer *packer, const char *name, int64_t bytes) {
    struct archive_entry *entry = archive_entry_new();
    packer->failed |= entry == NULL;
    if (!packer->failed) {
        archive_entry_set_pathname(entry, name);
        archive_entry_set_mode(entry, AE_IFREG | 0644);
        archive_entry_set_size(entry, bytes);
        packer->failed = archive_write_header(packer->archive, entry) != ARCHIVE_OK;
    }
    archive_entry_free(entry);
}

void hsp_pack_write(hsp_packer *packer, const void *bytes, size_t count) {
    if (!packer->failed && count > 0) {
        packer->failed = archive_write_data(packer->archive, bytes, count) != (la_ssize_t)count;
    }
}

hsp_status hsp_pack_close(hsp_packer *packer, const char *path, hsp_status status) {
    if (packer->archive == NULL) {
        return status;
    }
    if (status == HSP_OK &&
        (packer->failed || archive_write_close(packer->archive) != ARCHIVE_OK)) {
        const char *cause = archive_error_string(packer->archive);
        status =
            hsp_fail(HSP_ERROR_SYSTEM, "%s: cannot pack: %s", path, cause ? cause : "no detail");
    }
    archive_write_free(packer->archive);
    packer->archive = NULL;
    return status;
}
