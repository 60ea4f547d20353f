target_sources(hsp_objects PRIVATE
    entries.c modes.c null_space.c operands.c operator.c ordered.c probes.c product.c range.c
    traits.c values.c vectors.c)
