target_sources(hsp_objects PRIVATE block.c partitioner.c sort.c)
