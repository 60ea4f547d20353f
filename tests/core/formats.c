/* What each format makes of a matrix, and how one is chosen. */
#include "api/matrix.h"
#include "format/cmrs.h"
#include "support/samples.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The report of a generated matrix, which lasts as long as the strings of text(). */
static const char *report_of(const char *source, const char *options) {
    hsp_rows *rows;
    hsp_matrix *matrix;
    const char *json;
    assert_ok(hsp_rows_load(world.context, source, &rows));
    assert_ok(hsp_matrix_create(rows, options, &matrix));
    assert_ok(hsp_matrix_report(matrix, &json));
    json = text("%s", json);
    hsp_matrix_destroy(matrix);
    hsp_rows_destroy(rows);
    return json;
}

static void assert_variant(const char *source, const char *options, const char *phrase) {
    const char *variant = json_string(report_of(source, options), "variant");
    if (strstr(variant, phrase) == NULL) {
        fail_msg("%s with %s is \"%s\", which lacks \"%s\"", source, options, variant, phrase);
    }
}

static double share_of_csr(const char *source, const char *options) {
    return json_number(report_of(source, options), "bytes") /
           json_number(report_of(source, "format=csr-adaptive"), "bytes");
}

TEST(cmrs_converts_back_to_csr) {
    sample a;
    for (int index = 2; awkward_sample(index, &a); index++) {
        subject s;
        assert_ok(make_subject(&a,
                               text("format=cmrs cmrs-height=%d cmrs-buffer=%s cmrs-sort=%s",
                                    1 + index % 16, index % 2 ? "full" : "reduced",
                                    index % 4 == 1 ? "on" : "off"),
                               &s));
        const hsp_cmrs *cmrs = s.matrix->op.local.block->passes[0].layout;
        int32_t *offsets = checked_array(a.rows + 1, sizeof *offsets);
        int32_t *columns = checked_array(a.count, sizeof *columns);
        int32_t *slots = checked_array(a.count, sizeof *slots);
        hsp_cmrs_to_csr(cmrs, offsets, columns, slots);
        assert_int_equal(offsets[a.rows], a.count);
        for (int i = 0; i < a.count; i++) {
            assert_in_range(i, offsets[a.row[i]], offsets[a.row[i] + 1] - 1);
            assert_int_equal(columns[i], a.column[i]);
            assert_true(((const double *)cmrs->values)[slots[i]] == a.value[i]);
        }
        hsp_matrix_destroy(s.matrix);
        free_sample(&a);
        free(offsets);
        free(columns);
        free(slots);
    }
}

/* The CPU kernel would not notice, and the GPU's would lose a sum only now and then. */
TEST(no_batch_of_the_reduced_buffer_uses_a_slot_twice) {
    sample a = generated_sample("rmat:9");
    subject s;
    assert_ok(make_subject(&a, "format=cmrs cmrs-buffer=reduced", &s));
    const hsp_cmrs *cmrs = s.matrix->op.local.block->passes[0].layout;
    for (int first = 0; first < cmrs->starts[cmrs->strips]; first += 32) {
        int uses[HSP_CMRS_TALLEST][HSP_CMRS_REDUCED] = {{0}};
        for (int lane = 0; lane < 32; lane++) {
            const uint32_t word = cmrs->words[first + lane];
            assert_true(word == HSP_CMRS_PADDING ||
                        uses[word % HSP_CMRS_TALLEST][lane % HSP_CMRS_REDUCED]++ == 0);
        }
    }
    hsp_matrix_destroy(s.matrix);
    free_sample(&a);
}

TEST(hyb_splits_by_the_histogram) {
    /* Of 100 rows, 64 have five entries and 32 have four. */
    assert_variant("poisson2d:10", "format=hyb hyb-rows=1", "ELL depth 5, 0%");
    assert_variant("poisson2d:10", "format=hyb hyb-rows=65", "ELL depth 4, 14%");
    assert_variant("poisson2d:10", "format=hyb", "ELL depth 0, 100%");
}

TEST(crsd_finds_constants_mirrors_and_interleaved_unknowns) {
    assert_variant("poisson3d:20", "format=crsd", "1 pattern, 7 constant diagonals, 0 scatter");
    assert_variant("diffusion27:20", "format=crsd", "0 constant diagonals, mirrored, 0 scatter");
    assert_variant("convection7:20", "format=crsd", "0 constant diagonals, 0 scatter");
    assert_true(share_of_csr("poisson3d:20", "format=crsd") < 0.03);
    assert_true(share_of_csr("diffusion7:32", "format=crsd") < 0.42);
    assert_true(share_of_csr("elasticity:12,12,40", "format=crsd") < 0.6);
}

TEST(crsd_writes_its_codelets_for_reading) {
    const char *path = text("%s/a codelet.cu", world.scratch);
    report_of("diffusion7:20", text("format=crsd crsd-dump=\"%s\"", path));
    char source[4096] = "";
    FILE *file = fopen(path, "r");
    assert_non_null(file);
    assert_true(fread(source, 1, sizeof source - 1, file) > 0 && fclose(file) == 0);
    assert_non_null(strstr(source, "rows.mirrored(-400, "));
    assert_non_null(strstr(source, "// 3 adjacent diagonals"));
}

TEST(a_format_that_does_not_fit_names_one_that_does) {
    sample a = generated_sample("rmat:10");
    subject s;
    assert_fails(make_subject(&a, "format=crsd", &s), HSP_ERROR_DECLINED,
                 "on diagonals; packed takes");
    assert_fails(make_subject(&a, "format=hyb precision=f16", &s), HSP_ERROR_DECLINED,
                 "csr-binned has");
    a.width = 1 << 28;
    assert_fails(make_subject(&a, "format=cmrs", &s), HSP_ERROR_DECLINED, "csr-adaptive has room");
    free_sample(&a);
}

TEST(packed_stores_less_than_csr) {
    assert_true(share_of_csr("cloud:20", "format=packed") < 0.9);
    assert_true(share_of_csr("poisson3d:20", "format=packed") < 0.2);
    assert_true(share_of_csr("elasticity:10", "format=packed packed-mirror=off") < 0.8);
    assert_true(share_of_csr("elasticity:10", "format=packed packed-mirror=on") < 0.6);
    assert_true(share_of_csr("rmat:14", "format=packed") < 1.1);
}

TEST(auto_explains_itself_and_tune_measures) {
    const char *json = report_of("diffusion7:48", NULL);
    assert_string_equal(json_string(json, "format"), "crsd");
    const char *times = strstr(json_string(json, "reason"), "predicted microseconds per product:");
    assert_non_null(times);
    const char *winner = strstr(times, "crsd "), *loser = strstr(times, "csr-adaptive ");
    assert_true(winner != NULL && loser != NULL &&
                strtod(strchr(winner, ' '), NULL) < strtod(strchr(loser, ' '), NULL));
    assert_string_not_equal(json_string(report_of("rmat:10", NULL), "format"), "crsd");
    assert_string_equal(json_string(report_of("rmat:10", "expected-k=64"), "format"), "csr-binned");
    assert_non_null(
        strstr(json_string(report_of("diffusion7:9", "format=tune"), "reason"), "measured"));
}

TEST(a_beam_whose_diagonals_save_no_bytes_stays_csr_on_the_cpu) {
    assert_string_equal(json_string(report_of("solid:360,4,4", NULL), "format"), "csr-adaptive");
    assert_string_equal(json_string(report_of("solid:20", NULL), "format"), "crsd");
}

static const char *model_option(const char *contents) {
    const char *path = text("%s/model.json", world.scratch);
    FILE *file = fopen(path, "w");
    assert_true(file != NULL && fputs(contents, file) >= 0 && fclose(file) == 0);
    return text("model=%s", path);
}

TEST(a_model_file_replaces_the_built_in_costs) {
    const char *costs = "\"costs\": {\"launches\": 1, \"bytes\": 0, \"positions\": 0, \"gathers\": "
                        "0, \"detours\": 0, \"rows\"";
    const char *model = text("\xef\xbb\xbf{\"version\": 1, \"variants\": [\r\n"
                             "{\"format\": \"hyb\", \"options\": \"\", %s: 2}},\r\n"
                             "{\"format\": \"cmrs\", \"options\": \"cmrs-height=5\", %s: 1}}]}",
                             costs, costs);
    assert_variant("poisson2d:10", model_option(model), "height 5");

    sample a = generated_sample("poisson2d:4");
    subject s;
    assert_fails(make_subject(&a, model_option("{\"version\": 2}"), &s), HSP_ERROR_INPUT,
                 "\"version\": 1");
    assert_fails(
        make_subject(
            &a,
            model_option(
                "{\"version\": 1, \"variants\": [{\"format\": \"hyb\", \"options\": \"\"}]}"),
            &s),
        HSP_ERROR_INPUT, "hyb needs a cost");
    assert_fails(make_subject(&a, "model=/no/such/file", &s), HSP_ERROR_INPUT, "cannot be opened");
    free_sample(&a);
}

TEST_MAIN(cmocka_unit_test(cmrs_converts_back_to_csr),
          cmocka_unit_test(no_batch_of_the_reduced_buffer_uses_a_slot_twice),
          cmocka_unit_test(hyb_splits_by_the_histogram),
          cmocka_unit_test(crsd_finds_constants_mirrors_and_interleaved_unknowns),
          cmocka_unit_test(crsd_writes_its_codelets_for_reading),
          cmocka_unit_test(a_format_that_does_not_fit_names_one_that_does),
          cmocka_unit_test(packed_stores_less_than_csr),
          cmocka_unit_test(auto_explains_itself_and_tune_measures),
          cmocka_unit_test(a_beam_whose_diagonals_save_no_bytes_stays_csr_on_the_cpu),
          cmocka_unit_test(a_model_file_replaces_the_built_in_costs))
