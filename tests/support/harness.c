#include "support/harness.h"

#include <ftw.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    SKIPPED = 77
};

test_world world;

const char *text(const char *format, ...) {
    static char buffers[16][4096];
    static int turn;
    char *buffer = buffers[turn++ % 16];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(buffer, sizeof buffers[0], format, arguments);
    va_end(arguments);
    return buffer;
}

const char *data_path(const char *name) {
    const char *folder = getenv("HSP_TEST_DATA");
    const char *source = getenv("HSP_SOURCE_DIR");
    return folder ? text("%s/%s", folder, name)
                  : text("%s/../shared/%s", source ? source : ".", name);
}

bool use_decimal_comma(void) {
    setenv("LOCPATH", LOCALE_FOLDER, 1);
    return setlocale(LC_NUMERIC, "comma") != NULL;
}

void check_status(hsp_status status, hsp_status expected, const char *phrase, const char *file,
                  int line) {
    if (status != expected || strstr(hsp_last_error(), phrase) == NULL) {
        fprintf(stderr, "%s:%d: rank %d expected status %d \"%s\" and got %d \"%s\"\n", file, line,
                world.rank, expected, phrase, status, status == HSP_OK ? "" : hsp_last_error());
        abort();
    }
}

static int remove_entry(const char *path, const struct stat *about, int kind, struct FTW *place) {
    (void)about;
    (void)kind;
    (void)place;
    return remove(path);
}

static int run_in_scratch(const struct CMUnitTest *tests, size_t count) {
    static char scratch[] = "/tmp/halosparse-test-XXXXXX";
    if (world.rank == 0 && mkdtemp(scratch) == NULL) {
        abort();
    }
    MPI_Bcast(scratch, sizeof scratch, MPI_CHAR, 0, MPI_COMM_WORLD);
    world.scratch = scratch;
    if (world.rank != 0 && freopen("/dev/null", "w", stdout) == NULL) {
        abort();
    }
    setenv("CMOCKA_TEST_ABORT", "1", 1);
    cmocka_set_test_filter(getenv("HSP_TEST_FILTER"));
    const int failures = _cmocka_run_group_tests("tests", tests, count, NULL, NULL);
    MPI_Barrier(MPI_COMM_WORLD);
    if (world.rank == 0) {
        nftw(scratch, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    }
    return failures;
}

/* NCCL refuses ranks that share a GPU. So that one GPU can test it, each rank poses as a host of
 * its own and talks over loopback sockets, unless HSP_TEST_REAL_NCCL is set. */
static void pose_as_hosts(void) {
    static const char *const settings[][2] = {
        {"NCCL_SOCKET_IFNAME", "lo"}, {"NCCL_NET", "Socket"},    {"NCCL_IB_DISABLE", "1"},
        {"NCCL_P2P_DISABLE", "1"},    {"NCCL_SHM_DISABLE", "1"}, {"NCCL_MNNVL_ENABLE", "0"},
        {"NCCL_NVLS_ENABLE", "0"},    {"NCCL_MAX_CTAS", "2"},    {"NCCL_RAS_ENABLE", "0"}};
    if (strstr(world.options, "transport=nccl") != NULL && getenv("HSP_TEST_REAL_NCCL") == NULL) {
        setenv("NCCL_HOSTID", text("rank%d", world.rank), 1);
        for (size_t i = 0; i < sizeof settings / sizeof *settings; i++) {
            setenv(settings[i][0], settings[i][1], 1);
        }
    }
}

/* With HSP_TEST_NODE_RANKS=n, each n ranks in turn pose as a node of their own. */
int MPI_Comm_split_type(MPI_Comm comm, int split_type, int key, MPI_Info info, MPI_Comm *newcomm) {
    const char *ranks = getenv("HSP_TEST_NODE_RANKS");
    return ranks ? PMPI_Comm_split(comm, world.rank / (int)strtol(ranks, NULL, 10), key, newcomm)
                 : PMPI_Comm_split_type(comm, split_type, key, info, newcomm);
}

int run_program(int argc, char **argv, const struct CMUnitTest *tests, size_t count,
                bool needs_data) {
    int provided;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &world.rank);
    MPI_Comm_size(MPI_COMM_WORLD, &world.ranks);
    world.options = argc > 1 ? argv[1] : "device=cpu";

    pose_as_hosts();

    int result = SKIPPED;
    const hsp_status status = hsp_context_create(MPI_COMM_WORLD, world.options, &world.context);
    if (status == HSP_ERROR_UNAVAILABLE) {
        printf("skipped: %s\n", hsp_last_error());
    } else if (needs_data && access(data_path("matrices/MANIFEST.tsv"), R_OK) != 0) {
        printf("skipped: HSP_TEST_DATA names no folder of test matrices\n");
    } else {
        assert_ok(status);
        result = run_in_scratch(tests, count);
    }
    hsp_context_destroy(world.context);
    MPI_Finalize();
    return result;
}
