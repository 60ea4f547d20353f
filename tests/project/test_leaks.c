/* Leaks on purpose, in the way that its argument names, to show that the rules which excuse MPI's
 * leaks excuse none of ours. Without an argument it does the same work and frees everything. */
#include <halosparse.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* So many, because a stale pointer on the stack can hide one. */
enum {
    REPEATS = 20
};

static const char *kind_to_leak;

static int leaks(const char *kind) {
    return strcmp(kind, kind_to_leak) == 0;
}

static void load_rows(hsp_context *context) {
    hsp_rows *rows = NULL;
    if (hsp_rows_load(context, "poisson2d:4", &rows) != HSP_OK) {
        abort();
    }
    if (!leaks("handle")) {
        hsp_rows_destroy(rows);
    }
}

/* Open MPI's own leaks come through asprintf too. */
static void format_text(void) {
    char *text = NULL;
    if (asprintf(&text, "%s", hsp_version()) >= 0 && !leaks("text")) {
        free(text);
    }
}

static void duplicate_communicator(void) {
    MPI_Comm comm;
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    if (!leaks("communicator")) {
        MPI_Comm_free(&comm);
    }
}

/* MPI calls this, so its libraries are in the stack of this leak. */
static int allocate_in_callback(MPI_Comm comm, int key, void *value, void *state) {
    (void)comm;
    (void)key;
    (void)value;
    (void)state;
    char *volatile copy = strdup(hsp_version());
    if (!leaks("callback")) {
        free(copy);
    }
    return MPI_SUCCESS; /* NOLINT(clang-analyzer-unix.Malloc): that leak is the test. */
}

int main(int argc, char **argv) {
    int provided;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    kind_to_leak = argc > 1 ? argv[1] : "";
    hsp_context *context = NULL;
    if (hsp_context_create(MPI_COMM_WORLD, "device=cpu", &context) != HSP_OK) {
        abort();
    }
    int key;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, allocate_in_callback, &key, NULL);
    for (int i = 0; i < REPEATS; i++) {
        load_rows(context);
        format_text();
        duplicate_communicator();
        MPI_Comm_set_attr(MPI_COMM_WORLD, key, NULL);
        MPI_Comm_delete_attr(MPI_COMM_WORLD, key);
    }
    MPI_Comm_free_keyval(&key);
    hsp_context_destroy(context);
    MPI_Finalize();
    return 0;
}
