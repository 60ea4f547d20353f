/* The code generator: a codelet of straight-line CUDA for each of the most used patterns, made of
 * the pieces in the header that it includes. Values stay in memory, so new ones need no code. */
#include "base/arithmetic.h"
#include "device/gpu.h"
#include "format/crsd/analysis.h"
#include "io/streams/output.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_CODELETS = 64,
    MOST_LINES = 256 /* diagonals in all codelets, which bounds the time to compile */
};

/* The most used patterns first, down to those of one segment in 200. */
static int choose_patterns(const hsp_crsd_analysis *analysis, int most, int32_t *chosen) {
    int count = 0;
    for (int lines = 0; count < most; count++) {
        int32_t best = -1;
        for (int32_t pattern = 0; pattern < analysis->pattern_count; pattern++) {
            bool taken = analysis->layout.patterns[pattern].count == 0;
            for (int i = 0; i < count; i++) {
                taken |= chosen[i] == pattern;
            }
            if (!taken &&
                (best < 0 || analysis->pattern_uses[pattern] > analysis->pattern_uses[best])) {
                best = pattern;
            }
        }
        if (best < 0 || analysis->pattern_uses[best] < analysis->segment_count / 200) {
            break;
        }
        lines += analysis->layout.patterns[best].count;
        if (lines > MOST_LINES) {
            break;
        }
        chosen[count] = best;
    }
    return count;
}

static int group_length(const hsp_diagonal *first, const hsp_diagonal *end) {
    int length = 1;
    while (first + length < end && first[length].offset == first->offset + length) {
        length++;
    }
    return length;
}

static void write_diagonal(FILE *out, const hsp_pattern *pattern, const hsp_diagonal *all,
                           const hsp_diagonal *d) {
    bool read_again = false;
    for (int i = 0; i < pattern->count; i++) {
        read_again |= all[i].kind == HSP_DIAGONAL_MIRRORED && all[i].offset == -d->offset;
    }
    if (d->kind == HSP_DIAGONAL_CONSTANT) {
        fprintf(out, "    rows.constant(%d, %d);\n", d->offset, d->place);
    } else if (d->kind == HSP_DIAGONAL_MIRRORED) {
        fprintf(out, "    rows.mirrored(%d, %d, %d);\n", d->offset, d->place, pattern->stored);
    } else {
        fprintf(out, "    rows.stored(%d, %d, %s);\n", d->offset, d->place,
                read_again ? "true" : "false");
    }
}

static void write_codelet(FILE *out, const hsp_crsd_analysis *analysis, int32_t number) {
    const hsp_pattern *pattern = &analysis->layout.patterns[number];
    const hsp_diagonal *first = analysis->layout.diagonals + pattern->first;
    const hsp_diagonal *end = first + pattern->count;
    fprintf(
        out,
        "\ntemplate <bool EDGE>\n"
        "__device__ inline double pattern_%d(const hsp_crsd &a, const hsp_product &p, int slot) {\n"
        "    segment_rows<EDGE> rows(a, p, slot);\n",
        number);
    for (const hsp_diagonal *group = first; group < end;) {
        const int length = group_length(group, end);
        fprintf(out, length > 1 ? "    // %d adjacent diagonals\n" : "    // %d lone diagonal\n",
                length);
        for (int i = 0; i < length; i++) {
            write_diagonal(out, pattern, first, group++);
        }
    }
    fputs("    return rows.finish();\n}\n", out);
}

static void write_kernel(FILE *out, const hsp_crsd_analysis *analysis, const int32_t *chosen,
                         int count, int blocks, bool heeds_stop) {
    const hsp_crsd *a = &analysis->layout;
    fprintf(out,
            "\nextern \"C\" __global__ void __launch_bounds__(THREADS, %d)\n"
            "    crsd_codelets(hsp_crsd a, hsp_product p) {\n",
            blocks);
    if (analysis->runs == 1) {
        fprintf(out, "    const hsp_segment segment = {0, %d + %d * int(blockIdx.x)};\n",
                a->segments[0].slot, a->patterns[0].stored << a->segment_bits);
    } else {
        fputs("    const hsp_segment segment = a.segments[blockIdx.x];\n", out);
    }
    fputs(heeds_stop ? "    if (!begin_product(p)) {\n        return;\n    }\n"
                     : "    await_inputs();\n",
          out);
    fputs("    double dot;\n"
          "    switch (segment.pattern) {\n",
          out);
    for (int i = 0; i < count; i++) {
        const hsp_pattern *pattern = &a->patterns[chosen[i]];
        fprintf(out, "    case %d:\n", chosen[i]);
        fprintf(out,
                "        dot = at_edge(a, BITS, %d, %d) ? pattern_%d<true>(a, p, segment.slot)\n"
                "            : pattern_%d<false>(a, p, segment.slot);\n"
                "        break;\n",
                a->diagonals[pattern->first].offset,
                a->diagonals[pattern->first + pattern->count - 1].offset, chosen[i], chosen[i]);
    }
    fputs("    default:\n        dot = run_tables<real>(a, p, segment);\n    }\n"
          "    end_product(p, dot);\n}\n",
          out);
}

static void write_source(FILE *out, const hsp_source *source, const hsp_crsd_analysis *analysis,
                         const int32_t *chosen, int count) {
    const int bits = analysis->layout.segment_bits;
    fprintf(
        out,
        "// CRSD codelets, generated by HaloSparse. Arguments are the offset and the place of the "
        "values.\n"
        "#include \"kernels/cuda/products/crsd.cuh\"\n\n"
        "using real = %s;\nconstexpr int BITS = %d;\nconstexpr int THREADS = %d;\n"
        "template <bool EDGE>\nusing segment_rows = codelet_rows<real, BITS, THREADS, %d, EDGE>;\n",
        source->precision == HSP_F64 ? "double" : "float", bits,
        HSP_MIN(1 << bits, HSP_CRSD_THREADS), analysis->layout.mask_bytes);
    for (int i = 0; i < count; i++) {
        write_codelet(out, analysis, chosen[i]);
    }
    /* Few segments, or many diagonals, gain more from loads in flight than from resident blocks. */
    const bool few = analysis->segment_count < 8 * source->device->multiprocessors;
    const bool wide = count > 0 && analysis->layout.patterns[chosen[0]].count > 48;
    /* A small product takes some 3 microseconds. Waiting for the stop flag would add 0.25. */
    const bool heeds_stop = source->csr.entries > 1 << 20;
    write_kernel(out, analysis, chosen, count, few ? 1 : wide ? 2 : 4, heeds_stop);
}

static hsp_status dump(const char *path, const char *text) {
    hsp_output output;
    HSP_TRY(hsp_output_open(&output, path));
    hsp_output_write(&output, text, strlen(text));
    return hsp_output_close(&output, HSP_OK);
}

static void note_failure(hsp_block *block, const char *reason) {
    const size_t used = strlen(block->variant);
    snprintf(block->variant + used, sizeof block->variant - used, ", table-driven: %s", reason);
}

hsp_status hsp_adopt_codelets(hsp_block *block, bool wait) {
    hsp_crsd_state *state = block->state;
    if (!state->awaited) {
        return HSP_OK;
    }
    hsp_compile_outcome outcome = {0};
    HSP_TRY(block->pool.device->ops->gpu->compiler->poll(state->compiled, wait, &outcome));
    state->awaited = !outcome.ready && outcome.failure == NULL;
    block->compile_seconds = outcome.seconds;
    if (outcome.failure != NULL) {
        note_failure(block, outcome.failure);
    } else if (outcome.ready) {
        const size_t used = strlen(block->variant);
        snprintf(block->variant + used, sizeof block->variant - used, ", %d codelet%s",
                 state->codelets, state->codelets == 1 ? "" : "s");
        state->layout.codelets = state->compiled;
        block->kernel_changes++;
    }
    return HSP_OK;
}

/* Without a compiler the tables drive every pattern, and the variant says why. */
static hsp_status request(const hsp_source *source, const char *text, int count, hsp_block *block) {
    hsp_device *device = source->device;
    hsp_crsd_state *state = block->state;
    const hsp_status status =
        device->ops->gpu->compiler->request(device, text, "crsd_codelets", &state->compiled);
    if (status == HSP_ERROR_UNAVAILABLE) {
        note_failure(block, hsp_last_error());
        return HSP_OK;
    }
    HSP_TRY(status);
    state->codelets = count;
    state->awaited = true;
    return hsp_adopt_codelets(block, source->options->crsd_compile == HSP_COMPILE_AND_WAIT);
}

hsp_status hsp_make_codelets(const hsp_source *source, const hsp_crsd_analysis *analysis,
                             hsp_block *block) {
    const char *path = source->options->crsd_dump;
    int32_t chosen[MOST_CODELETS];
    const int count = choose_patterns(analysis, source->options->crsd_codelets, chosen);
    const bool compiles = source->device->ops->gpu != NULL && count > 0;
    if (!compiles && *path == '\0') {
        return HSP_OK;
    }
    char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    if (out != NULL) {
        write_source(out, source, analysis, chosen, count);
    }
    hsp_status status =
        out && fclose(out) == 0 ? HSP_OK : hsp_fail(HSP_ERROR_MEMORY, "out of host memory");
    if (status == HSP_OK && *path != '\0') {
        status = dump(path, text);
    }
    if (status == HSP_OK && compiles) {
        status = request(source, text, count, block);
    }
    free(text);
    return status;
}
