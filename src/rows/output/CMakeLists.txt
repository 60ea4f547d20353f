target_sources(hsp_objects PRIVATE check_files.c narrowing.c write.c)
