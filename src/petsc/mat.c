/* The Mat type aijhsp: AIJ, with its products taken over. */
#include "petsc/operand.h"

#include <petsc/private/matimpl.h>

/* What AIJ itself does, sequential and parallel. */
static struct _MatOps plain[2];

static bool is_parallel(Mat mat) {
    return strncmp(((PetscObject)mat)->type_name, "mpi", 3) == 0;
}

/* z = op(A) x + y, where y may be NULL or z. */
static PetscErrorCode multiply(Mat mat, bool transposed, Vec x, Vec y, Vec z) {
    mirror *self;
    PetscCall(mirror_for_products(mat, transposed, &self));
    if (y != NULL && y != z) {
        PetscCall(VecCopy(y, z));
    }
    operand in;
    operand out;
    PetscCall(PetscLogEventBegin(events.mult, mat, x, z, 0));
    PetscCall(operand_open(self, (PetscObject)x, READ, &self->x, &in));
    PetscCall(operand_open(self, (PetscObject)z, y ? UPDATE : WRITE, &self->y, &out));
    LIBRARY_CALL(PETSC_COMM_SELF, hsp_spmv(self->matrix, 1, in.data, y ? 1 : 0, out.data));
    PetscCall(operand_close(&out));
    PetscCall(operand_close(&in));
    PetscCall(PetscLogFlops(2.0 * self->stamp.entries));
    PetscCall(PetscLogEventEnd(events.mult, mat, x, z, 0));
    return PETSC_SUCCESS;
}

static PetscErrorCode mult(Mat mat, Vec x, Vec y) {
    return multiply(mat, false, x, NULL, y);
}

static PetscErrorCode mult_add(Mat mat, Vec x, Vec y, Vec z) {
    return multiply(mat, false, x, y, z);
}

static PetscErrorCode mult_transpose(Mat mat, Vec x, Vec y) {
    return multiply(mat, true, x, NULL, y);
}

static PetscErrorCode mult_transpose_add(Mat mat, Vec x, Vec y, Vec z) {
    return multiply(mat, true, x, y, z);
}

static PetscErrorCode view(Mat mat, PetscViewer viewer) {
    PetscBool text;
    PetscViewerFormat format;
    PetscCall(PetscObjectTypeCompare((PetscObject)viewer, PETSCVIEWERASCII, &text));
    PetscCall(PetscViewerGetFormat(viewer, &format));
    PetscCall(plain[is_parallel(mat)].view(mat, viewer));
    if (text && (format == PETSC_VIEWER_ASCII_INFO || format == PETSC_VIEWER_ASCII_INFO_DETAIL)) {
        PetscCall(mirror_view_products(mat, viewer));
    }
    return PETSC_SUCCESS;
}

static const struct _MatOps ours = {
    .mult = mult,
    .multadd = mult_add,
    .multtranspose = mult_transpose,
    .multtransposeadd = mult_transpose_add,
    .view = view,
};

static PetscErrorCode set_kind(Mat mat, bool hsp) {
    const bool parallel = is_parallel(mat);
    const struct _MatOps *from = hsp ? &plain[parallel] : &ours;
    const struct _MatOps *to = hsp ? &ours : &plain[parallel];
    mat->ops->mult = to->mult;
    mat->ops->multadd = to->multadd;
    mat->ops->multtranspose = to->multtranspose;
    mat->ops->multtransposeadd = to->multtransposeadd;
    /* A DM may have put in a viewer of its own. */
    if (mat->ops->view == from->view) {
        mat->ops->view = to->view;
    }
    const shared_context *shared;
    PetscCall(shared_context_get((PetscObject)mat, &shared));
    if (shared->petsc_gpu) {
        PetscCall(MatSetVecType(mat, hsp ? VECCUDA : VECSTANDARD));
    }
    PetscCall(PetscObjectComposeFunction((PetscObject)mat, "MatProductSetFromOptions_anytype_C",
                                         hsp ? choose_product : NULL));
    static const MatType names[2][2] = {{MATSEQAIJ, MATSEQAIJHSP}, {MATMPIAIJ, MATMPIAIJHSP}};
    return PetscObjectChangeTypeName((PetscObject)mat, names[parallel][hsp]);
}

static PetscErrorCode become_hsp(Mat mat);

/* Between AIJ and aijhsp, either way. */
static PetscErrorCode convert(Mat mat, MatType type, MatReuse reuse, Mat *result) {
    if (reuse == MAT_REUSE_MATRIX) {
        return MatCopy(mat, *result, SAME_NONZERO_PATTERN);
    }
    if (reuse == MAT_INITIAL_MATRIX) {
        PetscCall(MatDuplicate(mat, MAT_COPY_VALUES, result));
    }
    if (strstr(type, MATAIJHSP) != NULL) {
        return become_hsp(*result);
    }
    PetscCall(mirror_drop_all(*result));
    return set_kind(*result, false);
}

/* PETSc finds a converter by the names of the two types, so those of AIJ get a second name. */
static PetscErrorCode offer_converters(Mat mat) {
    static const char *const targets[] = {"seqdense", "mpidense", "seqbaij", "mpibaij", "seqsbaij",
                                          "mpisbaij", "seqsell",  "mpisell", "is",      "hypre"};
    PetscObject object = (PetscObject)mat;
    const char *base = is_parallel(mat) ? MATMPIAIJ : MATSEQAIJ;
    char name[64];
    for (size_t i = 0; i < PETSC_STATIC_ARRAY_LENGTH(targets); i++) {
        PetscErrorCode (*converter)(Mat, MatType, MatReuse, Mat *) = NULL;
        snprintf(name, sizeof name, "MatConvert_%s_%s_C", base, targets[i]);
        PetscCall(PetscObjectQueryFunction(object, name, &converter));
        snprintf(name, sizeof name, "MatConvert_%shsp_%s_C", base, targets[i]);
        PetscCall(PetscObjectComposeFunction(object, name, converter));
    }
    snprintf(name, sizeof name, "MatConvert_%s_%shsp_C", base, base);
    PetscCall(PetscObjectComposeFunction(object, name, convert));
    snprintf(name, sizeof name, "MatConvert_%shsp_%s_C", base, base);
    return PetscObjectComposeFunction(object, name, convert);
}

static PetscErrorCode become_hsp(Mat mat) {
    PetscCall(offer_converters(mat));
    return set_kind(mat, true);
}

static PetscErrorCode create(Mat mat, MatType base) {
    /* The old type is gone by now. Its name must not persuade PETSc that there is nothing to do. */
    PetscCall(PetscObjectChangeTypeName((PetscObject)mat, NULL));
    PetscCall(MatSetType(mat, base));
    plain[is_parallel(mat)] = *mat->ops;
    return become_hsp(mat);
}

PetscErrorCode create_sequential_mat(Mat mat) {
    return create(mat, MATSEQAIJ);
}

PetscErrorCode create_parallel_mat(Mat mat) {
    return create(mat, MATMPIAIJ);
}
