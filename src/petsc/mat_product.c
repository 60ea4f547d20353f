/* MatProduct with an aijhsp operand. A B and A^T B with a dense B are ours, and the rest AIJ's. */
#include "petsc/operand.h"

#include <petsc/private/matimpl.h>

typedef PetscErrorCode product_chooser(Mat result);

static PetscErrorCode is_dense(Mat mat, PetscBool *dense) {
    return PetscObjectBaseTypeCompareAny((PetscObject)mat, dense, MATSEQDENSE, MATMPIDENSE, "");
}

static PetscErrorCode numeric(Mat result) {
    const Mat_Product *product = result->product;
    mirror *self;
    operand in;
    operand out;
    PetscCall(mirror_for_products(product->A, product->type == MATPRODUCT_AtB, &self));
    PetscCall(PetscLogEventBegin(events.mat_mult, product->A, product->B, result, 0));
    PetscCall(operand_open(self, (PetscObject)product->B, READ, &self->x, &in));
    PetscCall(operand_open(self, (PetscObject)result, WRITE, &self->y, &out));
    if (in.k > 0) {
        LIBRARY_CALL(PETSC_COMM_SELF, hsp_spmm(self->matrix, HSP_COLUMN_MAJOR, in.k, 1, in.data,
                                               in.ld, 0, out.data, out.ld));
    }
    PetscCall(operand_close(&out));
    PetscCall(operand_close(&in));
    PetscCall(PetscLogFlops(2.0 * self->stamp.entries * in.k));
    PetscCall(PetscLogEventEnd(events.mat_mult, product->A, product->B, result, 0));
    PetscCall(MatSetOption(result, MAT_NO_OFF_PROC_ENTRIES, PETSC_TRUE));
    PetscCall(MatAssemblyBegin(result, MAT_FINAL_ASSEMBLY));
    return MatAssemblyEnd(result, MAT_FINAL_ASSEMBLY);
}

static PetscErrorCode symbolic(Mat result) {
    Mat sparse = result->product->A;
    Mat dense = result->product->B;
    const bool transposed = result->product->type == MATPRODUCT_AtB;
    PetscLayout outer = transposed ? sparse->cmap : sparse->rmap;
    PetscLayout inner = transposed ? sparse->rmap : sparse->cmap;
    PetscCheck(inner->n == dense->rmap->n, PETSC_COMM_SELF, PETSC_ERR_ARG_SIZ,
               "The dense matrix has %" PetscInt_FMT " local rows, and needs %" PetscInt_FMT,
               dense->rmap->n, inner->n);
    PetscBool typed;
    PetscCall(MatSetSizes(result, outer->n, dense->cmap->n, outer->N, dense->cmap->N));
    PetscCall(is_dense(result, &typed));
    if (!typed) {
        PetscCall(MatSetType(result, ((PetscObject)dense)->type_name));
    }
    PetscCall(MatSetUp(result));
    result->ops->productsymbolic = symbolic;
    result->ops->productnumeric = numeric;
    return PETSC_SUCCESS;
}

/* The first operand's function of this name, other than ours. */
static PetscErrorCode ask_operands(Mat operands[3], const char *name, Mat result) {
    for (int i = 0; i < 3 && operands[i] != NULL; i++) {
        product_chooser *choose = NULL;
        PetscCall(PetscObjectQueryFunction((PetscObject)operands[i], name, &choose));
        if (choose != NULL && choose != choose_product) {
            return choose(result);
        }
    }
    return PETSC_SUCCESS;
}

/* Repeats PETSc's search, which goes by the names of the types, as if aijhsp were AIJ. */
static PetscErrorCode choose_as_aij(Mat result) {
    const Mat_Product *product = result->product;
    Mat operands[3] = {product->A, product->B, product->type == MATPRODUCT_ABC ? product->C : NULL};
    char name[256] = "MatProductSetFromOptions_";
    for (int i = 0; i < 3 && operands[i] != NULL; i++) {
        const char *type = ((PetscObject)operands[i])->type_name;
        type = strcmp(type, MATSEQAIJHSP) == 0 ? MATSEQAIJ : type;
        type = strcmp(type, MATMPIAIJHSP) == 0 ? MATMPIAIJ : type;
        PetscCall(PetscStrlcat(name, type, sizeof name));
        PetscCall(PetscStrlcat(name, "_", sizeof name));
    }
    PetscCall(PetscStrlcat(name, "C", sizeof name));
    PetscCall(ask_operands(operands, name, result));
    if (result->ops->productsymbolic == NULL) {
        PetscCall(ask_operands(operands, "MatProductSetFromOptions_anytype_C", result));
    }
    return PETSC_SUCCESS;
}

PetscErrorCode choose_product(Mat result) {
    const Mat_Product *product = result->product;
    PetscBool sparse;
    PetscBool dense;
    PetscCall(PetscObjectTypeCompareAny((PetscObject)product->A, &sparse, MATSEQAIJHSP,
                                        MATMPIAIJHSP, ""));
    PetscCall(is_dense(product->B, &dense));
    if (sparse && dense && (product->type == MATPRODUCT_AB || product->type == MATPRODUCT_AtB)) {
        result->ops->productsymbolic = symbolic;
        return PETSC_SUCCESS;
    }
    return choose_as_aij(result);
}
