target_sources(hsp_objects PRIVATE
    arena.c csr.c memory.c memory_limits.c number.cpp options.c report.c sort.c
    status.c)
