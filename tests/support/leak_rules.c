/* Tells LeakSanitizer which leaks are not ours. Every program of a sanitized build links this.
 *
 * Open MPI leaks as it starts and ends. Those leaks cannot be suppressed by name, since it unloads
 * the plug-ins that made them. So the sanitizer ignores what is allocated inside these calls, which
 * replace MPI's own through its profiling interface. */
#include <dlfcn.h>
#include <mpi.h>
#include <sanitizer/lsan_interface.h>

#pragma GCC visibility push(default)

int MPI_Init(int *argc, char ***argv) {
    __lsan_disable();
    const int result = PMPI_Init(argc, argv);
    __lsan_enable();
    return result;
}

int MPI_Init_thread(int *argc, char ***argv, int required, int *provided) {
    __lsan_disable();
    const int result = PMPI_Init_thread(argc, argv, required, provided);
    __lsan_enable();
    return result;
}

int MPI_Finalize(void) {
#ifdef LOSES_RANKS
    /* A lost context abandons its communicator and its requests. So check now instead of at the
     * exit, while MPI still holds those. Our own memory is checked as strictly as ever. */
    __lsan_do_leak_check();
#endif
    __lsan_disable();
    dlopen("libpmix.so.2", RTLD_LAZY | RTLD_NOLOAD); /* it stays loaded, and so keeps its name */
    const int result = PMPI_Finalize();
    __lsan_enable();
    return result;
}

/* PMIx, through which Open MPI starts, also leaks in a thread of its own. */
const char *__lsan_default_suppressions(void) {
    return "leak:libpmix.so\n";
}

/* The list of suppressions that were used would end up in every program's output. */
const char *__lsan_default_options(void) {
    return "print_suppressions=0";
}

/* GCC 12's run-time takes a thread-local block that starts 16 bytes into a page for one with an old
 * glibc's header. It reads bounds from there, and the leak check crashes on them. */
const char *__asan_default_options(void) {
    return "intercept_tls_get_addr=0";
}
