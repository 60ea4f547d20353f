/* NVRTC compiles generated source from the headers that the library carries. That needs no GPU. */
#include "kernels/cuda/runtime/nvrtc.h"
#include "support/harness.h"

#include <stdio.h>

static void generate(const char *source, const char *precision, char *code, size_t size) {
    const char *path = text("%s/codelets.cu", world.scratch);
    hsp_rows *rows;
    hsp_matrix *matrix;
    assert_ok(hsp_rows_load(world.context, source, &rows));
    assert_ok(hsp_matrix_create(
        rows, text("format=crsd precision=%s crsd-dump=%s", precision, path), &matrix));
    hsp_matrix_destroy(matrix);
    hsp_rows_destroy(rows);
    FILE *file = fopen(path, "r");
    assert_non_null(file);
    code[fread(code, 1, size - 1, file)] = '\0';
    fclose(file);
}

TEST(constant_stored_and_mirrored_diagonals_compile) {
    static const char *const cases[][2] = {{"poisson3d:16", "f32"}, {"diffusion7:16", "f64"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        static char code[1 << 16];
        generate(cases[i][0], cases[i][1], code, sizeof code);
        hsp_translation job = {.source = code, .name = "crsd_codelets", .architecture = 90};
        assert_true(hsp_translation_start(&job));
        pthread_join(job.thread, NULL);
        if (job.version[0] == 0) {
            skip();
        }
        assert_string_equal(job.message, "");
        assert_memory_equal(job.code + 1, "ELF", 3);
        hsp_arena_release(&job.arena);
    }
}

TEST_MAIN(cmocka_unit_test(constant_stored_and_mirrored_diagonals_compile))
