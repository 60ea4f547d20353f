target_sources(hsp_objects PRIVATE
    attributes.c block.c csr_adaptive.c format.c select.c
    cusparse/bsr.c cusparse/common.c cusparse/csr.c cusparse/sell.c)
