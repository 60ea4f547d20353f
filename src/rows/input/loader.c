#include "rows/input/loader.h"

#include "base/arithmetic.h"
#include "io/identity.h"
#include "rows/assembly/assemble.h"
#include "rows/assembly/deal.h"
#include "rows/common.h"
#include "rows/input/budget.h"

#include <math.h>

enum {
    LEAST_BYTES_PER_ENTRY = 4, /* "1 1\n" */
    ROUNDS = 8
};

/* Gives all ranks the shape that rank 0 read from a header, or its failure. */
static hsp_status share_header(hsp_loader *loader, hsp_status status) {
    hsp_reader *reader = &loader->reader;
    HSP_TRY(hsp_agree(loader->team, hsp_reader_blame(reader, reader->line, status)));
    loader->shape = reader->shape;
    HSP_TRY(hsp_team_broadcast(loader->team, &loader->shape, sizeof loader->shape, 0));
    loader->split = false;
    reader->done = loader->team->rank != 0;
    return HSP_OK;
}

/* Refuses ranks that name different files. Each was probably given a piece of the matrix, and rank
 * 0's piece must not pass for the whole. A rank that finds no file under its name is not
 * checked. */
static hsp_status check_names(const hsp_team *team, const char *path) {
    struct stat about = {0};
    hsp_input_name name;
    hsp_resolve_name(path, &name);
    const bool visible = stat(name.file, &about) == 0;
    const bool same_name = hsp_same_as_first(team, hsp_text_digest(path));
    const bool same_file = hsp_same_as_first(team, hsp_file_identity(&about));
    const bool same_choice = hsp_same_as_first(team, hsp_text_digest(name.choice));
    if (visible && !same_name && !(same_file && same_choice)) {
        return hsp_fail(HSP_ERROR_INPUT,
                        "%s: rank %d was given this file, and rank 0 another; give all ranks the "
                        "same one",
                        path, team->rank);
    }
    return HSP_OK;
}

static bool is_regular(const char *path) {
    struct stat about;
    hsp_input_name name;
    hsp_resolve_name(path, &name);
    return stat(name.file, &about) == 0 && S_ISREG(about.st_mode);
}

/* Some formats go through the whole file to find its shape, which may take long. A pipe that stalls
 * stays under the time limit. */
static hsp_status open_on_root(hsp_loader *loader, const char *path, int64_t length) {
    hsp_reader *reader = &loader->reader;
    return is_regular(path) ? HSP_LONG_WORK(loader->team, hsp_reader_open(reader, path, length))
                            : hsp_reader_open(reader, path, length);
}

static hsp_status share_checksums(hsp_loader *loader) {
    const hsp_team *team = loader->team;
    hsp_reader *reader = &loader->reader;
    uint32_t residues[HSP_COUNT(reader->cursors)] = {0};
    hsp_status status = hsp_reader_residues(reader, team->rank, team->size, residues);
    HSP_TRY(hsp_team_reduce(team, residues, HSP_COUNT(residues), MPI_UINT32_T, MPI_BXOR));
    if (status == HSP_OK && (residues[0] | residues[1] | residues[2]) != 0) {
        status = hsp_fail(HSP_ERROR_INPUT, HSP_DAMAGED_PACKING, "a wrong checksum");
    }
    return hsp_agree(team, hsp_reader_blame(reader, 0, status));
}

/* The ranks share the reading only if all have opened the very same file. Where the name leads to
 * another or to none, as on a node's own disk, rank 0 reads its file alone. */
static hsp_status split_file(hsp_loader *loader) {
    const hsp_team *team = loader->team;
    hsp_reader *reader = &loader->reader;
    const bool regular = is_regular(reader->path);
    const hsp_status status =
        team->rank > 0 && regular ? hsp_reader_open(reader, reader->path, reader->length) : HSP_OK;
    HSP_TRY(hsp_agree(team, status == HSP_ERROR_MEMORY ? status : HSP_OK));
    const bool same_file = hsp_same_as_first(team, reader->cursors[0].stream.identity);
    loader->split = hsp_team_all(team, status == HSP_OK && same_file && reader->shape.splittable);
    if (!loader->split) {
        reader->done = team->rank != 0;
        reader->line = team->rank == 0 ? reader->line : 0;
        return HSP_OK;
    }
    HSP_TRY(share_checksums(loader));
    const hsp_status parted = hsp_reader_split(reader, team->rank, team->size);
    HSP_TRY(hsp_agree(team, hsp_reader_blame(reader, 0, parted)));
    reader->entries_before = hsp_team_sum_before(team, reader->part_entries);
    return HSP_OK;
}

hsp_status hsp_loader_open(hsp_loader *loader, const hsp_team *team, const char *path,
                           int64_t length) {
    *loader = (hsp_loader){.team = team, .reader = {.path = path, .length = length}};
    HSP_TRY(hsp_agree(team, path ? HSP_OK : hsp_fail(HSP_ERROR_INPUT, "the path is NULL")));
    HSP_TRY(hsp_agree(team, check_names(team, path)));
    HSP_TRY(share_header(loader, team->rank == 0 ? open_on_root(loader, path, length) : HSP_OK));
    return loader->shape.splittable && team->size > 1 ? split_file(loader) : HSP_OK;
}

void hsp_loader_close(hsp_loader *loader) {
    hsp_reader_close(&loader->reader);
}

static hsp_status turn_to_vectors(hsp_loader *loader, hsp_status (*find)(hsp_reader *, bool *),
                                  bool *found) {
    const bool root = loader->team->rank == 0;
    *found = false;
    loader->reader.line = 0;
    HSP_TRY(share_header(loader, root ? HSP_LONG_WORK(loader->team, find(&loader->reader, found))
                                      : HSP_OK));
    *found = !hsp_team_all(loader->team, !*found);
    return hsp_team_check(loader->team, 0);
}

hsp_status hsp_loader_find_rhs(hsp_loader *loader, bool *found) {
    return turn_to_vectors(loader, hsp_reader_find_rhs, found);
}

hsp_status hsp_loader_find_guess(hsp_loader *loader, bool *found) {
    return turn_to_vectors(loader, hsp_reader_find_guess, found);
}

/* A file that is too short for its header is let through. Reading then refuses it as truncated,
 * which is the true cause, whatever memory the machine has. */
hsp_status hsp_loader_check_budget(const hsp_loader *loader, double share, double kept_bytes) {
    if (hsp_is_overstated(&loader->shape)) {
        return HSP_OK;
    }
    const double bytes = fmax(hsp_loading_bytes(&loader->shape), kept_bytes);
    return hsp_check_budget(loader->team, loader->reader.path, share * bytes);
}

hsp_status hsp_loader_verify(hsp_loader *loader) {
    const bool root = loader->team->rank == 0;
    return hsp_agree(loader->team,
                     root ? HSP_LONG_WORK(loader->team, hsp_reader_verify(&loader->reader))
                          : HSP_OK);
}

/* How many entries a rank reads before it sends them to their owners. With 0 it sends each batch of
 * the reader, and with INT64_MAX it reads its whole part first.
 *
 * A split text file goes in several rounds. Its parts have equal bytes but unequal numbers of
 * entries, and the rounds keep the fullest from being held whole. That is not needed if the file
 * was split by rows. It is not possible if the entries have no indices, since their positions then
 * follow from the counts of the earlier parts. */
static int64_t batch_size(const hsp_loader *loader) {
    const int ranks = loader->team->size;
    if (!loader->split) {
        return ranks == 1 ? INT64_MAX : 0;
    }
    const bool split_by_rows = loader->reader.part_entries > 0;
    if (split_by_rows || loader->shape.order != HSP_INDEXED) {
        return INT64_MAX;
    }
    return loader->shape.entries / ranks / ROUNDS;
}

/* Entries beyond those promised are only counted. */
static hsp_status read_batch(hsp_loader *loader, hsp_entries *batch, int64_t *count) {
    hsp_reader *reader = &loader->reader;
    const int64_t wanted = batch_size(loader);
    if (loader->team->size == 1 && (loader->shape.counted || loader->shape.file_bytes > 0)) {
        const int64_t likely =
            loader->shape.counted
                ? loader->shape.entries
                : HSP_MIN(loader->shape.entries, loader->shape.file_bytes / LEAST_BYTES_PER_ENTRY);
        HSP_TRY(hsp_entries_reserve(batch, likely + likely / 8));
    }
    do {
        const int64_t held = batch->count;
        HSP_TRY(hsp_reader_next(reader, batch));
        *count += batch->count - held;
        batch->count = *count > loader->shape.entries ? 0 : batch->count;
    } while (*count < wanted && !reader->done);
    return HSP_OK;
}

/* Reads and deals batches until every rank is done. A fault is reported only then, for two reasons:
 * its line number needs the line counts of the earlier parts, and one of those may hold an earlier
 * fault. Duplicates keep the file's order, so their sums do not depend on the number of ranks. */
static hsp_status read_entries(hsp_loader *loader, const int64_t *starts, hsp_entries *batch,
                               hsp_entries *received) {
    const hsp_team *team = loader->team;
    hsp_reader *reader = &loader->reader;
    const hsp_dealer dealer = {team, starts, loader->shape.symmetry, .in_rounds = true};
    hsp_status status = HSP_OK;
    int64_t total = 0;
    do {
        int64_t count = 0;
        if (!reader->done) {
            status = read_batch(loader, batch, &count);
            reader->done |= status != HSP_OK;
        }
        const int64_t before = total + hsp_team_sum_before(team, count);
        total += hsp_team_sum(team, count);
        if (!hsp_team_all(team, status == HSP_OK) || total > loader->shape.entries) {
            batch->count = 0;
        }
        hsp_place_entries(&loader->shape, before, batch);
        HSP_TRY(hsp_deal(&dealer, batch, received));
    } while (!hsp_team_all(team, reader->done));

    const int64_t line = hsp_team_sum_before(team, reader->line) + reader->line;
    HSP_TRY(hsp_agree(team, hsp_reader_blame(reader, line, status)));
    if (total != loader->shape.entries) {
        const int64_t lines = hsp_team_sum(team, reader->line);
        return hsp_agree(team, team->rank == 0 ? hsp_refuse_count(reader, total, lines) : HSP_OK);
    }
    return hsp_agree(team, hsp_entries_resize(received, received->count));
}

static hsp_status check_distinct(const hsp_loader *loader, const hsp_slab *slab) {
    const hsp_team *team = loader->team;
    const int64_t repeats = loader->shape.entries - hsp_team_sum(team, slab->offsets[slab->rows]);
    HSP_TRY(hsp_team_check(team, 0));
    if (repeats == 0) {
        return HSP_OK;
    }
    return hsp_agree(team, hsp_fail(HSP_ERROR_INPUT,
                                    "%s: a position is listed twice, and either the last value or "
                                    "the sum could be meant; list each position once",
                                    loader->reader.path));
}

hsp_status hsp_loader_read(hsp_loader *loader, const int64_t *starts, hsp_arena *arena,
                           hsp_slab *slab) {
    const hsp_team *team = loader->team;
    *slab = (hsp_slab){.global_rows = starts[team->size],
                       .global_columns = loader->shape.transposed ? 1 : loader->shape.columns,
                       .first_row = starts[team->rank],
                       .rows = starts[team->rank + 1] - starts[team->rank]};
    hsp_entries batch = {0};
    hsp_entries received = {0};
    hsp_status status = read_entries(loader, starts, &batch, &received);
    hsp_entries_release(&batch);
    if (status == HSP_OK && loader->shape.symmetry != HSP_GENERAL) {
        status = hsp_check_triangles(loader, &received, *slab);
    }
    if (status == HSP_OK) {
        status = hsp_agree(team, hsp_assemble(&received, loader->shape.symmetry, arena, slab));
    }
    hsp_entries_release(&received);
    return status == HSP_OK && loader->shape.distinct ? check_distinct(loader, slab) : status;
}

hsp_status hsp_loader_read_dense(hsp_loader *loader, const int64_t *starts, hsp_arena *arena,
                                 int *k, double **values) {
    const hsp_team *team = loader->team;
    const double own_rows = (double)(starts[team->rank + 1] - starts[team->rank]);
    const double elements = (double)loader->shape.rows * (double)loader->shape.columns;
    HSP_TRY(hsp_loader_check_budget(loader, own_rows / fmax((double)starts[team->size], 1),
                                    elements * sizeof(double)));
    hsp_slab slab;
    HSP_TRY(hsp_loader_read(loader, starts, arena, &slab));
    const int64_t count = slab.rows * slab.global_columns;
    double *dense = HSP_ZEROS(arena, double, count);
    HSP_TRY(hsp_agree(team, dense ? HSP_OK : HSP_ERROR_MEMORY));
    for (int64_t row = 0; row < slab.rows; row++) {
        for (int64_t entry = slab.offsets[row]; entry < slab.offsets[row + 1]; entry++) {
            dense[row * slab.global_columns + slab.columns[entry]] = slab.values[entry];
        }
    }
    hsp_arena_drop(arena, slab.offsets);
    hsp_arena_drop(arena, slab.columns);
    hsp_arena_drop(arena, slab.values);
    *k = (int)slab.global_columns;
    *values = dense;
    return HSP_OK;
}
