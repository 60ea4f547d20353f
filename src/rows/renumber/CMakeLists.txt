target_sources(hsp_objects PRIVATE axis.c entries.c order.c partition.c part_file.c vectors.c)
