/* A libFuzzer target for the reader named by FUZZ_TARGET. Beside memory errors it looks for rows
 * that break their contract, refusals without the file's name, and parts that miss an entry. */
#include "rows/input/loader.h"

#include <sanitizer/lsan_interface.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    LARGEST_SIZE = 20000, /* larger ones are legal, and only slow the search */
    VECTOR_LENGTH = 3,
    PARTS = 3
};

static char folder[] = "/tmp/halosparse-fuzz-XXXXXX";
static char path[sizeof folder + 32];

static void require(bool condition) {
    if (!condition) {
        abort();
    }
}

static void clean_up(void) {
    remove(path);
    remove(folder);
}

static void check_slab(const hsp_slab *slab) {
    require(slab->offsets[0] == 0);
    for (int64_t row = 0; row < slab->rows; row++) {
        int64_t previous = -1;
        require(slab->offsets[row] <= slab->offsets[row + 1]);
        for (int64_t entry = slab->offsets[row]; entry < slab->offsets[row + 1]; entry++) {
            require(slab->columns[entry] > previous);
            previous = slab->columns[entry];
        }
        require(previous < slab->global_columns);
    }
}

/* Reads the file as several ranks would. Returns the entries, or -1 if a part is refused. */
static int64_t count_in_parts(int64_t length) {
    hsp_entries entries = {0};
    hsp_status status = HSP_OK;
    int64_t before = 0;
    for (int part = 0; part < PARTS && status == HSP_OK; part++) {
        hsp_reader reader;
        require(hsp_reader_open(&reader, path, length) == HSP_OK);
        status = hsp_reader_split(&reader, part, PARTS);
        reader.entries_before = before;
        before += reader.part_entries;
        while (status == HSP_OK && !reader.done) {
            status = hsp_reader_next(&reader, &entries);
        }
        hsp_reader_close(&reader);
    }
    const int64_t count = status == HSP_OK ? entries.count : -1;
    hsp_entries_release(&entries);
    return count;
}

static bool is_small(const hsp_shape *shape) {
    return shape->rows <= LARGEST_SIZE && shape->columns <= LARGEST_SIZE;
}

static hsp_status read_all(hsp_loader *loader, int64_t length, int64_t step, hsp_arena *arena) {
    static hsp_health health;
    static hsp_team alone = {.size = 1, .health = &health};
    alone.comm = MPI_COMM_SELF;
    HSP_TRY(hsp_loader_open(loader, &alone, path, length));
    if (!is_small(&loader->shape)) {
        return HSP_OK;
    }
    const int64_t in_parts = loader->shape.splittable ? count_in_parts(length) : -1;
    const int64_t starts[2] = {0, length == HSP_ANY_MATRIX ? loader->shape.rows : length};
    hsp_slab slab;
    loader->reader.step = step;
    HSP_TRY(hsp_loader_read(loader, starts, arena, &slab));
    check_slab(&slab);
    require(!loader->shape.splittable || in_parts == loader->shape.entries);
    for (int turn = 0; turn < 2 && length == HSP_ANY_MATRIX; turn++) {
        bool found;
        HSP_TRY(turn == 0 ? hsp_loader_find_rhs(loader, &found)
                          : hsp_loader_find_guess(loader, &found));
        if (found && is_small(&loader->shape)) {
            HSP_TRY(hsp_loader_read(loader, starts, arena, &slab));
            check_slab(&slab);
        }
    }
    return hsp_loader_verify(loader);
}

static void read_as(int64_t length, int64_t step) {
    hsp_loader loader;
    hsp_arena arena = {0};
    const hsp_status status = read_all(&loader, length, step, &arena);
    require(status == HSP_OK ||
            (status == HSP_ERROR_INPUT && strncmp(hsp_last_error(), path, strlen(path)) == 0));
    hsp_loader_close(&loader);
    hsp_arena_release(&arena);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (path[0] == '\0') {
        __lsan_disable(); /* MPI keeps what it allocates at its start */
        require(mkdtemp(folder) != NULL && MPI_Init(NULL, NULL) == MPI_SUCCESS);
        __lsan_enable();
        snprintf(path, sizeof path, "%s/input.%s", folder, FUZZ_TARGET);
        atexit(clean_up);
    }
    remove(path);
    FILE *file = fopen(path, "wb");
    require(file != NULL && fwrite(data, 1, size, file) == size && fclose(file) == 0);

    const int64_t step = size % 2 ? 40 : 4096;
    read_as(VECTOR_LENGTH, step);
    if (strcmp(FUZZ_TARGET, "vectors") != 0) {
        read_as(HSP_ANY_MATRIX, step);
    }
    return 0;
}
