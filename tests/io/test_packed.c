/* Compressed files, archives and pipes. */
#include "io/pack.h"
#include "io/sample.h"

#include "base/arithmetic.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *const filters[] = {"gzip", "bzip2", "xz", "zstd"};

TEST(every_format_in_every_compression) {
    static const sample_writer writers[] = {write_market, write_boeing, write_petsc, write_graph};
    for (int seed = 0; seed < 32; seed++) {
        const sample_writer writer = writers[seed / 4 % 4];
        sample matrix;
        make_sample((uint64_t)seed, writer == write_petsc, writer == write_graph, &matrix);
        const char *name = writer == write_graph ? "a.graph.gz" : "no-extension";
        check_matrix(compress_file(put_sample("a", &matrix, writer), name, filters[seed % 4]),
                     matrix.rows, matrix.columns, matrix.entries, matrix.values);
    }
    check_vectors(compress_file(put_text("v", "1\n2\n"), "v.gz", "gzip"), 2, 1, (double[]){1, 2});
}

#define MATRIX GENERAL "2 2 1\n2 1 5\n"
#define RHS ARRAY "2 1\n7\n8\n"

TEST(archives_give_their_matrix_and_its_right_hand_side) {
    static const member archives[][5] = {
        {{"m/m.mtx", MATRIX, 0}, {"m/m_x.mtx", MATRIX, 0}, {"m/m_b.mtx", RHS, 0}},
        {{"g/m/m_b.mtx", RHS, 0}, {"g/m/m_coord.mtx", RHS, 0}, {"g/m/m.mtx", MATRIX, 0}},
        {{"._a.mtx", "?", 0}, {"a.mtx", MATRIX, 0}, {"readme", "?", 0}, {"a_b.mtx", RHS, 0}},
        {{"m/m.rb", "t\n3 1 1 1\nrua 2 2 1\n(3I2) (1I2) (1I2)\n 1 2 2\n 2\n 5\n", 0},
         {"m/m_b.mtx", RHS, 0}},
    };
    for (int i = 0; i < 2 * HSP_COUNT(archives); i++) {
        const char *path = i % 2 ? pack("a.zip", "zip", NULL, archives[i / 2])
                                 : pack("a.tar.gz", "ustar", "gzip", archives[i / 2]);
        check_matrix(path, 2, 2, 1, (double[]){0, 0, 5, 0});
        check_stored_rhs(path, 1, (double[]){7, 8});
    }
}

/* Older versions of tar fill their last block with whatever was in memory. */
TEST(what_follows_the_end_of_an_archive_is_passed_over) {
    size_t count;
    char *bytes =
        get_bytes(pack("a.tar", "ustar", NULL, (member[]){{"m/m.mtx", MATRIX, 0}, {0}}), &count);
    bytes = realloc(bytes, count + 512);
    memset(bytes + count, '7', 512);
    check_matrix(compress_file(put_bytes("a.tar", bytes, count + 512), "a.tar.gz", "gzip"), 2, 2, 1,
                 (double[]){0, 0, 5, 0});
    free(bytes);
}

TEST(archive_faults_name_the_member) {
    static const struct {
        member members[3];
        const char *phrase;
    } cases[] = {
        {{{"readme", "?", 0}}, "the archive holds no matrix"},
        {{{"a.mtx", MATRIX, 0}, {"b.mtx", MATRIX, 0}}, "several matrices, such as a.mtx and b.mtx"},
        {{{"m/m.mtx", MATRIX "1 1 1\n", 0}}, "a.tar(m/m.mtx):4: too many entries"},
        {{{"m/m.mtx", MATRIX, 0}, {"m/m_b.mtx", RHS "9\n", 0}}, "(m/m_b.mtx):5: too many entries"},
        {{{"m/m.mtx", MATRIX, 0}, {"m/m_b.mtx", ARRAY "3 1\n", 0}},
         "(m/m_b.mtx):2: the vector has"},
    };
    for (int i = 0; i < HSP_COUNT(cases); i++) {
        check_refused(pack("a.tar", "ustar", NULL, cases[i].members), cases[i].phrase);
    }
}

TEST(a_download_that_broke_off_is_refused) {
    sample matrix;
    make_sample(3, false, false, &matrix);
    for (int i = 0; i < HSP_COUNT(filters); i++) {
        size_t count;
        char *bytes = get_bytes(
            compress_file(put_sample("a", &matrix, write_market), "whole", filters[i]), &count);
        check_refused(put_bytes("half", bytes, count / 2), "damaged or cut short");
        free(bytes);
    }
}

/* A copy of a file with one bit changed in the byte that lies `back` bytes before its end. */
static const char *damage(const char *path, size_t back) {
    size_t count;
    char *bytes = get_bytes(path, &count);
    bytes[count - back] ^= 1;
    path = put_bytes("damaged", bytes, count);
    free(bytes);
    return path;
}

enum {
    GZIP_CHECKSUM = 8,  /* bytes before the end */
    LONG_TEXT = 1 << 20 /* more than is unpacked ahead of the reader */
};

/* The text, and then blank lines. The caller frees it. */
static char *lengthen(const char *start) {
    char *whole = calloc(LONG_TEXT + 1, 1);
    memset(whole, '\n', LONG_TEXT);
    for (size_t i = 0; start[i] != '\0'; i++) {
        whole[i] = start[i];
    }
    return whole;
}

#define BOEING "t\n3 1 1 1\nrua 2 2 1\n(3I2) (1I2) (1I2)\n 1 2 2\n 2\n 5\n"

TEST(a_wrong_checksum_is_refused_even_where_the_reader_stops_before_it) {
    /* zstd's checksum is optional, and libarchive writes none. */
    static const size_t checksums[] = {GZIP_CHECKSUM, 2, 28};
    char *texts[] = {lengthen(MATRIX), lengthen(BOEING)};
    for (int i = 0; i < HSP_COUNT(checksums); i++) {
        for (int j = 0; j < HSP_COUNT(texts); j++) {
            const char *path = compress_file(put_text("a", texts[j]), "sound", filters[i]);
            check_matrix(path, 2, 2, 1, (double[]){0, 0, 5, 0});
            check_refused(damage(path, checksums[i]), "damaged");
        }
        const member members[] = {
            {"m/m.mtx", MATRIX, 0}, {"m/m_b.mtx", RHS, 0}, {"m/notes", texts[0], 0}, {0}};
        check_refused(damage(pack("sound", "ustar", filters[i], members), checksums[i]), "damaged");
    }
    const char *path = compress_file(put_text("a", texts[1]), "sound", "gzip");
    hsp_rows *rows;
    assert_fails(
        hsp_rows_load(world.context, text("tile:2:%s", damage(path, GZIP_CHECKSUM)), &rows),
        HSP_ERROR_INPUT, "incorrect data check");
    check_vectors_refused(damage(path, GZIP_CHECKSUM), 2, "incorrect data check");
    check_refused(compress_file(path, "twice", "gzip"), "packed twice");
    free(texts[0]);
    free(texts[1]);
}

TEST(a_zip_member_with_a_wrong_checksum_is_refused) {
    char *boeing = lengthen(BOEING);
    const member members[] = {{"m/m.rb", boeing, 0}, {"m/m_b.mtx", RHS, 0}, {0}};
    size_t count;
    char *bytes = get_bytes(pack("a.zip", "zip", NULL, members), &count);
    const char *directory = memmem(bytes, count, "PK\1\2", 4);
    const char *trailer = memmem(bytes, count, "PK\7\10", 4);
    bytes[directory - bytes + 16] ^= 1; /* the checksum is in both */
    bytes[trailer - bytes + 4] ^= 1;
    check_refused(put_bytes("damaged.zip", bytes, count), "damaged");
    free(bytes);
    free(boeing);
}

/* As the shell's <(...) gives it, and only to rank 0. */
static const char *fill_pipe(const char *content, int *end) {
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    assert_int_equal(write(ends[1], content, strlen(content)), strlen(content));
    close(ends[1]);
    *end = ends[0];
    int number = ends[0];
    MPI_Bcast(&number, 1, MPI_INT, 0, MPI_COMM_WORLD);
    return text("/dev/fd/%d", number);
}

TEST(a_pipe_is_read_once) {
    int end;
    check_matrix(fill_pipe(MATRIX, &end), 2, 2, 1, (double[]){0, 0, 5, 0});
    close(end);
    check_refused(fill_pipe(MATRIX "1 1 1\n", &end), "too many entries");
    close(end);
    check_refused(fill_pipe("t\n2 1 1 0\nPUA 1 1 1\n(2I2) (1I2)\n 1 2\n 1\n", &end), "a pipe");
    close(end);
}

TEST(a_file_that_only_rank_0_sees_is_left_to_it) {
    const char *path = put_text("local.mtx", MATRIX);
    check_matrix(world.rank == 0 ? path : scratch_path("absent"), 2, 2, 1, (double[]){0, 0, 5, 0});
}

TEST_MAIN(cmocka_unit_test(every_format_in_every_compression),
          cmocka_unit_test(archives_give_their_matrix_and_its_right_hand_side),
          cmocka_unit_test(what_follows_the_end_of_an_archive_is_passed_over),
          cmocka_unit_test(archive_faults_name_the_member),
          cmocka_unit_test(a_download_that_broke_off_is_refused),
          cmocka_unit_test(a_wrong_checksum_is_refused_even_where_the_reader_stops_before_it),
          cmocka_unit_test(a_zip_member_with_a_wrong_checksum_is_refused),
          cmocka_unit_test(a_pipe_is_read_once),
          cmocka_unit_test(a_file_that_only_rank_0_sees_is_left_to_it))
