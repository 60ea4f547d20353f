target_sources(hsp_objects PRIVATE
    block.c bsr.c cmrs.c csr_adaptive.c csr_binned.c cuts.c format.c hyb.c
    model.c select.c select_columns.c slots.c trial.c two_four.c
    clustered/clustered.c clustered/draft.c clustered/grow.c clustered/write.c
    crsd/census.c crsd/codelets.c crsd/crsd.c crsd/diagonals.c crsd/patterns.c
    packed/packed.c packed/panels.c packed/reorder.c packed/slices.c
    tiled/analyse.c tiled/estimate.c tiled/tiled.c
    cusparse/bsr.c cusparse/common.c cusparse/csr.c cusparse/sell.c)
