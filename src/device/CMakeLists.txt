target_sources(hsp_objects PRIVATE device.c pool.c strict.c)
