target_sources(hsp_objects PRIVATE attributes.c nodes.c subset.c)
