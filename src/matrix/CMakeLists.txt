target_sources(hsp_objects PRIVATE matrix.c multiply.c product.c split.c survey.c values.c)
