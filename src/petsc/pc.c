#include "petsc/pc.h"

#include "petsc/hints.h"
#include "petsc/operand.h"
#include "petsc/report.h"

#include <petsc/private/pcimpl.h>

/* For the matrix or its transpose. The mirror is the PC's own, since a PC must stay as it is until
 * PETSc sets it up again, whatever becomes of the Mat. */
typedef struct side {
    mirror *mirror;
    hsp_solver *solver;
    hsp_matrix *matrix; /* the solver's */
    bool current;
} side;

typedef struct preconditioner {
    char precond[32];
    char solver_options[OPTIONS_SIZE];
    char matrix_options[OPTIONS_SIZE];
    Vec coordinates;
    bool defers;
    side sides[2];
} preconditioner;

static PetscErrorCode write_recipe(PC pc, pc_recipe *recipe) {
    const preconditioner *self = pc->data;
    PetscInt node_size;
    char nodes[16] = "auto";
    PetscCall(MatGetBlockSize(pc->pmat, &node_size));
    if (node_size > 1 && node_size <= LARGEST_NODE) {
        snprintf(nodes, sizeof nodes, "%d", (int)node_size);
    }
    recipe->precond = self->precond;
    snprintf(recipe->options, sizeof recipe->options, "block-size=%s amg-reuse=auto %s", nodes,
             self->solver_options);
    return PETSC_SUCCESS;
}

/* PETSc's GMRES trusts M to be linear to the last digit, and would claim a residual that a cycle in
 * f32 has not given it. The method never runs, and CG takes the least memory. */
static PetscErrorCode set_up_side(PC pc, bool transposed) {
    preconditioner *self = pc->data;
    side *own = &self->sides[transposed];
    if (own->mirror == NULL) {
        PetscCall(
            mirror_create((PetscObject)pc, transposed, self->matrix_options, "", &own->mirror));
    }
    PetscCall(mirror_refresh(own->mirror, pc->pmat));
    PetscCall(give_modes(own->mirror, pc->pmat, self->coordinates));
    pc_recipe recipe;
    char options[sizeof recipe.options + 128];
    PetscCall(write_recipe(pc, &recipe));
    snprintf(options, sizeof options,
             "amg-precision=full %s precond:=%s method:=cg norm:=true find-null-space:=off",
             recipe.options, recipe.precond);
    if (own->matrix == own->mirror->matrix) {
        LIBRARY_CALL(COMM_OF(pc), hsp_solver_set_options(own->solver, options));
        LIBRARY_CALL(COMM_OF(pc), hsp_solver_set_up(own->solver));
    } else {
        hsp_solver_destroy(own->solver);
        own->matrix = NULL;
        LIBRARY_CALL(COMM_OF(pc), hsp_solver_create(own->mirror->matrix, options, &own->solver));
        own->matrix = own->mirror->matrix;
    }
    own->current = true;
    return PETSC_SUCCESS;
}

static void expire(preconditioner *self) {
    self->sides[0].current = self->sides[1].current = false;
}

static PetscErrorCode set_up(PC pc) {
    preconditioner *self = pc->data;
    expire(self);
    return self->defers ? PETSC_SUCCESS : set_up_side(pc, false);
}

static PetscErrorCode release_sides(preconditioner *self) {
    for (side *own = self->sides; own < self->sides + 2; own++) {
        hsp_solver_destroy(own->solver);
        PetscCall(mirror_destroy(own->mirror));
        *own = (side){0};
    }
    return PETSC_SUCCESS;
}

/* A side that is set up at its first use may see newer values than the other, which must follow.
 * And a new side would have other aggregates than one that has been refreshed. */
static PetscErrorCode set_up_late(PC pc, bool transposed) {
    preconditioner *self = pc->data;
    const bool other_in_use = self->sides[!transposed].current;
    PetscCall(self->sides[transposed].solver == NULL ? release_sides(self) : PETSC_SUCCESS);
    PetscCall(other_in_use ? set_up_side(pc, !transposed) : PETSC_SUCCESS);
    return set_up_side(pc, transposed);
}

static PetscErrorCode apply_side(PC pc, bool transposed, Vec r, Vec z) {
    const side *own = &((preconditioner *)pc->data)->sides[transposed];
    operand in;
    operand out;
    PetscCall(own->current ? PETSC_SUCCESS : set_up_late(pc, transposed));
    PetscCall(operand_open(own->mirror, (PetscObject)r, READ, &own->mirror->x, &in));
    PetscCall(operand_open(own->mirror, (PetscObject)z, WRITE, &own->mirror->y, &out));
    LIBRARY_CALL(COMM_OF(pc), hsp_solver_precondition(own->solver, in.data, out.data));
    PetscCall(operand_close(&out));
    return operand_close(&in);
}

static PetscErrorCode apply(PC pc, Vec r, Vec z) {
    return apply_side(pc, false, r, z);
}

static PetscErrorCode apply_transpose(PC pc, Vec r, Vec z) {
    return apply_side(pc, true, r, z);
}

PetscErrorCode pc_defer_set_up(PC pc) {
    PetscBool ours;
    PetscCall(PetscObjectTypeCompare((PetscObject)pc, PCHSP, &ours));
    if (ours) {
        ((preconditioner *)pc->data)->defers = true;
    }
    return PETSC_SUCCESS;
}

/* Inside a solver, only multigrid can lag behind the matrix. */
PetscErrorCode pc_lend(PC pc, mirror *owner, pc_recipe *recipe) {
    const preconditioner *self = pc->data;
    if (pc->mat != pc->pmat || owner->renumbered != NULL ||
        (pc->reusepreconditioner && strcmp(self->precond, "amg") != 0)) {
        return PETSC_SUCCESS;
    }
    PetscCall(give_modes(owner, pc->pmat, self->coordinates));
    PetscCall(write_recipe(pc, recipe));
    return PetscStrlcat(recipe->options, pc->reusepreconditioner ? " amg-reuse:=all" : "",
                        sizeof recipe->options);
}

static PetscErrorCode set_coordinates(PC pc, PetscInt dimensions, PetscInt nodes,
                                      PetscReal *coordinates) {
    preconditioner *self = pc->data;
    Vec given;
    PetscCall(VecDestroy(&self->coordinates));
    PetscCall(VecCreateMPIWithArray(COMM_OF(pc), dimensions, nodes * dimensions, PETSC_DECIDE,
                                    coordinates, &given));
    PetscCall(VecDuplicate(given, &self->coordinates));
    PetscCall(VecCopy(given, self->coordinates));
    expire(self);
    return VecDestroy(&given);
}

static PetscErrorCode set_from_options(PC pc, option_items PetscOptionsObject) {
    preconditioner *self = pc->data;
    PetscObject object = (PetscObject)pc;
    char solver_options[OPTIONS_SIZE];
    char matrix_options[OPTIONS_SIZE];
    PetscCall(options_read_one(object, "precond", self->precond, sizeof self->precond));
    PetscCall(options_read(object, "solver", solver_options));
    PetscCall(options_read(object, "matrix", matrix_options));
    PetscOptionsHeadBegin(PetscOptionsObject, "HaloSparse options");
    PetscCall(options_list(object, PetscOptionsObject));
    PetscOptionsHeadEnd();
    LIBRARY_CALL(COMM_OF(pc), hsp_options_check(solver_options));
    if (strcmp(solver_options, self->solver_options) != 0 ||
        strcmp(matrix_options, self->matrix_options) != 0) {
        PetscCall(release_sides(self));
    }
    PetscCall(PetscStrncpy(self->solver_options, solver_options, OPTIONS_SIZE));
    return PetscStrncpy(self->matrix_options, matrix_options, OPTIONS_SIZE);
}

static PetscErrorCode view(PC pc, PetscViewer viewer) {
    const side *own = ((preconditioner *)pc->data)->sides;
    PetscBool text;
    PetscCall(PetscObjectTypeCompare((PetscObject)viewer, PETSCVIEWERASCII, &text));
    if (!text || own->solver == NULL) {
        return PETSC_SUCCESS;
    }
    PetscCall(precond_view(own->solver, viewer));
    return matrix_view(own->mirror->shared->context, own->matrix, viewer);
}

static PetscErrorCode reset(PC pc) {
    preconditioner *self = pc->data;
    PetscCall(release_sides(self));
    return VecDestroy(&self->coordinates);
}

static PetscErrorCode destroy(PC pc) {
    PetscCall(reset(pc));
    PetscCall(PetscObjectComposeFunction((PetscObject)pc, "PCSetCoordinates_C", NULL));
    return PetscFree(pc->data);
}

PetscErrorCode create_pc(PC pc) {
    preconditioner *self;
    PetscCall(PetscNew(&self));
    PetscCall(PetscStrncpy(self->precond, "amg", sizeof self->precond));
    pc->data = self;
    pc->ops->setfromoptions = set_from_options;
    pc->ops->setup = set_up;
    pc->ops->apply = apply;
    pc->ops->applytranspose = apply_transpose;
    pc->ops->view = view;
    pc->ops->reset = reset;
    pc->ops->destroy = destroy;
    return PetscObjectComposeFunction((PetscObject)pc, "PCSetCoordinates_C", set_coordinates);
}
