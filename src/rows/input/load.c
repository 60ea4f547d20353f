/* Rows from a file or a generator. */
#include "base/arithmetic.h"
#include "comm/entry.h"
#include "io/generators/generator.h"
#include "io/identity.h"
#include "rows/common.h"
#include "rows/input/budget.h"
#include "rows/input/loader.h"

#include <string.h>

/* One call of hsp_rows_load_with_room. */
typedef struct request {
    hsp_context *context;
    const char *source;
    hsp_room room;
} request;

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

static hsp_status open_matrix(hsp_loader *loader, const hsp_team *team, const char *path,
                              hsp_room room) {
    HSP_TRY(hsp_loader_open(loader, team, path, HSP_ANY_MATRIX));
    HSP_TRY(check_capacity(loader));
    const hsp_shape *shape = &loader->shape;
    const double kept = hsp_slab_bytes((double)shape->rows, (double)shape->columns,
                                       hsp_mirrored_entries(shape), room);
    return hsp_loader_check_budget(loader, 1.0 / team->size, kept);
}

static hsp_status load_file(const request *asked, hsp_loader *loader, hsp_rows **rows) {
    hsp_context *context = asked->context;
    HSP_TRY(open_matrix(loader, &context->team, asked->source, asked->room));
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
    bool has_guess;
    HSP_TRY(hsp_loader_find_guess(loader, &has_guess));
    if (has_guess) {
        HSP_TRY(hsp_loader_read_dense(loader, made->axes[HSP_AXIS_COLUMNS].starts, &made->arena,
                                      &made->guess_count, &made->guess));
    }
    return hsp_loader_verify(loader);
}

/* A team of one sends no messages, so it needs no communicator of its own. */
static hsp_status read_alone(const char *path, hsp_arena *arena, hsp_slab *slab) {
    const hsp_team alone = {MPI_COMM_SELF, 0, 1,
                            .health = &(hsp_health){.listening = MPI_REQUEST_NULL}};
    hsp_loader loader;
    hsp_status status = open_matrix(&loader, &alone, path, (hsp_room){0});
    if (status == HSP_OK) {
        const int64_t starts[2] = {0, loader.shape.rows};
        status = hsp_loader_read(&loader, starts, arena, slab);
    }
    if (status == HSP_OK) {
        status = hsp_loader_verify(&loader);
    }
    hsp_loader_close(&loader);
    return status;
}

/* Collective, and agreed. Each rank reads the whole file, and all must find the same matrix. */
static hsp_status read_on_every_rank(void *user, const char *path, hsp_arena *arena,
                                     hsp_slab *slab) {
    const hsp_team *team = &((const request *)user)->context->team;
    HSP_TRY(hsp_agree(team, read_alone(path, arena, slab)));
    if (team->size > 1 && !hsp_team_all(team, hsp_same_as_first(team, hsp_slab_digest(slab)))) {
        return hsp_fail(HSP_ERROR_INPUT, "the ranks see different files under this name; give "
                                         "all the same one");
    }
    return HSP_OK;
}

/* Collective, and agreed. */
static hsp_status admit(void *user, double rows, double columns, double entries) {
    const request *asked = user;
    const hsp_team *team = &asked->context->team;
    const double bytes = hsp_slab_bytes(rows, columns, entries, asked->room);
    return hsp_check_budget(team, asked->source, bytes / team->size);
}

static hsp_status load_generated(request *asked, hsp_arena *arena, hsp_rows **rows) {
    hsp_context *context = asked->context;
    const hsp_team *team = &context->team;
    hsp_slab slab = {0};
    const hsp_client client = {team->rank, team->size, asked, read_on_every_rank, admit};
    hsp_generated_vectors vectors = {0};
    HSP_TRY(hsp_agree(team, hsp_generate(asked->source, &client, arena, &slab, &vectors)));
    HSP_TRY(vectors.dimensions > 0
                ? hsp_rows_create(context, slab.rows, slab.rows, rows)
                : create_even_rows(context, slab.global_rows, slab.global_columns, rows));
    hsp_rows *made = *rows;
    void *const kept[] = {slab.offsets, slab.columns, slab.values, vectors.rhs,
                          vectors.coordinates};
    for (int i = 0; i < HSP_COUNT(kept); i++) {
        hsp_arena_move(arena, &made->arena, kept[i]);
    }
    made->slab = slab;
    made->rhs_count = vectors.rhs != NULL;
    made->rhs = vectors.rhs;
    made->coordinates = (hsp_row_coordinates){.dimensions = vectors.dimensions,
                                              .node_size = vectors.dimensions,
                                              .width = 1,
                                              .values = vectors.coordinates};
    return hsp_rows_seal(made);
}

/* A source with a colon that names no file was probably meant for a generator. */
static void suggest_generators(const char *source) {
    const char *colon = strchr(source, ':');
    if (colon == NULL || memchr(source, '/', (size_t)(colon - source)) != NULL ||
        strstr(hsp_last_error(), ": cannot open: ") == NULL) {
        return;
    }
    for (int i = 0; hsp_generator_name(i) != NULL; i++) {
        hsp_set_message("%s%s%s", hsp_last_error(), i == 0 ? "; the generators are " : ", ",
                        hsp_generator_name(i));
    }
}

/* Collective. If any rank is given a generator, all must be given the same. */
static hsp_status check_source(const hsp_team *team, const char *source) {
    HSP_TRY(hsp_agree(team, source ? HSP_OK : hsp_fail(HSP_ERROR_INPUT, "the source is NULL")));
    if (!hsp_same_as_first(team, hsp_is_generator(source) ? hsp_text_digest(source) : 0)) {
        return hsp_fail(HSP_ERROR_INPUT,
                        "%s: rank %d was given this source, and rank 0 another; give all ranks "
                        "the same one",
                        source, team->rank);
    }
    return HSP_OK;
}

hsp_status hsp_rows_load_with_room(hsp_context *context, const char *source, hsp_room room,
                                   hsp_rows **rows) {
    HSP_REQUIRE(rows);
    *rows = NULL;
    HSP_ENTER(context);
    HSP_TRY(hsp_agree(&context->team, check_source(&context->team, source)));
    request asked = {context, source, room};
    hsp_status status;
    if (hsp_is_generator(source)) {
        hsp_arena arena = {0};
        status = load_generated(&asked, &arena, rows);
        hsp_arena_release(&arena);
    } else {
        hsp_loader loader;
        status = load_file(&asked, &loader, rows);
        hsp_loader_close(&loader);
        if (status == HSP_ERROR_INPUT) {
            suggest_generators(source);
        }
    }
    return hsp_keep_rows(status, rows);
}

hsp_status hsp_rows_load(hsp_context *context, const char *source, hsp_rows **rows) {
    return hsp_rows_load_with_room(context, source, (hsp_room){0}, rows);
}
