target_sources(hsp_objects PRIVATE assemble.c deal.c from_arrays.c sort.c)
