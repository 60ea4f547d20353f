/* This rank's rows as the 32-bit CSR arrays that a caller would hand over. */
#ifndef HSP_CLI_COMMANDS_BENCH_ARRAYS_H
#define HSP_CLI_COMMANDS_BENCH_ARRAYS_H

#include "cli/session/session.h"

enum {
    CSR_ARRAYS = 3 /* offsets, columns and values */
};

typedef struct csr_arrays {
    size_t bytes[CSR_ARRAYS];
    const void *on_host[CSR_ARRAYS];
    const void *on_device[CSR_ARRAYS];
} csr_arrays;

/* All are collective and agreed. The first leaves the device's side uninitialised. */
hsp_status csr_arrays_create(const hsp_rows *rows, pool *owner, csr_arrays *made);
hsp_status csr_arrays_upload(hsp_context *context, const csr_arrays *arrays);
/* Makes the session's matrix from one side. */
hsp_status csr_arrays_to_matrix(session *run, const void *const *side, const char *options);

#endif
