target_sources(hsp_objects PRIVATE assemble.c deal.c received.c sort.c)
