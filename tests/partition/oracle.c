#include "partition/oracle.h"

#include <stdio.h>
#include <stdlib.h>

bool is_built(const char *partitioner) {
    const char *const absent[] = {
#ifndef HSP_HAVE_METIS
        "metis",
#endif
#ifndef HSP_HAVE_PTSCOTCH
        "ptscotch",
#endif
        ""};
    bool built = true;
    for (int i = 0; i < HSP_COUNT(absent); i++) {
        built &= strcmp(partitioner, absent[i]) != 0;
    }
    return built;
}

hsp_rows *load(const char *source) {
    hsp_rows *rows;
    assert_ok(hsp_rows_load(world.context, source, &rows));
    return rows;
}

hsp_rows *load_whole(const char *source) {
    hsp_context *alone;
    hsp_rows *rows;
    assert_ok(hsp_context_create(MPI_COMM_SELF, "device=cpu", &alone));
    assert_ok(hsp_rows_load(alone, source, &rows));
    hsp_context_destroy(alone);
    return rows;
}

/* The original index of every index, after checking that each rank's ascend and none is lost. */
static int64_t *gather_originals(const hsp_rows *rows, hsp_axis axis, hsp_arena *arena) {
    const int64_t size = hsp_rows_global_size(rows, axis);
    int64_t *all = HSP_ZEROS(arena, int64_t, size);
    bool *seen = HSP_ZEROS(arena, bool, size);
    int64_t *own = all + hsp_rows_first_index(rows, axis);
    hsp_rows_original_indices(rows, axis, own);
    const int32_t *places = rows->axes[axis].places;
    for (int64_t i = 1; i < hsp_rows_local_size(rows, axis); i++) {
        assert_true(own[places ? places[i - 1] : i - 1] < own[places ? places[i] : i]);
    }
    MPI_Allreduce(MPI_IN_PLACE, all, (int)size, MPI_INT64_T, MPI_SUM, MPI_COMM_WORLD);
    for (int64_t i = 0; i < size; i++) {
        assert_in_range(all[i], 0, size - 1);
        assert_false(seen[all[i]]);
        seen[all[i]] = true;
    }
    return all;
}

void check_permuted(const hsp_rows *rows, const hsp_rows *whole) {
    const hsp_slab *slab = &rows->slab;
    const hsp_slab *old = &whole->slab;
    hsp_arena arena = {0};
    const int64_t *old_rows = gather_originals(rows, HSP_AXIS_ROWS, &arena);
    const int64_t *old_columns = gather_originals(rows, HSP_AXIS_COLUMNS, &arena);
    assert_int_equal(slab->first_row, hsp_rows_first_index(rows, HSP_AXIS_ROWS));
    assert_int_equal(slab->rows, hsp_rows_local_size(rows, HSP_AXIS_ROWS));
    if (old->global_rows == old->global_columns) {
        assert_memory_equal(old_rows, old_columns, old->global_rows * sizeof *old_rows);
        assert_int_equal(slab->rows, hsp_rows_local_size(rows, HSP_AXIS_COLUMNS));
    }
    for (int64_t row = 0; row < slab->rows; row++) {
        const int64_t old_row = old_rows[slab->first_row + row];
        assert_int_equal(hsp_slab_length(slab, row), hsp_slab_length(old, old_row));
        for (int64_t entry = slab->offsets[row]; entry < slab->offsets[row + 1]; entry++) {
            assert_true(entry == slab->offsets[row] ||
                        slab->columns[entry - 1] < slab->columns[entry]);
            int64_t match = old->offsets[old_row];
            while (old->columns[match] != old_columns[slab->columns[entry]]) {
                assert_true(++match < old->offsets[old_row + 1]);
            }
            assert_memory_equal(&slab->values[entry], &old->values[match], sizeof(double));
        }
    }
    hsp_arena_release(&arena);
}

static const cJSON *member(const cJSON *object, const char *key) {
    const cJSON *found = cJSON_GetObjectItemCaseSensitive(object, key);
    assert_non_null(found);
    return found;
}

plan plan_rows(hsp_rows *rows, int parts, const char *options, const char *path) {
    const char *json;
    assert_ok(hsp_rows_plan_partition(rows, parts, options, path, &json));
    cJSON *report = cJSON_Parse(json);
    plan made = {.edge_cut = (int64_t)member(report, "edge_cut")->valuedouble,
                 .halo = (int64_t)member(report, "halo_entries")->valuedouble,
                 .imbalance = member(report, "imbalance")->valuedouble};
    assert_int_equal(member(report, "parts")->valueint, parts);
    snprintf(made.partitioner, sizeof made.partitioner, "%s",
             member(report, "partitioner")->valuestring);
    snprintf(made.reason, sizeof made.reason, "%s",
             member(report, "partitioner_reason")->valuestring);
    cJSON_Delete(report);
    return made;
}

plan plan_source(const char *source, int parts, const char *options) {
    hsp_rows *rows = load(source);
    const plan made = plan_rows(rows, parts, options, NULL);
    hsp_rows_destroy(rows);
    return made;
}

const char *save(const char *name, const char *content) {
    const char *path = text("%s/%s", world.scratch, name);
    MPI_Barrier(MPI_COMM_WORLD);
    if (world.rank == 0) {
        FILE *file = fopen(path, "w");
        assert_non_null(file);
        fputs(content, file);
        assert_int_equal(fclose(file), 0);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    return path;
}

int *read_numbers(const char *path, int64_t count, hsp_arena *arena) {
    int *numbers = HSP_ARRAY(arena, int, count);
    FILE *file = fopen(path, "r");
    assert_non_null(file);
    char line[32];
    for (int64_t i = 0; i < count; i++) {
        assert_non_null(fgets(line, sizeof line, file));
        numbers[i] = (int)strtol(line, NULL, 10);
        assert_string_equal(line, text("%d\n", numbers[i]));
    }
    assert_int_equal(fgetc(file), EOF);
    fclose(file);
    MPI_Barrier(MPI_COMM_WORLD);
    return numbers;
}
