target_sources(hsp_objects PRIVATE arrays.c ranges.c split.c transpose.c)
