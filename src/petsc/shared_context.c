#include "petsc/shared_context.h"

#include "petsc/options.h"
#include "petsc/report.h"

#include <petscdevice.h>

static PetscErrorCode open_context(shared_context *self, MPI_Comm comm, const char *options,
                                   const char *more) {
    char text[OPTIONS_SIZE + 32];
    char device[32];
    const char *json;
    snprintf(text, sizeof text, "%s %s", options, more);
    LIBRARY_CALL(comm, hsp_context_create(comm, text, &self->context));
    LIBRARY_CALL(PETSC_COMM_SELF, hsp_context_report(self->context, &json));
    PetscCall(report_text(json, "device", device, sizeof device));
    self->host_memory = strcmp(device, "cpu") == 0;
    self->petsc_gpu = PetscDefined(HAVE_CUDA) && strcmp(device, "cuda") == 0;
    return PETSC_SUCCESS;
}

static PetscErrorCode name_petsc_gpu(char *option, size_t size) {
    PetscDeviceContext current = NULL;
    PetscDevice device = NULL;
    PetscInt ordinal = 0;
    PetscCall(PetscDeviceInitialize(PETSC_DEVICE_CUDA));
    PetscCall(PetscDeviceContextGetCurrentContext(&current));
    PetscCall(PetscDeviceContextGetDevice(current, &device));
    PetscCall(PetscDeviceGetDeviceId(device, &ordinal));
    snprintf(option, size, "gpu=%" PetscInt_FMT, ordinal);
    return PETSC_SUCCESS;
}

/* A PETSc with CUDA chooses the GPU, but fails when asked for one that is not there. */
static PetscErrorCode open_shared(shared_context *self, MPI_Comm comm) {
    char options[OPTIONS_SIZE];
    char device[32] = "auto";
    char choice[32] = "";
    PetscCall(options_read(NULL, "context", options));
    PetscCall(options_read_one(NULL, "device", device, sizeof device));
    const bool wants_gpu = strcmp(device, "auto") == 0 || strcmp(device, "cuda") == 0;
    int gpus = wants_gpu && PetscDefined(HAVE_CUDA) ? hsp_gpu_count() : 0;
    PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, &gpus, 1, MPI_INT, MPI_MIN, comm));
    if (PetscDefined(HAVE_CUDA) && gpus > 0) {
        PetscCheck(strstr(options, "gpu:=") == NULL, comm, PETSC_ERR_ARG_INCOMP,
                   "HaloSparse: -hsp_gpu is PETSc's to decide; use -device_select_cuda");
        PetscCall(name_petsc_gpu(choice, sizeof choice));
    }
    return open_context(self, comm, options, choice);
}

/* MPI calls this when PETSc frees the communicator, which may be late in PetscFinalize. */
static int close_shared(MPI_Comm comm, int key, void *attribute, void *unused) {
    (void)comm;
    (void)key;
    (void)unused;
    shared_context *self = attribute;
    hsp_context_destroy(self->context);
    free(self);
    return MPI_SUCCESS;
}

PetscErrorCode shared_context_get(PetscObject object, const shared_context **found) {
    static int key = MPI_KEYVAL_INVALID;
    if (key == MPI_KEYVAL_INVALID) {
        PetscCallMPI(MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, close_shared, &key, NULL));
    }
    MPI_Comm comm = PetscObjectComm(object);
    int known;
    PetscCallMPI(MPI_Comm_get_attr(comm, key, (void *)found, &known));
    if (known) {
        return PETSC_SUCCESS;
    }
    shared_context *self = calloc(1, sizeof *self);
    PetscCheck(self != NULL, PETSC_COMM_SELF, PETSC_ERR_MEM, "HaloSparse: out of memory");
    const PetscErrorCode error = open_shared(self, comm);
    if (error) {
        close_shared(comm, key, self, NULL);
        PetscCall(error);
    }
    *found = self;
    PetscCallMPI(MPI_Comm_set_attr(comm, key, self));
    return PETSC_SUCCESS;
}

/* PETSc queues some operations on its current stream and others, such as VecAXPY, always on the
 * legacy default stream. Ours run on the second, and a visit to the first orders them with both.
 * Before 3.20 it does not tell its stream, and the context's own is ordered with the default. */
PetscErrorCode shared_context_join_streams(const shared_context *self) {
    if (PetscDefined(HAVE_CUDA) && self->petsc_gpu) {
#if PETSC_VERSION_GE(3, 20, 0)
        PetscDeviceContext current = NULL;
        void *handle = NULL;
        PetscCall(PetscDeviceContextGetCurrentContext(&current));
        PetscCall(PetscDeviceContextGetStreamHandle(current, &handle));
        /* The handle points to a cudaStream_t, which is itself a pointer. */
        void *stream;
        memcpy(&stream, handle, sizeof stream);
        if (stream != hsp_context_stream(self->context)) {
            LIBRARY_CALL(PETSC_COMM_SELF, hsp_context_set_stream(self->context, stream));
            LIBRARY_CALL(PETSC_COMM_SELF, hsp_context_set_stream(self->context, NULL));
        }
#endif
    }
    return PETSC_SUCCESS;
}
