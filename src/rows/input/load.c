/* Rows from a file or a generator. */
#include "base/arithmetic.h"
#include "io/generators/generator.h"
#include "rows/input/common.h"
#include "rows/input/loader.h"

#include <string.h>

static hsp_status check_capacity(const hsp_loader *loader) {
    const hsp_shape *shape = &loader->shape;
    const int ranks = loader->team->size;
    /* All but the diagonal have a mirror image. */
    const int64_t mirrored =
        shape->symmetry == HSP_GENERAL ? 0 : HSP_MAX(shape->entries - shape->rows, 0);
    const int64_t entries = shape->entries + HSP_MIN(mirrored, INT64_MAX - shape->entries);
    if (hsp_check_capacity(entries, ranks,
                           mirrored > 0 ? "entries and mirror images" : "entries") == HSP_OK &&
        hsp_check_capacity(shape->rows, ranks, "rows") == HSP_OK &&
        hsp_check_capacity(shape->columns, ranks, "columns") == HSP_OK) {
        return HSP_OK;
    }
    hsp_set_message("%s; use more ranks, or correct the header", hsp_last_error());
    return hsp_agree(loader->team,
                     hsp_reader_blame(&loader->reader, loader->reader.size_line, HSP_ERROR_INPUT));
}

static hsp_status create_even_rows(hsp_context *context, int64_t global_rows,
                                   int64_t global_columns, hsp_rows **rows) {
    const int rank = context->team.rank;
    const int ranks = context->team.size;
    return hsp_rows_create(context,
                           hsp_even_start(global_rows, ranks, rank + 1) -
                               hsp_even_start(global_rows, ranks, rank),
                           hsp_even_start(global_columns, ranks, rank + 1) -
                               hsp_even_start(global_columns, ranks, rank),
                           rows);
}

static hsp_status load_file(hsp_context *context, hsp_loader *loader, const char *path,
                            hsp_rows **rows) {
    HSP_TRY(hsp_loader_open(loader, &context->team, path, HSP_ANY_MATRIX));
    HSP_TRY(check_capacity(loader));
    HSP_TRY(create_even_rows(context, loader->shape.rows, loader->shape.columns, rows));
    hsp_rows *made = *rows;
    const int64_t *starts = made->axes[HSP_AXIS_ROWS].starts;
    HSP_TRY(hsp_loader_read(loader, starts, &made->arena, &made->slab));
    HSP_TRY(hsp_rows_seal(made));
    bool has_rhs;
    HSP_TRY(hsp_loader_find_rhs(loader, &has_rhs));
    if (has_rhs) {
        HSP_TRY(hsp_loader_read_dense(loader, starts, &made->arena, &made->rhs_count, &made->rhs));
    }
    return HSP_OK;
}

/* A team of one sends no messages, so it needs no communicator of its own. */
static hsp_status read_alone(const char *path, hsp_arena *arena, hsp_slab *slab) {
    const hsp_team alone = {MPI_COMM_SELF, 0, 1, &(hsp_patience){0}};
    hsp_loader loader;
    hsp_status status = hsp_loader_open(&loader, &alone, path, HSP_ANY_MATRIX);
    if (status == HSP_OK) {
        status = check_capacity(&loader);
    }
    if (status == HSP_OK) {
        const int64_t starts[2] = {0, loader.shape.rows};
        status = hsp_loader_read(&loader, starts, arena, slab);
    }
    hsp_loader_close(&loader);
    return status;
}

static hsp_status load_generated(hsp_context *context, const char *source, hsp_arena *arena,
                                 hsp_rows **rows) {
    const hsp_team *team = &context->team;
    hsp_slab slab = {0};
    HSP_TRY(
        hsp_agree(team, hsp_generate(source, team->rank, team->size, read_alone, arena, &slab)));
    HSP_TRY(create_even_rows(context, slab.global_rows, slab.global_columns, rows));
    hsp_arena_move(arena, &(*rows)->arena, slab.offsets);
    hsp_arena_move(arena, &(*rows)->arena, slab.columns);
    hsp_arena_move(arena, &(*rows)->arena, slab.values);
    (*rows)->slab = slab;
    return hsp_rows_seal(*rows);
}

/* A source with a colon that names no file was probably meant for a generator. */
static void suggest_generators(const char *source) {
    const char *colon = source ? strchr(source, ':') : NULL;
    if (colon == NULL || memchr(source, '/', (size_t)(colon - source)) != NULL ||
        strstr(hsp_last_error(), ": cannot open: ") == NULL) {
        return;
    }
    for (int i = 0; hsp_generator_name(i) != NULL; i++) {
        hsp_set_message("%s%s%s", hsp_last_error(), i == 0 ? "; the generators are " : ", ",
                        hsp_generator_name(i));
    }
}

hsp_status hsp_rows_load(hsp_context *context, const char *source, hsp_rows **rows) {
    *rows = NULL;
    hsp_status status;
    if (hsp_team_all(&context->team, source != NULL && hsp_is_generator(source))) {
        hsp_arena arena = {0};
        status = load_generated(context, source, &arena, rows);
        hsp_arena_release(&arena);
    } else {
        hsp_loader loader;
        status = load_file(context, &loader, source, rows);
        hsp_loader_close(&loader);
        if (status == HSP_ERROR_INPUT) {
            suggest_generators(source);
        }
    }
    return hsp_keep_rows(status, rows);
}
