target_sources(hsp_objects PRIVATE matrix.c product.c split.c survey.c values.c)
