target_sources(hsp_objects PRIVATE entries.c)
add_subdirectory(generators)
