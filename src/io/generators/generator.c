#include "base/arithmetic.h"
#include "io/generators/recipe.h"

#include <string.h>

typedef struct generator {
    const char *name;
    const char *arguments;
    hsp_status (*generate)(const hsp_generator_request *request);
} generator;

#define GRID "N or NX,NY,NZ"

static const generator generators[] = {
    {"poisson2d", "N or NX,NY", hsp_generate_poisson2d},
    {"poisson3d", GRID, hsp_generate_poisson3d},
    {"diffusion7", GRID, hsp_generate_diffusion7},
    {"diffusion27", GRID, hsp_generate_diffusion27},
    {"convection7", GRID, hsp_generate_convection7},
    {"elasticity", GRID, hsp_generate_elasticity},
    {"cloud", GRID, hsp_generate_cloud},
    {"cloud-shuffled", GRID, hsp_generate_shuffled_cloud},
    {"rmat", "S, for 2^S vertices", hsp_generate_rmat},
    {"random", "M,N,DENSITY", hsp_generate_random},
    {"two-four", "M,N", hsp_generate_two_four},
    {"tile", "COPIES:FILE", hsp_generate_tiles},
    {"jumps", GRID, hsp_generate_jumps},
    {"layers", GRID, hsp_generate_layers},
    {"tets", GRID, hsp_generate_tets},
    {"upwind", GRID, hsp_generate_upwind},
    {"solid", GRID, hsp_generate_solid},
};

static const generator *find_generator(const char *source) {
    for (int i = 0; i < HSP_COUNT(generators); i++) {
        const size_t length = strlen(generators[i].name);
        if (strncmp(source, generators[i].name, length) == 0 && source[length] == ':') {
            return &generators[i];
        }
    }
    return NULL;
}

bool hsp_is_generator(const char *source) {
    return find_generator(source) != NULL;
}

const char *hsp_generator_name(int index) {
    return index < HSP_COUNT(generators) ? generators[index].name : NULL;
}

const char *hsp_source_file(const char *source) {
    const generator *found = find_generator(source);
    if (found == NULL) {
        return source;
    }
    const char *colon = strchr(source + strlen(found->name) + 1, ':');
    return colon != NULL && strstr(found->arguments, ":FILE") != NULL ? colon + 1 : NULL;
}

hsp_status hsp_generate(const char *source, const hsp_client *client, hsp_arena *arena,
                        hsp_slab *slab, hsp_generated_vectors *vectors) {
    const generator *found = find_generator(source);
    if (found == NULL) {
        return hsp_fail(HSP_ERROR_INPUT, "%s: there is no such generator", source);
    }
    const hsp_generator_request request = {source + strlen(found->name) + 1, client, arena, slab,
                                           vectors};
    const hsp_status status = found->generate(&request);
    if (status == HSP_ERROR_INPUT) {
        return hsp_fail(status, "%s: %s (%s takes %s)", source, hsp_last_error(), found->name,
                        found->arguments);
    }
    return status;
}
