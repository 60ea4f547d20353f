/* Storing one triangle of a symmetric matrix. Equal rows then have equal columns too, so two nodes
 * meet in a full block or not at all, and one panel can serve a block and its transpose. */
#include "format/packed/packer.h"
#include "kernels/loops/packed_prepare.h"
#include "sparse/nodes.h"

enum {
    LARGEST_NODE = 1 << HSP_PACKED_NODE_BITS,
    /* Lanes without a row run on past their list's node, by up to this many slots. */
    OVERRUN = HSP_WARP * LARGEST_NODE
};

/* A mirror costs a place and a scattered read, which pays for f64 nodes of five rows or more
 * that have to come from memory. */
static bool wants_mirrors(const hsp_source *source) {
    if (source->options->packed_mirror != HSP_AUTO) {
        return source->options->packed_mirror;
    }
    return source->device->ops->gpu != NULL && source->precision == HSP_F64 &&
           hsp_csr_bytes(&source->csr, sizeof(double)) > source->device->cache_bytes &&
           source->attributes.node_size > 4.5;
}

hsp_status hsp_find_panels(const hsp_source *source, hsp_pool *scratch,
                           hsp_packed_analysis *analysis) {
    hsp_device *device = source->builder;
    const hsp_csr *csr = &source->csr;
    bool symmetric = false;
    if (wants_mirrors(source) && (source->encodings & HSP_MIRRORED)) {
        HSP_TRY(hsp_check_symmetry(device, csr, &symmetric));
    }
    if (!symmetric) {
        return HSP_OK;
    }
    hsp_nodes nodes;
    HSP_TRY(hsp_find_nodes(scratch, csr, LARGEST_NODE, INT32_MAX, &nodes));
    int32_t *starts = HSP_TAKE(scratch, int32_t, nodes.count + 1);
    hsp_panel *panels = HSP_TAKE(scratch, hsp_panel, csr->rows);
    HSP_TRY(scratch->status);
    HSP_FOR(device, size_panels, nodes.count, .a = *csr, .first_rows = nodes.first_rows,
            .slots = starts);
    HSP_SCAN(device, starts, nodes.count);
    HSP_FOR(device, place_panels, nodes.count, .a = *csr, .first_rows = nodes.first_rows,
            .first_slots = starts, .panels = panels);
    int32_t total = 0;
    HSP_TRY(HSP_READ(device, &total, starts + nodes.count));
    analysis->panel_slots = (int64_t)HSP_WARP + total + OVERRUN;
    if (analysis->panel_slots <= UINT32_MAX >> HSP_PACKED_NODE_BITS) {
        analysis->packer.panels = panels;
        analysis->packer.repeats = false;
    }
    return HSP_OK;
}
