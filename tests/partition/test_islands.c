/* Matrices with many empty rows, diagonal-only rows or tiny components. METIS is quadratic in the
 * number of components, so a library must be handed none of the tiny ones. */
#include "partition/oracle.h"

#include "partition/graph.h"

enum {
    SIZE = 24000,
    SIDE = 20, /* of the mesh among the islands */
    STRIDE = 7919,
    PARTS = 8
};

typedef struct shape {
    const char *name;
    int mesh_side;
    int island_rows; /* each joined in a ring; 0 leaves the other rows empty */
    int64_t columns;
    int mesh_parts; /* the fewest that hold the mesh */
} shape;

static const shape shapes[] = {
    {"empty rows", SIDE, 0, SIZE, PARTS},
    {"empty rows and columns", SIDE, 0, INT64_C(2) * SIZE, PARTS},
    {"diagonal rows", 3 * SIDE, 1, SIZE, 4},
    {"diagonal rows and a mesh that fits one part", SIDE, 1, SIZE, 1},
    {"pairs", 4 * SIDE, 2, SIZE, 4},
    {"rings of five, and no mesh", 0, 5, SIZE, 0},
    {"no entries", 0, 0, SIZE, 0},
};

/* The rows are scattered by a stride that shares no factor with their number. */
static int64_t scattered(int64_t index) {
    return index * STRIDE % SIZE;
}

/* A five-point mesh, and then the islands. */
static hsp_rows *make(const shape *kind) {
    static int64_t rows[5 * SIZE];
    static int64_t columns[5 * SIZE];
    static double values[5 * SIZE];
    const int side = kind->mesh_side;
    const int mesh = side * side;
    const int ring = kind->island_rows;
    int64_t count = 0;
    for (int row = 0; world.rank == 0 && row < (ring > 0 ? SIZE : mesh); row++) {
        int used[5] = {row, -1, -1, -1, -1};
        if (row < mesh) {
            used[1] = row % side > 0 ? row - 1 : -1;
            used[2] = row % side < side - 1 ? row + 1 : -1;
            used[3] = row - side;
            used[4] = row + side < mesh ? row + side : -1;
        } else if (ring > 1) {
            used[1] = row - row % ring + (row + 1) % ring;
        }
        for (int i = 0; i < HSP_COUNT(used); i++) {
            if (used[i] >= 0) {
                rows[count] = scattered(row);
                columns[count++] = scattered(used[i]);
            }
        }
    }
    hsp_rows *made;
    assert_ok(hsp_rows_from_coo(world.context, SIZE / world.ranks, kind->columns / world.ranks,
                                count, rows, columns, values, &made));
    return made;
}

static struct {
    int64_t vertices;
    int parts;
} handed;

static hsp_status note_graph(const hsp_team *team, hsp_adjacency *graph, int parts) {
    const hsp_lists *lists = &graph->neighbours;
    handed.vertices = graph->starts[team->size];
    handed.parts = parts;
    for (int64_t vertex = 0; vertex < lists->count; vertex++) {
        assert_true(lists->offsets[vertex + 1] > lists->offsets[vertex]);
        graph->parts[vertex] = vertex % parts;
    }
    for (int64_t edge = 0; edge < lists->offsets[lists->count]; edge++) {
        assert_in_range(lists->items[edge], 0, handed.vertices - 1);
    }
    return HSP_OK;
}

static void hand_over(const shape *kind, bool serial) {
    static int64_t row_parts[SIZE];
    hsp_rows *rows = make(kind);
    const hsp_partition_task task = hsp_describe_task(rows, PARTS, false);
    const hsp_graph_library library = {"Fake", serial, INT32_MAX, note_graph};
    hsp_partition partition = {.row_parts = row_parts};
    handed.vertices = 0;
    handed.parts = 0;
    assert_ok(hsp_split_graph(&task, &library, &partition));
    hsp_rows_destroy(rows);
}

TEST(the_library_gets_the_mesh_alone) {
    for (int i = 0; i < 2 * HSP_COUNT(shapes); i++) {
        const shape *kind = &shapes[i / 2];
        const bool serial = i % 2;
        if (!serial && world.ranks > 1 && kind->island_rows > 1) {
            continue; /* these islands span ranks, and so count as core */
        }
        hand_over(kind, serial);
        if (world.rank == 0) {
            const bool needed = kind->mesh_parts > 1;
            const int per_node = kind->columns == SIZE ? 1 : 2;
            assert_int_equal(handed.vertices,
                             needed * per_node * kind->mesh_side * kind->mesh_side);
            assert_int_equal(handed.parts, needed ? kind->mesh_parts : 0);
        }
    }
}

/* A part with the mesh has fewer rows than the others, but none has many more than a share. */
static void check_rows_are_spread(const char *path) {
    hsp_arena arena = {0};
    const int *part_of = read_numbers(path, SIZE, &arena);
    int rows[PARTS] = {0};
    for (int row = 0; row < SIZE; row++) {
        assert_in_range(part_of[row], 0, PARTS - 1);
        rows[part_of[row]]++;
    }
    for (int part = 0; part < PARTS; part++) {
        assert_in_range(rows[part], SIZE / PARTS / 4, 2 * SIZE / PARTS);
    }
    hsp_arena_release(&arena);
}

static void check_quality(const char *partitioner) {
    if (!is_built(partitioner)) {
        skip();
    }
    for (int i = 0; i < HSP_COUNT(shapes); i++) {
        const shape *kind = &shapes[i];
        hsp_rows *rows = make(kind);
        const char *path = save("parts", "");
        const plan made = plan_rows(rows, PARTS, text("partitioner=%s", partitioner), path);
        /* What strips of the mesh would need, and a little for islands that span ranks. */
        const bool spanning = strcmp(partitioner, "ptscotch") == 0 && world.ranks > 1;
        const int strips = spanning && kind->island_rows > 1 ? PARTS : kind->mesh_parts;
        const int halo = 2 * HSP_MAX(kind->mesh_side, 2) * HSP_MAX(strips - 1, 0);
        if (made.imbalance > 1.04 || made.halo > halo) {
            fail_msg("%s: imbalance %.3f, halo %d", kind->name, made.imbalance, (int)made.halo);
        }
        check_rows_are_spread(path);
        hsp_rows_destroy(rows);
    }
}

TEST(metis_balances_entries_and_cuts_no_island) {
    check_quality("metis");
}

TEST(ptscotch_balances_entries_and_cuts_few_islands) {
    check_quality("ptscotch");
}

TEST(rows_move_with_their_islands) {
    if (!is_built("metis")) {
        skip();
    }
    const char *source = "random:3000,3000,0.0001";
    hsp_rows *whole = load_whole(source);
    hsp_rows *rows = load(source);
    assert_int_equal(plan_rows(rows, 3, NULL, NULL).halo, 0);
    assert_ok(hsp_rows_partition(rows, "partitioner=metis"));
    check_permuted(rows, whole);
    hsp_rows_destroy(rows);
    hsp_rows_destroy(whole);
}

TEST_MAIN(cmocka_unit_test(the_library_gets_the_mesh_alone),
          cmocka_unit_test(metis_balances_entries_and_cuts_no_island),
          cmocka_unit_test(ptscotch_balances_entries_and_cuts_few_islands),
          cmocka_unit_test(rows_move_with_their_islands))
