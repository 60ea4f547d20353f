/* This rank's rows of k vectors, row-major: in doubles on the host, and in the matrix's precision
 * on the device. All calls are collective and agreed, and the session's pool owns the arrays. */
#ifndef HSP_CLI_SESSION_DENSE_H
#define HSP_CLI_SESSION_DENSE_H

#include "cli/session/session.h"

typedef struct dense {
    hsp_axis axis;
    int k;
    double *host;
    void *device;
} dense;

/* These two make the host's side. */
hsp_status dense_create(session *run, hsp_axis axis, int k, dense *made);
hsp_status dense_read(session *run, hsp_axis axis, const char *path, dense *made);
/* Makes the device's side, uninitialised. */
hsp_status dense_reserve(session *run, dense *vectors);
/* Makes and fills it. Refuses a value that the matrix's precision cannot hold. */
hsp_status dense_upload(session *run, dense *vectors, const char *name);
hsp_status dense_download(session *run, dense *vectors);
/* Does nothing if path is NULL. */
hsp_status dense_write(session *run, const dense *vectors, const char *path);

/* Sizes in one column of the host's side, over all ranks. */
typedef struct extremes {
    double largest;      /* of the finite elements */
    double underflowing; /* the largest that underflows in the matrix's precision, or 0 */
    double not_finite;   /* 1 if there is an Inf or a NaN */
} extremes;

hsp_status dense_survey(session *run, const dense *vectors, extremes **found);

/* Not collective. Whether the matrix's precision changes an element on this rank. */
bool dense_is_rounded(const session *run, const dense *vectors);

/* The elements on this rank. */
int64_t dense_count(const session *run, const dense *vectors);
/* The Frobenius norm of the host's side, after `shift` is taken from each element. */
double dense_norm(const session *run, const dense *vectors, double shift);

#endif
