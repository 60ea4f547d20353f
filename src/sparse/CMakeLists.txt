target_sources(hsp_objects PRIVATE attributes.c distinct.c locality.c multiply.c nodes.c subset.c)
