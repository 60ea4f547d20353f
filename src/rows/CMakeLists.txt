target_sources(hsp_objects PRIVATE route.c rows.c)
add_subdirectory(input)
add_subdirectory(renumber)
