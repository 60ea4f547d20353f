#include "io/pack.h"

#include <archive.h>
#include <archive_entry.h>
#include <stdlib.h>
#include <string.h>

const char *pack(const char *name, const char *format, const char *filter, const member *members) {
    const char *path = put_text(name, "");
    if (world.rank == 0) {
        struct archive *archive = archive_write_new();
        archive_write_set_format_by_name(archive, format);
        if (filter != NULL) {
            archive_write_add_filter_by_name(archive, filter);
            archive_write_set_filter_option(archive, NULL, "compression-level", "1");
        }
        assert_int_equal(archive_write_open_filename(archive, path), ARCHIVE_OK);
        for (; members->name != NULL; members++) {
            const size_t count = members->count ? members->count : strlen(members->bytes);
            struct archive_entry *entry = archive_entry_new();
            archive_entry_set_pathname(entry, members->name);
            archive_entry_set_filetype(entry, AE_IFREG);
            archive_entry_set_size(entry, (int64_t)count);
            assert_int_equal(archive_write_header(archive, entry), ARCHIVE_OK);
            assert_int_equal(archive_write_data(archive, members->bytes, count), count);
            archive_entry_free(entry);
        }
        assert_int_equal(archive_write_free(archive), ARCHIVE_OK);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    return path;
}

const char *compress_file(const char *path, const char *name, const char *filter) {
    size_t count;
    char *bytes = get_bytes(path, &count);
    path = pack(name, "raw", filter, (member[]){{"data", bytes, count}, {0}});
    free(bytes);
    return path;
}
