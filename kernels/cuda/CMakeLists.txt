target_sources(hsp_objects PRIVATE absent.c)
