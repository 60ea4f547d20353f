target_sources(hsp_objects PRIVATE
    arena.c csr.c memory.c memory_limits.c number.cpp option_table.c options.c report.c sort.c
    status.c)
