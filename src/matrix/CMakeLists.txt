target_sources(hsp_objects PRIVATE
    entries.c matrix.c multiply.c null_space.c product.c range.c split.c survey.c values.c vectors.c)
