/* HaloSparse: sparse products and Krylov solvers on many GPUs.
 *
 * A context binds MPI ranks to devices. A matrix lives on the devices. It is made from the caller's
 * CSR arrays, or from rows, which load and partition one on the host. A solver works on a matrix.
 *
 * Collective  Every rank of the context makes the call, in the same order and with the same
 *             options. Every rank then returns the same status and message, unless noted.
 * Pointers    "Host" is ordinary memory. "Device" is memory of the context's device: GPU memory
 *             for device=cuda, ordinary memory for device=cpu. hsp_alloc gives it on either.
 * Ownership   Arguments are copied or used during the call and stay the caller's. Handles may be
 *             destroyed in any order, but before MPI_Finalize. Destroying NULL does nothing.
 *             Any other call on a NULL handle fails with HSP_ERROR_INPUT and keeps the message
 *             of the create that failed; if it has no status, it returns 0, NULL, NaN or "none".
 * Options     "key=value key=value", or NULL. A value with spaces goes in double quotes, inside
 *             which a backslash protects the next character. Options given to a context are
 *             defaults for its handles; HSP_OPTIONS in the environment overrides both,
 *             except for `guess` and for an option that was given as key:=value.
 * Reports     One JSON object, owned by the handle and valid until its next report.
 * Threads     One thread at a time may use a context and its handles.
 *
 * Indices count from 0. The library never exits, aborts or prints. */
#ifndef HALOSPARSE_H
#define HALOSPARSE_H

#include <mpi.h>
#include <stddef.h>
#include <stdint.h>

#define HSP_VERSION_MAJOR 0
#define HSP_VERSION_MINOR 1
#define HSP_VERSION_PATCH 0

#ifdef __cplusplus
extern "C" {
#endif
#ifdef __GNUC__
#pragma GCC visibility push(default)
#endif

typedef struct hsp_context hsp_context;
typedef struct hsp_rows hsp_rows;
typedef struct hsp_matrix hsp_matrix;
typedef struct hsp_solver hsp_solver;

/* ---- Status and options ---- */

typedef enum hsp_status {
    HSP_OK = 0,
    HSP_NOT_CONVERGED = 1,     /* the solve ran, and x holds the best that it found */
    HSP_ERROR_INPUT = 2,       /* a wrong argument, option or file */
    HSP_ERROR_DECLINED = 3,    /* the format or partitioner asked for does not suit this matrix */
    HSP_ERROR_UNAVAILABLE = 4, /* this build or this machine lacks what was asked for */
    HSP_ERROR_MEMORY = 5,      /* host or device memory ran out */
    HSP_ERROR_SYSTEM = 6       /* the GPU, the network or the file system failed */
} hsp_status;

/* The message of this thread's last call that did not return HSP_OK. */
const char *hsp_last_error(void);

/* The version of the library in use, as "major.minor.patch". */
const char *hsp_version(void);

typedef enum hsp_option_field {
    HSP_OPTION_NAME = 0,
    HSP_OPTION_SCOPE = 1,   /* "context", "partition", "matrix", "solver" or "csr" */
    HSP_OPTION_TYPE = 2,    /* "choice", "integer", "real" or "path" */
    HSP_OPTION_DEFAULT = 3, /* "auto" or "" where it depends on the problem */
    HSP_OPTION_HELP = 4,
    HSP_OPTION_MINIMUM = 5, /* "" unless the option is a number */
    HSP_OPTION_MAXIMUM = 6
} hsp_option_field;

/* Walk the option table from 0. Both return NULL past the end. */
const char *hsp_option_describe(int option, hsp_option_field field);
const char *hsp_option_choice(int option, int choice);

/* Checks the keys and values of options of any scope, with no context. */
hsp_status hsp_options_check(const char *options);

/* ---- Context ---- */

/* The GPUs that this process can use. It takes no memory on any. */
int hsp_gpu_count(void);

/* Collective over comm, which is duplicated. It takes the calling thread's current GPU, if that has
 * one, and every later call leaves the thread's GPU as it was. A thread that has none yet is given
 * the context's, so that its own cudaMalloc fits. */
hsp_status hsp_context_create(MPI_Comm comm, const char *options, hsp_context **context);

/* The same for a communicator's Fortran handle, which any language can pass. */
hsp_status hsp_context_create_fortran(MPI_Fint comm, const char *options, hsp_context **context);

/* The ordinal of this rank's GPU, or -1 if its device is none. */
int hsp_context_gpu(const hsp_context *context);
/* Collective. */
void hsp_context_destroy(hsp_context *context);
/* Orders all later work on a cudaStream_t of the caller's, after the work queued so far. Until
 * then the context has a stream of its own, which waits for the legacy default stream. The
 * stream must last until it is replaced, or until only handles and memory remain to be freed. */
hsp_status hsp_context_set_stream(hsp_context *context, void *stream);
/* The cudaStream_t that work is ordered on; NULL for a device with no streams. */
void *hsp_context_stream(hsp_context *context);
/* Collective. Waits for all queued work, and returns the first failure on any rank. */
hsp_status hsp_context_wait(hsp_context *context);
/* This rank's device, transport and libraries, and warnings about the whole launch. */
hsp_status hsp_context_report(hsp_context *context, const char **json);

/* Device memory. hsp_free waits for queued work first. */
hsp_status hsp_alloc(hsp_context *context, size_t bytes, void **memory);
void hsp_free(hsp_context *context, void *memory);
/* Host memory like malloc's, for free(). Unlike malloc, it refuses what is not at hand. */
hsp_status hsp_alloc_host(size_t bytes, void **memory);
/* Copies after the queued work, and waits. Either side may be host or device memory. */
hsp_status hsp_copy(hsp_context *context, void *to, const void *from, size_t bytes);

/* Times the work queued on this rank between the two calls. The second waits for it. */
hsp_status hsp_timer_start(hsp_context *context);
hsp_status hsp_timer_stop(hsp_context *context, double *seconds);

/* ---- Rows: a distributed matrix on the host. All pointers here are host pointers. ---- */

/* Each rank owns a contiguous range of rows and one of columns, in rank order; either may be
 * empty. In y = Ax, y is distributed like the rows and x like the columns. */
typedef enum hsp_axis {
    HSP_AXIS_ROWS = 0,
    HSP_AXIS_COLUMNS = 1
} hsp_axis;

/* Collective. The source is a file or a generator such as "poisson3d:64". */
hsp_status hsp_rows_load(hsp_context *context, const char *source, hsp_rows **rows);
/* Bytes of host memory that the caller will need beside the rows, by the matrix's sizes. */
typedef struct hsp_room {
    double per_row;
    double per_column;
    double per_entry;
} hsp_room;
/* Like hsp_rows_load, which refuses rows that cannot fit as soon as it knows their sizes. This one
 * also refuses those that would not leave that room. */
hsp_status hsp_rows_load_with_room(hsp_context *context, const char *source, hsp_room room,
                                   hsp_rows **rows);
/* Collective. This rank's rows, with global columns in any order. Duplicates are summed. */
hsp_status hsp_rows_from_csr(hsp_context *context, int64_t local_rows, int64_t local_columns,
                             const int64_t *offsets, const int64_t *columns, const double *values,
                             hsp_rows **rows);
/* Collective. Entries by global row and column, from any rank. Duplicates are summed. */
hsp_status hsp_rows_from_coo(hsp_context *context, int64_t local_rows, int64_t local_columns,
                             int64_t count, const int64_t *row_indices,
                             const int64_t *column_indices, const double *values, hsp_rows **rows);
/* Collective. */
void hsp_rows_destroy(hsp_rows *rows);

int64_t hsp_rows_global_size(const hsp_rows *rows, hsp_axis axis);
int64_t hsp_rows_local_size(const hsp_rows *rows, hsp_axis axis);
int64_t hsp_rows_first_index(const hsp_rows *rows, hsp_axis axis);
int64_t hsp_rows_global_entries(const hsp_rows *rows);
/* This rank's rows, with ascending global columns. Valid until the rows are partitioned. */
void hsp_rows_view(const hsp_rows *rows, const int64_t **offsets, const int64_t **columns,
                   const double **values);
/* Collective. */
hsp_status hsp_rows_report(hsp_rows *rows, const char **json);

/* Collective, and at most once. Moves rows between ranks to shrink the halo, and renumbers rows
 * and columns so that the ranges are contiguous again. order=locality then also renumbers them
 * within each rank. */
hsp_status hsp_rows_partition(hsp_rows *rows, const char *options);
/* Collective. Works out a partition into any number of parts and moves nothing. Writes one part
 * number per row to path, unless that is NULL, and reports the partition's quality. */
hsp_status hsp_rows_plan_partition(hsp_rows *rows, int parts, const char *options, const char *path,
                                   const char **json);
/* The caller's own index of each local row or column. */
void hsp_rows_original_indices(const hsp_rows *rows, hsp_axis axis, int64_t *indices);
/* Collective. Move k vectors, stored row-major, from the distribution that held before
 * hsp_rows_partition to the present one, and back. */
hsp_status hsp_rows_to_partition(const hsp_rows *rows, hsp_axis axis, int k, const double *original,
                                 double *partitioned);
hsp_status hsp_rows_from_partition(const hsp_rows *rows, hsp_axis axis, int k,
                                   const double *partitioned, double *original);

/* Files use the caller's numbering, and arrays the present distribution, row-major. The extension
 * chooses the format written. A failed write leaves an earlier file whole. All are collective. */
hsp_status hsp_rows_write(const hsp_rows *rows, const char *path);
hsp_status hsp_rows_write_vectors(const hsp_rows *rows, hsp_axis axis, const char *path, int k,
                                  const double *values);
/* The caller releases *values with free(). */
hsp_status hsp_rows_read_vectors(const hsp_rows *rows, hsp_axis axis, const char *path, int *k,
                                 double **values);
/* The right-hand sides that came with the source, likewise. With none, *k is 0. */
hsp_status hsp_rows_stored_rhs(const hsp_rows *rows, int *k, double **values);
/* The initial guess that came with the source, likewise, distributed like the columns. */
hsp_status hsp_rows_stored_guess(const hsp_rows *rows, int *k, double **values);
/* Before partitioning, reads a table with the coordinates of each node, or of each row. A node has
 * the context's block-size of rows, or else as many as the pattern and the table show. */
hsp_status hsp_rows_read_coordinates(hsp_rows *rows, const char *path);
/* Gives those, or the source's own, like its vectors and as hsp_matrix_set_coordinates takes them.
 * With none, *dimensions is 0. Declines if a partition file has divided a node between ranks. */
hsp_status hsp_rows_stored_coordinates(const hsp_rows *rows, int *dimensions, int64_t *local_nodes,
                                       double **coordinates);
/* Fails as a write to path would, and changes nothing. */
hsp_status hsp_check_output(hsp_context *context, const char *path);

typedef enum hsp_file_use {
    HSP_WRITE_VECTORS = 0,
    HSP_WRITE_MATRIX = 1,
    HSP_WRITE_PARTITION = 2,
    HSP_WRITE_TEXT = 3,
    HSP_READ_FILE = 4,
    HSP_READ_SOURCE = 5, /* as hsp_rows_load takes it */
    HSP_READ_GUESS = 6,  /* the one input that may be replaced, and only by vectors */
    HSP_USE_OPTIONS = 7  /* the path is instead a text of options, whose files count */
} hsp_file_use;

typedef struct hsp_file {
    hsp_file_use use;
    const char *path; /* with NULL, the entry is passed over */
    const char *role; /* what a message calls it, such as "the right-hand side" */
} hsp_file;

/* Collective, and changes nothing. Checks the files of a whole run before it starts, with those of
 * the context's options. Refuses an output that cannot be written, whose extension names a format
 * that it cannot have, or that is also an input or another output. Rank 0's list counts. */
hsp_status hsp_check_files(hsp_context *context, int count, const hsp_file *files);

/* ---- Matrix ---- */

/* Collective. The matrix is distributed like the rows, and outlives them. */
hsp_status hsp_matrix_create(const hsp_rows *rows, const char *options, hsp_matrix **matrix);
/* Collective. This rank's rows, straight from the caller's arrays, each on the host or the device.
 * Columns are global and in any order, and duplicates are summed. Beside a matrix's options it
 * takes what the arrays hold: index-bits=32|64, index-base=0|1, value-bits=64|32 and
 * value-order=rows|own-first. */
hsp_status hsp_matrix_from_csr(hsp_context *context, int64_t local_rows, int64_t local_columns,
                               const void *offsets, const void *columns, const void *values,
                               const char *options, hsp_matrix **matrix);
/* Collective. A new matrix with the same options, whose rows are distributed like this one's
 * columns. It follows every later hsp_matrix_set_values of this one, and takes none of its own. */
hsp_status hsp_matrix_transpose(hsp_matrix *matrix, hsp_matrix **transposed);
/* Collective. */
void hsp_matrix_destroy(hsp_matrix *matrix);
/* Collective. Reports the attributes of the rows, what each format would cost, and which one
 * hsp_matrix_create would take, and for a square matrix what a solver would try first. Needs no
 * device memory. The rows own the report. */
hsp_status hsp_matrix_survey(hsp_rows *rows, const char *options, const char **json);
/* Collective. */
hsp_status hsp_matrix_report(hsp_matrix *matrix, const char **json);
int64_t hsp_matrix_global_size(const hsp_matrix *matrix, hsp_axis axis);
int64_t hsp_matrix_local_size(const hsp_matrix *matrix, hsp_axis axis);

/* The bytes of one element of the matrix's vectors: double for f64, float for f32, and IEEE half
 * precision for f16. */
size_t hsp_matrix_element_size(const hsp_matrix *matrix);

/* Collective. New values on the same pattern, at a host or device pointer. They come in the order
 * in which this rank first supplied them; for loaded rows, that of hsp_rows_view before any
 * partitioning. Solvers on the matrix follow by themselves. */
hsp_status hsp_matrix_set_values(hsp_matrix *matrix, const double *values);

/* Collective. Tells solvers that the matrix is singular: A v = 0 for k independent vectors, which
 * need not be orthogonal. They are doubles on the host or the device, row-major, and distributed
 * like x. They outlast new values, and k = 0 removes them. A constant null space needs no call. */
hsp_status hsp_matrix_set_null_space(hsp_matrix *matrix, int k, const double *vectors);

/* Collective. Gives multigrid the places of this rank's nodes, from which it takes the rigid-body
 * modes of a solid. A node is local_rows / local_nodes adjacent rows, the displacements first. The
 * coordinates are doubles on the host or the device, row-major. 0 dimensions remove them. */
hsp_status hsp_matrix_set_coordinates(hsp_matrix *matrix, int dimensions, int64_t local_nodes,
                                      const double *coordinates);
/* Collective. Gives multigrid, in place of those modes, up to 16 vectors that A nearly annuls away
 * from its boundary. They are laid out like a null space, and k = 0 removes them. */
hsp_status hsp_matrix_set_near_null_space(hsp_matrix *matrix, int k, const double *vectors);

/* Collective, but reports only this rank's errors. Queues y = alpha A x + beta y on the context's
 * stream. x and y are device pointers that do not overlap. With beta = 0, y is not read. */
hsp_status hsp_spmv(hsp_matrix *matrix, double alpha, const void *x, double beta, void *y);

/* Element (row, column) lies at row * ld + column, or at row + column * ld. */
typedef enum hsp_layout {
    HSP_ROW_MAJOR = 0,
    HSP_COLUMN_MAJOR = 1
} hsp_layout;

/* Like hsp_spmv, for the k columns of X and Y, with one message per neighbour. Layout and k are the
 * same on all ranks. The first product of a shape sets up for it, and may wait. */
hsp_status hsp_spmm(hsp_matrix *matrix, hsp_layout layout, int k, double alpha, const void *x,
                    int64_t ldx, double beta, void *y, int64_t ldy);

/* ---- Solver ---- */

/* Collective. */
hsp_status hsp_solver_create(hsp_matrix *matrix, const char *options, hsp_solver **solver);
/* Collective. */
void hsp_solver_destroy(hsp_solver *solver);
/* Collective. Changes the options named and keeps the rest. */
hsp_status hsp_solver_set_options(hsp_solver *solver, const char *options);

/* Collective. Does now the set-up that the next solve would do, after new values or options, and
 * waits. So it can be timed, and its errors seen. */
hsp_status hsp_solver_set_up(hsp_solver *solver);
/* Collective. z = M^-1 r with the solver's preconditioner, for a Krylov method of the caller's. r
 * and z are host or device pointers that do not overlap. It waits. */
hsp_status hsp_solver_precondition(hsp_solver *solver, const void *r, void *z);

/* Collective. Solves A x = b, at host or device pointers, and waits. x is read only with
 * guess=given. Returns HSP_OK only if |b - A x| <= max(rtol |b|, atol), recomputed from x, in the
 * norm that the `norm` option selects, or if the default rtol is just under the rounding floor. */
hsp_status hsp_solve(hsp_solver *solver, const void *b, void *x);
/* The same for k right-hand sides, each with a status of its own in the report. Returns HSP_OK only
 * if all converged. */
hsp_status hsp_solve_many(hsp_solver *solver, hsp_layout layout, int k, const void *b, int64_t ldb,
                          void *x, int64_t ldx);

/* Ends the solve that is running after the iterations that are queued, as "interrupted" and with
 * its best x. Any thread or signal handler may call it. It does nothing on several ranks, or
 * between solves. */
void hsp_solver_interrupt(hsp_solver *solver);

typedef enum hsp_location {
    HSP_ON_HOST = 0,
    HSP_ON_DEVICE = 1
} hsp_location;

/* Sets z = M^-1 r for this rank's rows and k packed row-major columns of the matrix's type, and
 * returns 0. Any other result fails the solve. All ranks are called together. Work on device
 * pointers must be complete, or ordered on the context's stream. */
typedef int hsp_preconditioner(void *user, int k, const void *r, void *z);
/* Collective. Takes the place of the `precond` option, until NULL is set. */
hsp_status hsp_solver_set_preconditioner(hsp_solver *solver, hsp_preconditioner *apply, void *user,
                                         hsp_location location);

/* Is told the absolute norm of a column's residual once per iteration, from iteration 0 on. */
typedef void hsp_monitor(void *user, int column, int64_t iteration, double norm);
/* Collective. A monitor on any rank makes every iteration wait for the host. NULL removes it. */
hsp_status hsp_solver_set_monitor(hsp_solver *solver, hsp_monitor *monitor, void *user);

/* Of the last solve: its iterations, its true residual relative to |b| in the 2-norm, and why it
 * stopped, as "converged", "iteration-limit", "stagnated", "diverged", "breakdown", "indefinite",
 * "singular", "not-finite" or "interrupted". Of several columns, each tells the worst. */
int64_t hsp_solver_iterations(const hsp_solver *solver);
double hsp_solver_residual(const hsp_solver *solver);
const char *hsp_solver_reason(const hsp_solver *solver);
/* The norms that a monitor would have been told in the last solve, if history=on. They are on the
 * host, and valid until the next solve. */
hsp_status hsp_solver_history(const hsp_solver *solver, int column, int64_t *count,
                              const double **norms);
hsp_status hsp_solver_report(hsp_solver *solver, const char **json);

#ifdef __GNUC__
#pragma GCC visibility pop
#endif
#ifdef __cplusplus
}
#endif

#endif
