target_sources(hsp_objects PRIVATE attributes.c distinct.c multiply.c nodes.c subset.c)
